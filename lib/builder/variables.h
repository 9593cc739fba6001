/* The variables of one Kustomization's postBuild, as far as git shows them. */
#pragma once

#include "render/index.h"

typedef struct {
    Map values;          /* of strings; NULL for a name whose value git cannot know */
    bool open;           /* a source is not in git, so any other name may be defined too */
    bool active;         /* false if Flux has no variable at all, and so substitutes nothing */
    const char *invalid; /* a name that Flux refuses, or NULL */
    Location invalid_at;
    Strings secrets; /* the values that came from a Secret, which are never to be shown */
    Digest digest;
} Variables;

/* NULL if `definition` has no postBuild. `configured` fills in what git does not hold. `inherited`
 * are names that the parent had to leave as ${NAME} in the definition. */
const Variables *variables_collect(Arena *arena, ObjectIndex *index, const Object *definition,
                                   const Map *configured, const Strings *inherited);

/* Whether a bare ${name} stays as text. `variables` may be NULL. */
bool variables_leave(const Variables *variables, const char *name);

/* Calls `visit` for each "${NAME" in the keys and strings of `node`; the name may be empty. */
void variables_mentioned(Arena *arena, const Node *node,
                         void (*visit)(void *context, const char *name, Location at), void *context);
