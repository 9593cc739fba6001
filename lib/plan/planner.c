#include "plan/planner.h"

const Object *view_find(Planner *planner, View *view, const char *key) {
    if (!view->inventory)
        return NULL;
    if (view->by_key.len == 0)
        vec_each (object, &view->inventory->objects)
            map_put(planner->arena, &view->by_key, object->key, object);
    return map_get(&view->by_key, key);
}

bool view_builds(const View *view) {
    return view->inventory && view->inventory->state <= INVENTORY_PARTIAL;
}

static bool mentions_unseen(const Inventory *inventory, const char *subject) {
    vec_each (remark, &inventory->remarks)
        if (remark.kind == REMARK_UNSEEN && str_eq(remark.subject, subject))
            return true;
    return false;
}

/* A remote base that was there before cannot hold what was built beside it. A ResourceSet has an
 * inventory of its own, so what it makes does not stop its owner from pruning. */
static bool hides_more(const Inventory *inventory, const Inventory *earlier) {
    vec_each (remark, &inventory->remarks)
        if (remark.kind == REMARK_UNSEEN && !str_starts(str_or(remark.subject, ""), "ResourceSet") &&
            !mentions_unseen(earlier, remark.subject))
            return true;
    return false;
}

/* Whether `text` could be what `pattern` becomes once its variables are known. */
static bool could_become(Arena *arena, const char *pattern, const char *text) {
    const char *first = strstr(pattern, "${"), *last = strrchr(pattern, '}');
    if (!first || !last || strstr(text, "${"))
        return str_eq(pattern, text);
    return str_starts(text, str_copy_n(arena, pattern, first - pattern)) && str_ends(text, last + 1);
}

static bool could_be_same(Arena *arena, const Object *unknown, const Object *known) {
    return (unknown->marks & MARK_NAME_UNKNOWN) &&
           identity_is(known->id, unknown->id.group, unknown->id.kind) &&
           could_become(arena, unknown->id.namespace, known->id.namespace) &&
           could_become(arena, unknown->id.name, known->id.name);
}

static const Objects *unknown_names(Planner *planner, View *view) {
    if (!view->unknown_names) {
        view->unknown_names = NEW(planner->arena, Objects);
        vec_each (object, &view->inventory->objects)
            if (object->marks & MARK_NAME_UNKNOWN)
                vec_push(planner->arena, view->unknown_names, object);
    }
    return view->unknown_names;
}

static bool may_be_respelt(Planner *planner, View *view, View *earlier, const Object *object) {
    bool unknown = object->marks & MARK_NAME_UNKNOWN;
    const Objects *candidates = unknown ? &view->inventory->objects : unknown_names(planner, view);
    vec_each (other, candidates)
        if ((could_be_same(planner->arena, object, other) || could_be_same(planner->arena, other, object)) &&
            !view_find(planner, earlier, other->key))
            return true;
    return false;
}

bool view_lacks(Planner *planner, View *view, View *earlier, const Object *object) {
    if (!view_builds(view) || view_find(planner, view, object->key))
        return false;
    if (view->inventory->state == INVENTORY_PARTIAL && hides_more(view->inventory, earlier->inventory))
        return false;
    return !may_be_respelt(planner, view, earlier, object);
}

static Tenure *tenure_named(Planner *planner, const char *name) {
    Tenure *tenure = planner_tenure(planner, name);
    if (!tenure) {
        tenure = NEW(planner->arena, Tenure);
        map_put(planner->arena, &planner->tenures, name, tenure);
    }
    return tenure;
}

void planner_add_tenures(Planner *planner) {
    if (planner->clusters.before)
        vec_each (owner, &planner->clusters.before->owners) {
            Tenure *tenure = tenure_named(planner, owner->name);
            tenure->before = owner;
            tenure->listed.inventory = owner->inventory;
        }
    if (planner->clusters.after)
        vec_each (owner, &planner->clusters.after->owners) {
            Tenure *tenure = tenure_named(planner, owner->name);
            tenure->after = owner;
            tenure->wanted.inventory = owner->inventory;
        }
}

Tenure *planner_tenure(const Planner *planner, const char *name) {
    return map_get(&planner->tenures, name);
}

Holdings planner_live_holdings(Planner *planner, const Owner *near, const char *key) {
    if (!planner->live_indexed)
        planner->live = holdings_index(planner->arena, planner->clusters.before, NULL);
    planner->live_indexed = true;
    return holdings_find(planner->arena, &planner->live, near, key);
}

Change *planner_add_change(Planner *planner, Change change) {
    Change *added = arena_copy(planner->arena, &change, sizeof change);
    const Owner *owner = change.to ? change.to : change.from;
    const Object *object = change.after ? change.after : change.before;
    bool local = owner_is_local(owner) && planner->clusters.after;
    added->cluster = local ? planner->clusters.after->name : owner->target;
    added->id = object->id;
    vec_push(planner->arena, &planner->changes, added);
    if (change.from)
        map_put(planner->arena, &planner_tenure(planner, change.from->name)->changes, object->key, added);
    return added;
}

Change *planner_change_in_place(Planner *planner, Tenure *tenure, const Object *live) {
    Change *change = map_get(&tenure->changes, live->key);
    const Object *copy = change ? NULL : tenure_keeps(planner, tenure, live->key);
    if (!copy)
        return change;
    return planner_add_change(planner, (Change){.kind = CHANGE_UPDATED,
                                                .from = tenure->before,
                                                .to = tenure->after,
                                                .before = live,
                                                .after = copy});
}

void planner_doubt(Planner *planner, DoubtKind kind, const Owner *owner, const Object *object) {
    vec_push(planner->arena, &planner->plan->doubts, (Doubt){kind, owner, object});
}

bool tenure_spec_differs(const Tenure *tenure) {
    return !tenure->before || !tenure->after ||
           !digest_eq(tenure->before->definition->digest, tenure->after->definition->digest);
}

bool tenure_differs(const Tenure *tenure) {
    if (tenure_spec_differs(tenure))
        return true;
    const Inventory *before = tenure->before->inventory, *after = tenure->after->inventory;
    return before != after && !digest_eq(before->digest, after->digest);
}

bool tenure_was_dormant(const Tenure *tenure) {
    return tenure->before &&
           (tenure->before->suspended || tenure->before->inventory->state == INVENTORY_FAILED);
}

View *tenure_applied(Planner *planner, Tenure *tenure) {
    if (!tenure_was_dormant(tenure) || tenure->before->kind == OWNER_PLAIN)
        return &tenure->listed;
    if (!tenure->applied_asked) {
        const PlanInput *input = planner->input;
        tenure->applied.inventory = input->held ? input->held(input->context, tenure->before) : NULL;
        tenure->applied_unknown = !tenure->applied.inventory;
        tenure->applied_asked = true;
    }
    return tenure->applied_unknown ? &tenure->listed : &tenure->applied;
}

View *tenure_crossed(Planner *planner, Tenure *tenure) {
    if (!tenure_spec_differs(tenure))
        return &tenure->wanted;
    if (!tenure->crossed.inventory)
        tenure->crossed.inventory = planner->input->crossed(planner->input->context, tenure->before);
    return &tenure->crossed;
}

const Object *tenure_keeps(Planner *planner, Tenure *tenure, const char *key) {
    if (!tenure->before || !tenure->after || !owners_share_target(tenure->before, tenure->after))
        return NULL;
    return view_find(planner, &tenure->wanted, key);
}
