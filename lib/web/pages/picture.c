/* What is drawn. A real cluster has a hundred owners, most of which stand in the same place: they have one
 * parent, wait for the same owners, and nothing waits for them. Those share a box. */
#include "web/pages/picture.h"

#include "web/pages/drawing.h"

enum {
    MOST_BOXES = 200,
    FEW_OWNERS = 16, /* so few are all drawn, even the charts that wait for nothing */
    MOST_NAMES = 8,  /* in one box */
    LONGEST_NAME = 28,
    LETTER_WIDTH = 7,
    LINE_HEIGHT = 24,
    PADDING = 5,
    SIDE_PADDING = 12,
    COUNT_WIDTH = 38,
};

typedef struct {
    Owners owners;
    DrawnBox *place;
} PictureBox;

typedef struct {
    Page *page;
    const Cluster *cluster;
    PointerMap needed; /* the owners that an arrow starts from */
    PointerMap box_of; /* of PictureBox, by owner */
    Map boxes;
} Picture;

static Owners awaited_by(const Picture *picture, const Owner *owner) {
    Owners awaited = {0};
    vec_each_ref (dependency, &owner->depends_on) {
        const Owner *other = cluster_find_owner(picture->cluster, dependency->key);
        if (other && other != owner)
            vec_push(picture->page->arena, &awaited, other);
    }
    return awaited;
}

static bool is_needed(const Picture *picture, const Owner *owner) {
    return pointer_map_get(&picture->needed, owner);
}

/* An owner of another kind than its parent, such as a chart, is a detail unless it waits or is waited for. */
static bool is_drawn(const Picture *picture, const Owner *owner) {
    return picture->cluster->owners.len <= FEW_OWNERS || is_needed(picture, owner) || owner->depends_on.len ||
           !owner->parent || owner->reconciler == owner->parent->reconciler || !owner->parent->parent;
}

static void find_needed(Picture *picture) {
    Arena *arena = picture->page->arena;
    const Owners *owners = &picture->cluster->owners;
    vec_each (owner, owners) {
        Owners awaited = awaited_by(picture, owner);
        vec_each (other, &awaited)
            pointer_map_put(arena, &picture->needed, other, other);
    }
    for (size_t i = owners->len; i-- > 0;)
        if (owners->items[i]->parent && is_drawn(picture, owners->items[i]))
            pointer_map_put(arena, &picture->needed, owners->items[i]->parent, owners->items[i]);
}

static const char *box_key(const Picture *picture, const Owner *owner) {
    Arena *arena = picture->page->arena;
    if (is_needed(picture, owner) || picture->cluster->owners.len <= FEW_OWNERS)
        return owner->key;
    Strings keys = {0};
    Owners awaited = awaited_by(picture, owner);
    vec_each (other, &awaited)
        vec_push(arena, &keys, other->key);
    strings_sort(&keys);
    return str_format(arena, "\n%s\n\n%s", owner->parent ? owner->parent->key : "",
                      str_join(arena, &keys, "\n"));
}

static const char *label_of(Arena *arena, const Owner *owner) {
    const char *name = owner_is_applied(owner) ? owner->definition->id.name : owner->name;
    return strlen(name) > LONGEST_NAME ? str_format(arena, "%.*s…", LONGEST_NAME - 1, name) : name;
}

/* A release often has the name of the Kustomization around it, so any kind but the root's is given. */
static const char *kind_of(const Owner *owner) {
    return owner->reconciler == owner->cluster->owners.items[0]->reconciler
               ? ""
               : str_or(owner->reconciler->kind, "");
}

static size_t names_in(const PictureBox *box) {
    return box->owners.len > MOST_NAMES ? MOST_NAMES - 1 : box->owners.len;
}

