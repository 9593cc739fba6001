/* A cluster's root: the Kustomization that nothing else has to apply, and its source. */
#pragma once

#include "render/renderer.h"

typedef struct {
    const char *dir; /* from which its artifact is made; "" for the whole repository */
    const Object *definition;
    const Object *source;
    bool assumed;      /* git shows only the path: the names are those that Flux gives by default */
    bool bootstrapped; /* so those names are sure */
    bool named;        /* by the server's config or --root */
    const char *evidence;
    Location at;
} Root;

/* A root at PATH or DIR//PATH of which nothing else is known. Flux names it after `namespace`. */
Root root_assume(Arena *arena, const char *text, const char *namespace, const char *evidence, Location at);
/* The root that a Kustomization makes. Its source is taken from `beside` if it is there. */
Root root_of_kustomization(Arena *arena, const Node *manifest, const Nodes *beside, const char *evidence);
/* The root that flux-operator makes for the spec of a FluxInstance. */
Root root_of_instance(Renderer *renderer, const Node *spec, const char *namespace, const char *evidence);
/* Makes it read the source that a sourceRef within `namespace` names. */
void root_set_source(Arena *arena, Root *root, const Node *reference, const char *namespace);

/* Within the artifact. */
const char *root_path(Arena *arena, const Root *root);
/* PATH or DIR//PATH, and the same for text that a person wrote. */
const char *root_text(Arena *arena, const Root *root);
const char *root_text_clean(Arena *arena, const char *text);

bool is_flux_kustomization(const Node *manifest);
/* The clean spec.path of one. */
const char *kustomization_path(Arena *arena, const Node *manifest);
/* The spec of a FluxInstance, be it an object, a HelmRelease's values or a values file; or NULL. */
const Node *instance_spec(const Node *document);
