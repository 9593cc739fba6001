/* When Kubernetes and Flux began and ceased to serve each API version. */
#pragma once

#include "model/fleet.h"

typedef struct {
    const char *api_version;
    const char *const *kinds; /* NULL for all of that version */
    int since, until;         /* minor releases: the first that serves it and the first that does not; or 0 */
    const char *instead;      /* the API version that follows one that was removed; NULL if none does */
} ServedSpan;

/* NULL for what every release serves, and for what none does. */
const ServedSpan *served_span(const char *api_version, const char *kind);
bool group_is_flux(const char *group);
