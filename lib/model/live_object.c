#include "model/live_object.h"

static const char *key_of(Arena *arena, const Owner *owner, const Object *object) {
    return str_format(arena, "%s\n%s\n%s", owner->cluster->name, owner->key, object->key);
}

const LiveObject *live_object_of(const LiveObjects *live_objects, const Owner *owner, const Object *object) {
    return live_objects ? map_get(&live_objects->seen, key_of(live_objects->arena, owner, object)) : NULL;
}

LiveObject *live_object_ensure(LiveObjects *live_objects, const Owner *owner, const Object *object) {
    const char *key = key_of(live_objects->arena, owner, object);
    map_add(live_objects->arena, &live_objects->seen, key, NEW(live_objects->arena, LiveObject));
    return map_get(&live_objects->seen, key);
}
