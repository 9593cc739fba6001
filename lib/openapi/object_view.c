#include "openapi/object_view.h"

#include "openapi/validate.h"

static bool is_unknown(const CelView *view, const char *text) {
    return text_is_opaque(&(SchemaWalk){.variables = ((const ObjectView *)view)->variables}, text);
}

static void on_read(const CelView *view, const Node *node) {
    if (node->file && node->line)
        ((ObjectView *)view)->last_read = node_location(node);
}

ObjectView object_view(unsigned flags, Identity id) {
    return (ObjectView){
        .cel = {.is_unknown = is_unknown, .on_read = on_read},
        .variables = flags & VALIDATE_VARIABLES,
        .secret = (flags & VALIDATE_DISCREET) || identity_is(id, "", "Secret"),
    };
}

CelValue object_view_value(ObjectView *view, const Node *manifest) {
    CelValue value = cel_node(&view->cel, manifest);
    value.secret |= view->secret;
    view->last_read = NOWHERE;
    return value;
}

Location object_view_take_place(ObjectView *view, Location fallback) {
    Location place = view->last_read.file ? view->last_read : fallback;
    view->last_read = NOWHERE;
    return place;
}

bool object_view_holds_unknown(const ObjectView *view, const Node *node) {
    return holds_opaque(&(SchemaWalk){.variables = view->variables}, node);
}
