#include "plan/view.h"

#include "base/attempt.h"

const Object *view_find(InventoryView *view, const char *key) {
    if (!view->inventory)
        return NULL;
    if (view->by_key.len == 0)
        vec_each (object, &view->inventory->objects)
            map_put(view->arena, &view->by_key, object->key, object);
    return map_get(&view->by_key, key);
}

bool view_builds(const InventoryView *view) {
    return view->inventory && view->inventory->state <= INVENTORY_PARTIAL;
}

/* A remote base that was there before cannot hold what was built beside it. */
static bool hides_more(const InventoryView *view, const InventoryView *earlier) {
    Map known = {0};
    vec_each (remark, &earlier->inventory->remarks)
        if (remark.kind == REMARK_UNSEEN)
            map_put(view->arena, &known, remark.subject, NULL);
    /* Where a template hides objects, view_may_hide knows which. */
    vec_each (remark, &view->inventory->remarks)
        if (remark.kind == REMARK_HIDDEN_KIND)
            map_put(view->arena, &known, remark.at.file, NULL);
    vec_each (remark, &view->inventory->remarks)
        if (remark.kind == REMARK_UNSEEN && !map_has(&known, remark.subject))
            return true;
    return false;
}

static bool has_remark(const Inventory *inventory, const Remark *wanted) {
    vec_each_ref (remark, &inventory->remarks)
        if (remark->kind == wanted->kind && str_eq(remark->subject, wanted->subject) &&
            str_eq(remark->at.file, wanted->at.file))
            return true;
    return false;
}

bool view_may_hide(const InventoryView *view, const InventoryView *other, const Object *object) {
    vec_each_ref (remark, &view->inventory->remarks)
        if (remark->kind == REMARK_HIDDEN_KIND &&
            (str_eq(remark->subject, ANY_KIND) || str_eq(remark->subject, object->id.kind)) &&
            (str_eq(remark->at.file, object->at.file) || !has_remark(other->inventory, remark)))
            return true;
    return false;
}

static void compare(InventoryView *view, InventoryView *earlier) {
    view->compared_with = earlier;
    view->hides_more = hides_more(view, earlier);
    view->named = view->unnamed = (Objects){0};
    vec_each (object, &view->inventory->objects) {
        Objects *newcomers = object->marks & MARK_NAME_UNKNOWN ? &view->unnamed : &view->named;
        if (!view_find(earlier, object->key))
            vec_push(view->arena, newcomers, object);
    }
}

/* Whether `text` could be what `pattern` becomes once its variables are known. */
static bool could_become(const char *pattern, const char *text) {
    const char *first = strstr(pattern, "${"), *last = strrchr(pattern, '}');
    if (!first || !last)
        return str_eq(pattern, text);
    return strncmp(pattern, text, first - pattern) == 0 && str_ends(text, last + 1);
}

static bool could_be_same(const Object *unnamed, const Object *named) {
    return identity_is(named->id, unnamed->id.group, unnamed->id.kind) &&
           could_become(unnamed->id.namespace, named->id.namespace) &&
           could_become(unnamed->id.name, named->id.name);
}

/* Whether a variable may have taken the place of its name, or the other way round. */
static bool may_be_renamed_by_variable(const InventoryView *view, const Object *object) {
    bool unnamed = object->marks & MARK_NAME_UNKNOWN;
    const Objects *candidates = unnamed ? &view->named : &view->unnamed;
    attempt_progress(object->at.file);
    vec_each (other, candidates)
        if (unnamed ? could_be_same(object, other) : could_be_same(other, object))
            return true;
    return false;
}

bool view_lacks(InventoryView *view, InventoryView *earlier, const Object *object) {
    if (!view_builds(view) || view_find(view, object->key))
        return false;
    if (view->compared_with != earlier)
        compare(view, earlier);
    return !view->hides_more && !view_may_hide(view, earlier, object) &&
           !may_be_renamed_by_variable(view, object);
}
