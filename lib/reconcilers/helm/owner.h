/* From a HelmRelease to an owner with its inventory. model/reconciler.h describes the helm_ functions. */
#pragma once

#include "releases/release.h"

/* An entry of spec.valuesFrom. */
typedef struct {
    const Node *reference;
    const Object *object; /* NULL if git does not show it */
    bool removed;         /* git has just taken it out of the cluster */
} ValuesInput;

typedef VEC(ValuesInput) ValuesInputs;

/* All that a release's values are made of. */
typedef struct {
    const Object *release;
    ValuesInputs inputs;
    Strings unknown; /* the variables in its spec that its parent had to leave as text */
    Strings secrets; /* the values from Secrets that its parent has put there */
} ReleaseValues;

/* Owner.spec */
typedef struct {
    ReleaseValues values;
    const Node *template;       /* chart.spec, or the spec of the HelmChart that chartRef names; or NULL */
    const Object *chart_source; /* the definition of Owner.source, or NULL */
    ChartPlace chart;
    Version kubernetes; /* for which it was rendered */
} HelmSpec;

static inline HelmSpec *helm_spec(const Owner *owner) {
    return owner->spec;
}

void helm_read_spec(Arena *arena, Owner *owner);
void helm_render_owner(ClusterWalk *walk, Owner *owner);
bool helm_is_outdated(const Owner *owner);
const Inventory *helm_render_again(ClusterWalk *walk, const Owner *owner);
bool helm_stays_alike(const Owner *before, const Owner *after);
Millis helm_notice_delay(const Owner *before, const Owner *after);
/* An object of valuesFrom that has changed, where nothing that has changed starts an upgrade; or NULL. With
 * no `before`, any object whose change would start none. */
const Object *helm_unwatched_input(const Owner *before, const Owner *after);

/* Whether a failed install, or else a failed upgrade, is undone by an uninstall or a rollback. */
bool helm_remediates(const Object *release, bool install);
