#include "openapi/unknown.h"

#include <ctype.h>

enum { SHORT_WORD = 5, LEVELS_DOWN = 4, LEVELS_UP = 3 };

int typo_distance(const char *typo, const char *word) {
    size_t typo_len = strlen(typo), len = strlen(word), most = len <= SHORT_WORD ? 1 : 2;
    if (typo_len > len + most || len > typo_len + most)
        return -1;
    size_t distance = str_distance(typo, word);
    return distance <= most ? (int)distance : -1;
}

const char *nearest_member(const SchemaWalk *walk, Span members, const char *typo) {
    const char *nearest = NULL;
    int least = 0;
    each_member (member, walk->tables, members) {
        const char *name = schema_text(walk->tables, member->name);
        int distance = typo_distance(typo, name);
        if (distance >= 0 && (!nearest || distance < least)) {
            nearest = name;
            least = distance;
        }
    }
    return nearest;
}

static const char *joined(Arena *arena, const char *path, const char *step) {
    return *path && *step && *step != '[' ? str_format(arena, "%s.%s", path, step)
                                          : str_format(arena, "%s%s", path, step);
}

/* The way from `schema` to one exactly `levels` below that has the property `name`, or NULL. */
static const char *way_down(const SchemaWalk *walk, const Schema *schema, const char *name, int levels) {
    if (!schema)
        return NULL;
    if (schema->type == TYPE_ARRAY) {
        const char *way = way_down(walk, schema_element(walk->tables, schema), name, levels);
        return way ? joined(walk->arena, "[]", way) : NULL;
    }
    if (levels == 0)
        return schema_member(walk->tables, schema->properties, name) ? "" : NULL;
    each_member (property, walk->tables, schema->properties) {
        const char *step = schema_text(walk->tables, property->name);
        /* These repeat the fields of containers, which is where one that is lost belongs. */
        if (str_eq(step, "ephemeralContainers"))
            continue;
        const char *way = way_down(walk, schema_get(walk->tables, property->schema), name, levels - 1);
        if (way)
            return joined(walk->arena, step, way);
    }
    return NULL;
}

static const char *home_below(const SchemaWalk *walk, const SchemaPlace *map, const char *name, int levels) {
    const char *way = way_down(walk, map->schema, name, levels);
    return way ? joined(walk->arena, place_path(walk->arena, map), way) : NULL;
}

/* The enclosing map whose fields are of the same tables: not the object around its metadata. */
static const SchemaPlace *outer_map(const SchemaPlace *map) {
    const SchemaPlace *outer = map->schema == builtin_metadata() ? NULL : map->parent;
    return outer && node_is(outer->node, NODE_LIST) ? outer_map(outer) : outer;
}

/* The path of the nearest map where a field of this name belongs, or NULL. */
static const char *find_home(const SchemaWalk *walk, const SchemaPlace *map, const char *name) {
    const char *home = NULL;
    const SchemaPlace *outer = outer_map(map);
    for (int levels = 1; !home && levels <= LEVELS_DOWN; levels++) {
        home = home_below(walk, map, name, levels);
        if (!home && outer && levels <= LEVELS_UP) {
            home = home_below(walk, outer, name, 0);
            outer = outer_map(outer);
        }
    }
    outer = outer_map(map);
    return home || !outer ? home : home_below(walk, outer, name, 1);
}

static bool is_camel_case(const char *name) {
    const char *end = name;
    while (isalnum((unsigned char)*end))
        end++;
    return islower((unsigned char)*name) && !*end;
}

/* clusterIPs came after clusterIP. */
static bool is_plural_of(const char *name, const char *known) {
    return str_eq(str_after(name, known), "s");
}

static bool could_be_newer(const SchemaWalk *walk, const SchemaPlace *field, const char *spelling,
                           const char *home) {
    const SchemaPlace *map = field->parent;
    if (walk->age == SCHEMA_IS_CURRENT || !map->parent || (map->schema->flags & SCHEMA_FROZEN) ||
        !is_camel_case(field->key))
        return false;
    if (walk->age == SCHEMA_IS_OLDER)
        return !spelling || is_plural_of(field->key, spelling);
    return !spelling && !home;
}

void complain_of_unknown_field(SchemaWalk *walk, const SchemaPlace *field) {
    SchemaProblem *problem =
        complain_as(walk, CAUSE_UNKNOWN_FIELD, field, "remove it", "is an unknown field");
    if (!problem)
        return;
    Arena *arena = walk->arena;
    const SchemaPlace *map = field->parent;
    const char *spelling = nearest_member(walk, map->schema->properties, field->key);
    const char *home = spelling ? NULL : find_home(walk, map, field->key);
    if (spelling) {
        problem->meant = joined(arena, place_path(arena, map), spelling);
        problem->fix = str_format(arena, "spell it %s", spelling);
    } else if (home) {
        problem->meant = joined(arena, home, field->key);
        problem->fix = str_format(arena, "check its indentation: %s belongs %s%s", field->key,
                                  *home ? "under " : "at the top level", home);
    }
    if (could_be_newer(walk, field, spelling, home))
        problem->doubt = walk->age_doubt;
}
