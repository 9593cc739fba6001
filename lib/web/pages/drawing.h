/* Placing boxes and the arrows between them, from left to right.
 *
 * Each box goes into the column after the last of those that point at it. An arrow that skips a column gets a
 * thin slot there, so it passes behind no box. Then each column is sorted and shifted towards its neighbours.
 */
#pragma once

#include "base/map.h"

typedef struct DrawnBox DrawnBox;

typedef struct {
    DrawnBox *box;
    bool is_dashed;
} DrawnLink;

struct DrawnBox {
    int x, y, width, height; /* drawing_arrange sets the first two, and may widen it */

    VEC(DrawnLink) before, after;
    size_t column, number;
    double wanted; /* where its middle should be */
    bool is_slot;
    enum { BOX_NEW, BOX_OPEN, BOX_PLACED } state;
};

typedef VEC(DrawnBox *) DrawnBoxes;

typedef struct {
    const char *path; /* as SVG writes it */
    bool is_dashed, has_head;
} DrawnLine;

typedef struct {
    Arena *arena;
    DrawnBoxes boxes;
    /* drawing_arrange sets these. */
    VEC(DrawnLine) lines;
    int width, height;
} Drawing;

Drawing *drawing_new(Arena *arena);
DrawnBox *drawing_add_box(Drawing *drawing, int width, int height);
/* An arrow that closes a cycle is not drawn. */
void drawing_add_arrow(Drawing *drawing, DrawnBox *from, DrawnBox *to, bool is_dashed);
void drawing_arrange(Drawing *drawing);
