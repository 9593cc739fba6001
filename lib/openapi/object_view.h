/* An object as an expression reads it: what git does not know is unknown, what may come from a
 * Secret is marked, and the last place that was read is kept for the finding.
 *
 * Evaluation stops at the value that decides it, so that place is the line at fault, in whichever base or
 * patch it was written. */
#pragma once

#include "cel/cel.h"
#include "model/identity.h"

typedef struct {
    CelView cel;
    bool variables; /* ${NAME} stands for a value that git does not know */
    bool secret;
    Location last_read;
} ObjectView;

/* `flags` are the VALIDATE_ flags with which its owner applies it. */
ObjectView object_view(unsigned flags, Identity id);
/* `manifest` is the object's, or made from it. The value borrows the view. */
CelValue object_view_value(ObjectView *view, const Node *manifest);
/* Returns the last place that was read, or else `fallback`, and forgets it. */
Location object_view_take_place(ObjectView *view, Location fallback);

/* Whether git does not show some part of the tree. */
bool object_view_holds_unknown(const ObjectView *view, const Node *node);
