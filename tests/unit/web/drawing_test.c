#include "web/pages/drawing.h"

#include "tests/support/unit.h"

static bool overlap(const DrawnBox *a, const DrawnBox *b) {
    return a->x < b->x + b->width && b->x < a->x + a->width && a->y <= b->y + b->height &&
           b->y <= a->y + a->height;
}

static void check(const Drawing *drawing) {
    vec_each (box, &drawing->boxes) {
        assert_true(box->x >= 0 && box->x + box->width <= drawing->width);
        assert_true(box->y >= 0 && box->y + box->height <= drawing->height);
        for (size_t i = 0; i < box_index; i++)
            assert_false(overlap(box, drawing->boxes.items[i]));
        vec_each (link, &box->before)
            assert_int_equal(link.box->column + 1, box->column);
    }
}

TEST(no_box_or_arrow_lies_over_a_box_and_only_cycles_lose_arrows) {
    uint64_t seed = 1;
    for (unsigned round = 0; round < 200; round++) {
        Drawing *drawing = drawing_new(arena);
        uint32_t boxes = 2 + random_below(&seed, 20), arrows = 0, heads = 0;
        bool has_cycles = round % 2;
        for (size_t i = 0; i < boxes; i++)
            drawing_add_box(drawing, 50 + (int)(random_below(&seed, 100)),
                            20 + (int)(random_below(&seed, 200)));
        for (size_t i = 0; i < 2 * (size_t)boxes; i++) {
            size_t from = random_below(&seed, boxes), to = random_below(&seed, boxes);
            if (from < to || has_cycles) {
                drawing_add_arrow(drawing, drawing->boxes.items[from], drawing->boxes.items[to], i % 2);
                arrows++;
            }
        }
        drawing_arrange(drawing);
        check(drawing);
        vec_each (line, &drawing->lines)
            heads += line.has_head;
        assert_true(has_cycles ? heads <= arrows : heads == arrows);
    }
}

RUN_TESTS(UNIT_TEST(no_box_or_arrow_lies_over_a_box_and_only_cycles_lose_arrows))
