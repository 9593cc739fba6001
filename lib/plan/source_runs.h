/* What an owner makes of the new files while a source still has its old spec.
 *
 * A source is an object in the cluster too. It fetches a commit with the spec that it has, and gets a
 * new spec only when some owner has applied that commit. Either spec of an owner can run in between.
 *
 * For example, a source ignores b/. A push moves a claim from a/ to b/, and stops ignoring b/. The first
 * artifact of that commit has the claim in neither place, and the owner prunes it. */
#pragma once

#include "plan/planner.h"

/* The runs that build, and yield something else than that spec does with the new sources. There are
 * none, and nothing is asked, unless the push changes one of the owner's sources. */
SourceRuns *transition_source_runs(Planner *planner, OwnerTransition *transition);
