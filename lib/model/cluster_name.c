#include "model/cluster_name.h"

typedef enum { MATCH_WHOLE, MATCH_LAST_PART, MATCH_OWN_PART, MATCH_ANY_PART, MATCH_KINDS } NameMatch;

static bool matches(const char *name, const char *text, NameMatch match) {
    /* "home+NAMESPACE/SECRET" is reached through "home", and must not make every part of that ambiguous. */
    bool is_own = !strchr(name, '+');
    switch (match) {
    case MATCH_WHOLE:
        return str_eq(name, text);
    case MATCH_LAST_PART:
        return strlen(name) > strlen(text) && str_ends(name, text) &&
               strchr("/:", name[strlen(name) - strlen(text) - 1]);
    case MATCH_OWN_PART:
        return is_own ? strstr(name, text) : strstr(strchr(name, '+'), text);
    default:
        return strstr(name, text);
    }
}

bool cluster_name_pick(Arena *arena, const char *text, const Strings *names, const char **found, Error *err) {
    Strings candidates = {0};
    for (NameMatch match = 0; match < MATCH_KINDS && !candidates.len; match++)
        vec_each (name, names)
            if (matches(name, text, match))
                strings_add(arena, &candidates, name);
    *found = candidates.len == 1 ? candidates.items[0] : NULL;
    if (candidates.len < 2)
        return true;
    vec_push(arena, &candidates, NULL);
    return fail_at(err, NOWHERE, "'%s' is part of several clusters' names; write %s", text,
                   str_alternatives(arena, candidates.items));
}

const Fleet *fleet_with_one_cluster(Arena *arena, const Fleet *fleet, const Cluster *cluster) {
    Fleet *narrowed = arena_copy(arena, fleet, sizeof *fleet);
    memset(&narrowed->clusters, 0, sizeof narrowed->clusters);
    vec_push(arena, &narrowed->clusters, cluster);
    return narrowed;
}
