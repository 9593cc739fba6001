/* What one cluster's Flux can look up while it renders: sources, artifact generators, and the
 * ConfigMaps and Secrets that hold variables.
 *
 * They are themselves rendered, in any order, so a walk goes in passes. A site remembers what the
 * passes before found, and notices when an answer that it gave turns out to be wrong. */
#pragma once

#include "model/fleet.h"

typedef struct {
    Arena *arena;
    Map known;     /* of Object, by site_key */
    bool borrowed; /* `known` is another site's too */
    Map patterned; /* of Object: ArtifactGenerators whose artifacts depend on the files */

    /* Of the current pass. */
    Map learnt, asked;
    Map artifacts, generated; /* for sources/sources.h */
    bool stale;
} Site;

/* "Kind/namespace/name". */
const char *site_key(Arena *arena, const char *kind, const char *namespace, const char *name);
const char *site_key_of(Arena *arena, Identity id);
/* The key that a sourceRef names from within `namespace`. */
const char *site_reference(Arena *arena, const Node *reference, const char *namespace);

bool is_artifact_generator(Identity id);
/* Whether objects of this kind are looked up by their site_key. */
bool site_keeps(Identity id);

void site_begin_pass(Site *site);
/* Ignores the kinds that nothing looks up. Within a pass, the first definition wins. */
void site_learn(Site *site, const Object *object);

/* For an ExternalArtifact, its generator. NULL if no owner has rendered it. */
const Object *site_find(Site *site, const char *key);
const Map *site_patterned_generators(Site *site);

/* A site that knows the same, and may learn no more than site_replace tells it. */
Site *site_borrow(const Site *site);
void site_replace(Site *site, const Object *old, const Object *new);
