/* A run of commits as steps, each with its changes. Steps outlive the fleets that they came from.
 *
 * While an owner does not build, a move into or out of it shows as a removal and a later creation,
 * or not at all. Only a plan across the whole broken stretch sees it. */
#pragma once

#include "git/repo.h"
#include "plan/plan.h"

typedef struct {
    const Commit *commit;
    const char *base; /* the commit of the step before, or NULL */
    Changes changes;  /* of their owners only the names are kept, and of their objects the places */
    UpstreamChanges upstreams;
} Step;

typedef VEC(Step) Steps;

Changes changes_detach(Arena *arena, const Changes *changes);

/* Adds to `steps`, from the one at `first` on, what `across` shows and they do not. */
void steps_mend(Arena *arena, Steps *steps, size_t first, const Changes *across);