static void place_box(Picture *picture, Drawing *drawing, PictureBox *box) {
    size_t letters = strlen("and 99 more");
    for (size_t i = 0; i < names_in(box); i++) {
        size_t len = strlen(kind_of(box->owners.items[i])) +
                     strlen(label_of(picture->page->arena, box->owners.items[i]));
        letters = len > letters ? len : letters;
    }
    size_t lines = names_in(box) + (names_in(box) < box->owners.len);
    box->place = drawing_add_box(drawing, (int)letters * LETTER_WIDTH + 2 * SIDE_PADDING + COUNT_WIDTH,
                                 (int)lines * LINE_HEIGHT + 2 * PADDING);
}

/* The arrow from a parent is left out where one from a sibling leads back to it. */
static void add_arrows(Picture *picture, Drawing *drawing, const PictureBox *box) {
    const Owner *owner = box->owners.items[0];
    Owners awaited = awaited_by(picture, owner);
    bool follows_sibling = false;
    vec_each (other, &awaited) {
        drawing_add_arrow(drawing, ((PictureBox *)pointer_map_get(&picture->box_of, other))->place,
                          box->place, true);
        follows_sibling |= other->parent == owner->parent;
    }
    if (owner->parent && !follows_sibling)
        drawing_add_arrow(drawing, ((PictureBox *)pointer_map_get(&picture->box_of, owner->parent))->place,
                          box->place, false);
}

static void draw_box(Page *page, View *picture, const PictureBox *box, const Owner *chosen) {
    const DrawnBox *place = box->place;
    View *view = view_add(picture, "boxes");
    if (box->owners.len > 1)
        view_flag(picture, "has_groups", true);
    view_number(view, "x", place->x);
    view_number(view, "y", place->y);
    view_number(view, "width", place->width);
    view_number(view, "height", place->height);
    view_number(view, "left", SIDE_PADDING);
    view_number(view, "right", place->width - SIDE_PADDING);
    vec_each (owner, &box->owners) {
        if (owner == chosen)
            view_flag(view, "chosen", true);
        if (owner_index > names_in(box))
            continue;
        bool is_rest = owner_index == names_in(box);
        View *line = view_add_link(
            view, "lines",
            is_rest ? str_format(page->arena, "and %zu more", box->owners.len - owner_index)
                    : label_of(page->arena, owner),
            is_rest ? NULL
                    : str_format(page->arena, "%s#chosen", page_link_with(page, "owner", owner->name)));
        view_number(line, "y", PADDING + (int64_t)owner_index * LINE_HEIGHT + LINE_HEIGHT / 2);
        view_text(line, "kind", kind_of(owner));
        view_text(line, "name", owner->name);
        view_text(line, "state", inventory_state_name(owner->inventory->state));
        view_number(line, "count", (int64_t)owner->inventory->objects.len);
    }
}

void picture_add(Page *page, const Cluster *cluster, const Owner *chosen) {
    Arena *arena = page->arena;
    Picture picture = {.page = page, .cluster = cluster};
    find_needed(&picture);
    vec_each (owner, &cluster->owners)
        if (is_drawn(&picture, owner)) {
            PictureBox *box = MAP_ENSURE(arena, &picture.boxes, box_key(&picture, owner), PictureBox);
            vec_push(arena, &box->owners, owner);
            pointer_map_put(arena, &picture.box_of, owner, box);
        }
    view_flag(page->view, "picture_too_large", picture.boxes.len > MOST_BOXES);
    if (picture.boxes.len < 2 || picture.boxes.len > MOST_BOXES)
        return;
    Drawing *drawing = drawing_new(arena);
    vec_each (entry, &picture.boxes)
        place_box(&picture, drawing, entry.value);
    vec_each (entry, &picture.boxes)
        add_arrows(&picture, drawing, entry.value);
    drawing_arrange(drawing);
    View *view = view_part(page->view, "picture");
    view_number(view, "width", drawing->width);
    view_number(view, "height", drawing->height);
    vec_each_ref (line, &drawing->lines) {
        View *arrow = view_add(view, "arrows");
        view_text(arrow, "path", line->path);
        view_flag(arrow, "waits", line->is_dashed);
        view_flag(arrow, "has_head", line->has_head);
    }
    vec_each (entry, &picture.boxes)
        draw_box(page, view, entry.value, chosen);
}
