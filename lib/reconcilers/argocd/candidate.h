/* One Application or ApplicationSet tried as a root, and what that shows about it. */
#pragma once

#include "render/clusters.h"

typedef struct {
    const Object *definition;
    Location at;                /* in the file that a person would apply */
    const char *url, *revision; /* by which it reads this repository; "" if it does not seem to */
    bool url_is_known;          /* something other than the files says that this is that repository */
    bool url_is_foreign;        /* this repository goes by other names */
    const Cluster *was;         /* the cluster of the previous fleet whose root it was, or NULL */

    const Cluster *trial;
    size_t found, missing; /* of the paths that the trial's owners name under that URL */
    bool applies_owners;   /* it is an app of apps, or leads to one */
    bool applies_itself;
} Candidate;

/* Whether a mirror, a remote, another root or the previous fleet has this repository under that URL. */
bool is_known_url(const FleetRender *render, const char *url);
/* Whether those give this repository URLs, and neither they nor its directory end in the same name as `url`.
 */
bool has_another_name(const FleetRender *render, const char *url);

Candidate *candidate_try(FleetRender *render, const Object *definition, Location at);
/* Whether it seems to read this repository; and whether it is an app of apps as well. */
bool candidate_is_plausible(const Candidate *candidate);
bool candidate_is_sure(const Candidate *candidate);
Root candidate_root(const FleetRender *render, const Candidate *candidate);
/* The directory that names its cluster: the path of an app of apps, or else the one that it lies in. */
const char *candidate_directory(Arena *arena, const Candidate *candidate);
