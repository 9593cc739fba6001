#include "import/steps.h"

static const Owner *detach_owner(Arena *arena, const Owner *owner) {
    return owner ? arena_copy(arena, &(Owner){.name = str_copy(arena, owner->name)}, sizeof *owner) : NULL;
}

static const Object *detach_object(Arena *arena, const Object *object) {
    if (!object)
        return NULL;
    return arena_copy(arena, &(Object){.at = {str_copy(arena, object->at.file), object->at.line}},
                      sizeof *object);
}

static Change detach(Arena *arena, const Change *change) {
    return (Change){
        .kind = change->kind,
        .outcome = change->outcome,
        .cluster = str_copy(arena, change->cluster),
        .id = identity_copy(arena, change->id),
        .from = detach_owner(arena, change->from),
        .to = detach_owner(arena, change->to),
        .before = detach_object(arena, change->before),
        .after = detach_object(arena, change->after),
    };
}

Changes changes_detach(Arena *arena, const Changes *changes) {
    Changes copies = {0};
    vec_each_ref (change, changes)
        vec_push(arena, &copies, detach(arena, change));
    return copies;
}

/* What the steps say of one object. */
typedef struct {
    bool kinds[CHANGE_REMOVED + 1];
    Outcome worst;
    const Change *move; /* the move that its creations and removals are halves of */
    bool move_placed;
} Story;

static Story *story_of(Arena *arena, Map *stories, const Change *change) {
    const char *key = str_format(arena, "%s\n%s", change->cluster, identity_key(arena, change->id));
    if (!map_has(stories, key))
        map_put(arena, stories, key, NEW(arena, Story));
    return map_get(stories, key);
}

/* The first half of each move becomes the move, since that commit made it. The other half goes. */
static void join_halves(Arena *arena, Map *stories, ImportStep *step) {
    Changes kept = {0};
    vec_each (change, &step->changes) {
        Story *story = story_of(arena, stories, &change);
        if (story->move && change.kind != CHANGE_UPDATED) {
            if (story->move_placed)
                continue;
            story->move_placed = true;
            change = detach(arena, story->move);
            change.outcome = story->worst > change.outcome ? story->worst : change.outcome;
        }
        vec_push(arena, &kept, change);
    }
    step->changes = kept;
}

void steps_mend(Arena *arena, ImportSteps *steps, const Changes *across) {
    Map stories = {0};
    vec_each_ref (step, steps)
        vec_each_ref (change, &step->changes) {
            Story *story = story_of(arena, &stories, change);
            story->kinds[change->kind] = true;
            story->worst = change->outcome > story->worst ? change->outcome : story->worst;
        }
    ImportStep *last = &steps->items[steps->len - 1];
    vec_each_ref (change, across) {
        Story *story = story_of(arena, &stories, change);
        bool came_or_went = story->kinds[CHANGE_CREATED] || story->kinds[CHANGE_REMOVED];
        if (story->kinds[change->kind] || story->kinds[CHANGE_MOVED])
            continue;
        if (!came_or_went)
            vec_push(arena, &last->changes, detach(arena, change));
        else if (change->kind == CHANGE_MOVED)
            story->move = change;
    }
    vec_each_ref (step, steps)
        join_halves(arena, &stories, step);
}
