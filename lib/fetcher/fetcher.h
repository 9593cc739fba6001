/* Fetching charts into the store, from Helm's HTTP repositories and from OCI registries. A version is
 * chosen as Flux's source-controller chooses it. */
#pragma once

#include "fetcher/index.h"
#include "fetcher/request.h"

/* Each fills `answer` or else fetch->failure. References are in normal form, and their URLs allowed. */

/* Reads the index of the repository at `url`, for the charts of these names. */
bool repository_read_index(Fetch *fetch, const char *url, const Strings *names, ChartIndex *index);
bool repository_fetch(Fetch *fetch, const ChartIndex *index, const ChartRef *ref, ChartAnswer *answer);

/* All references of one Fetch have the same URL. */
bool registry_fetch(Fetch *fetch, const ChartRef *ref, ChartAnswer *answer);

/* Returns a parameter of a challenge such as `Bearer realm="https://x/token",service=x`, or NULL. */
const char *challenge_parameter(Arena *arena, const char *challenge, const char *name);
