/* What a render asks of its surroundings: whether the cluster serves an API, and which archive a chart's
 * dependency resolves to. Private to lib/releases.
 *
 * The answers are part of a render's cache key, but only the render shows which questions it has. So it
 * first runs with no answers, and leaves its questions in its inventory as REMARK_QUESTION. If any has an
 * answer, it runs again with those. Each of these runs is cached. */
#pragma once

#include "releases/release.h"

typedef struct {
    Map apis;   /* those that a CRD in git decides: NULL for one that it does not serve */
    Map charts; /* of RemoteChart, by question */
    Digest digest;
} ReleaseAnswers;

/* Whether a cluster of that version serves "apps/v1" or "apps/v1/Deployment". An API that only a CRD
 * could bring is unknown, and is added to `remarks` as a question. */
HelmApiAnswer question_api(Arena *arena, const ReleaseAnswers *answers, Version kubernetes, const char *api,
                           Remarks *remarks);
/* The stored chart that a dependency resolves to. If that is not known yet, the result is NULL and the
 * question is added to `remarks`. */
const RemoteChart *question_chart(Arena *arena, const ReleaseAnswers *answers, const HelmDependency *needed,
                                  Remarks *remarks);

/* Adds what is known of an inventory's questions, and returns whether that is anything. `missing` is set to
 * a chart that it asks for and the store lacks. */
bool questions_answer(ClusterWalk *walk, const Owner *owner, const Inventory *inventory,
                      ReleaseAnswers *answers, const RemoteChart **missing);
