#include "object/sighting.h"

static const char *key_of(Arena *arena, const Owner *owner, const Object *object) {
    return str_format(arena, "%s\n%s\n%s", owner->cluster->name, owner->name, object->key);
}

const Sighting *sighting_of(const Sightings *sightings, const Owner *owner, const Object *object) {
    return sightings ? map_get(&sightings->seen, key_of(sightings->arena, owner, object)) : NULL;
}

Sighting *sighting_ensure(Sightings *sightings, const Owner *owner, const Object *object) {
    const char *key = key_of(sightings->arena, owner, object);
    map_add(sightings->arena, &sightings->seen, key, NEW(sightings->arena, Sighting));
    return map_get(&sightings->seen, key);
}
