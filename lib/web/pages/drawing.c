#include "web/pages/drawing.h"

enum { MARGIN = 12, COLUMN_GAP = 52, ROW_GAP = 10, SWEEPS = 6 };

Drawing *drawing_new(Arena *arena) {
    Drawing *drawing = NEW(arena, Drawing);
    drawing->arena = arena;
    return drawing;
}

DrawnBox *drawing_add_box(Drawing *drawing, int width, int height) {
    DrawnBox *box = NEW(drawing->arena, DrawnBox);
    *box = (DrawnBox){.width = width, .height = height, .number = drawing->boxes.len};
    vec_push(drawing->arena, &drawing->boxes, box);
    return box;
}

void drawing_add_arrow(Drawing *drawing, DrawnBox *from, DrawnBox *to, bool is_dashed) {
    vec_push(drawing->arena, &to->before, (DrawnLink){from, is_dashed});
}

static void choose_column(DrawnBox *box) {
    box->state = BOX_OPEN;
    for (size_t i = 0; i < box->before.len;) {
        DrawnBox *earlier = box->before.items[i].box;
        if (earlier->state == BOX_OPEN) {
            vec_remove(&box->before, i);
            continue;
        }
        if (earlier->state == BOX_NEW)
            choose_column(earlier);
        box->column = earlier->column >= box->column ? earlier->column + 1 : box->column;
        i++;
    }
    box->state = BOX_PLACED;
}

/* Returns the slot in the next column that the box's arrows of this kind share. */
static DrawnBox *slot_after(Drawing *drawing, DrawnBox *box, bool is_dashed) {
    vec_each (link, &box->after)
        if (link.box->is_slot && link.is_dashed == is_dashed)
            return link.box;
    DrawnBox *slot = drawing_add_box(drawing, 0, 0);
    slot->is_slot = true;
    slot->column = box->column + 1;
    drawing_add_arrow(drawing, box, slot, is_dashed);
    vec_push(drawing->arena, &box->after, (DrawnLink){slot, is_dashed});
    return slot;
}

static void add_slots(Drawing *drawing) {
    for (size_t i = 0, boxes = drawing->boxes.len; i < boxes; i++) {
        DrawnBox *box = drawing->boxes.items[i];
        vec_each_ref (link, &box->before) {
            while (link->box->column + 1 < box->column)
                link->box = slot_after(drawing, link->box, link->is_dashed);
            vec_push(drawing->arena, &link->box->after, (DrawnLink){box, link->is_dashed});
        }
    }
}

static double middle_of(const DrawnBox *box) {
    return box->y + box->height / 2.0;
}

static int by_wanted(const void *left, const void *right) {
    const DrawnBox *a = *(DrawnBox *const *)left, *b = *(DrawnBox *const *)right;
    return a->wanted != b->wanted ? (a->wanted > b->wanted) - (a->wanted < b->wanted)
                                  : (a->number > b->number) - (a->number < b->number);
}

/* Stacks the boxes as near to where they are wanted as `height` allows. Pushing them down from the top and up
 * from the bottom each leave no overlap, and so does the mean of the two. */
static void stack(DrawnBoxes *column, int height) {
    vec_sort(column, by_wanted);
    int below = -ROW_GAP;
    vec_each (box, column)
        below += box->height + ROW_GAP;
    for (size_t i = 0, top = 0; i < column->len; i++) {
        DrawnBox *box = column->items[i];
        int wanted = (int)box->wanted - box->height / 2,
            y = wanted > height - below ? height - below : wanted;
        box->y = y < (int)top ? (int)top : y;
        top = (size_t)box->y + (size_t)box->height + ROW_GAP;
        below -= box->height + ROW_GAP;
    }
    int above = 0, bottom = height;
    vec_each (box, column)
        above += box->height + ROW_GAP;
    for (size_t i = column->len; i-- > 0;) {
        DrawnBox *box = column->items[i];
        above -= box->height + ROW_GAP;
        int wanted = (int)box->wanted - box->height / 2, y = wanted < above ? above : wanted;
        y = y > bottom - box->height ? bottom - box->height : y;
        bottom = y - ROW_GAP;
        box->y = (box->y + y) / 2;
    }
}

static void pull(DrawnBoxes *column, bool from_before, int height) {
    vec_each (box, column) {
        const DrawnLink *links = from_before ? box->before.items : box->after.items;
        size_t count = from_before ? box->before.len : box->after.len;
        box->wanted = count ? 0 : middle_of(box);
        for (size_t i = 0; i < count; i++)
            box->wanted += middle_of(links[i].box) / (double)count;
    }
    stack(column, height);
}

/* Gives the column's boxes one width, and returns where it ends. */
static int set_across(const DrawnBoxes *column, int x) {
    int width = 0;
    vec_each (box, column)
        width = box->width > width ? box->width : width;
    vec_each (box, column) {
        box->x = x;
        box->y += MARGIN;
        box->width = width;
    }
    return x + width;
}

static void add_lines(Drawing *drawing, const DrawnBox *box) {
    vec_each (link, &box->before) {
        int x0 = link.box->x + link.box->width, y0 = (int)middle_of(link.box), x1 = box->x,
            y1 = (int)middle_of(box);
        const char *path = str_format(drawing->arena, "M%d %dC%d %d %d %d %d %dH%d", x0, y0, (x0 + x1) / 2,
                                      y0, (x0 + x1) / 2 - MARGIN / 2, y1, x1 - MARGIN / 2, y1,
                                      box->is_slot ? x1 + box->width : x1);
        vec_push(drawing->arena, &drawing->lines, (DrawnLine){path, link.is_dashed, !box->is_slot});
    }
}

void drawing_arrange(Drawing *drawing) {
    size_t count = 0;
    vec_each (box, &drawing->boxes) {
        if (box->state == BOX_NEW)
            choose_column(box);
        count = box->column >= count ? box->column + 1 : count;
    }
    add_slots(drawing);
    DrawnBoxes *columns = NEW_ARRAY(drawing->arena, DrawnBoxes, count);
    int *heights = NEW_ARRAY(drawing->arena, int, count), height = 0;
    vec_each (box, &drawing->boxes) {
        vec_push(drawing->arena, &columns[box->column], box);
        box->y = heights[box->column];
        heights[box->column] += box->height + ROW_GAP;
        height = box->y + box->height > height ? box->y + box->height : height;
    }
    for (int sweep = 0; sweep <= SWEEPS; sweep++)
        for (size_t i = 0; i < count; i++)
            pull(&columns[sweep % 2 ? count - 1 - i : i], sweep % 2 == 0, height);
    int x = MARGIN;
    for (size_t i = 0; i < count; i++)
        x = set_across(&columns[i], x) + COLUMN_GAP;
    drawing->width = x - COLUMN_GAP + MARGIN;
    drawing->height = height + 2 * MARGIN;
    vec_each (box, &drawing->boxes)
        add_lines(drawing, box);
}
