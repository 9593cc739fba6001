/* Walking a branch's past, in bounded memory and past commits that cannot be read. */
#pragma once

#include "import/import.h"
#include "ledger/pushes.h"

/* Returns the enforcement of a deploy branch under the workspace's policy. */
Enforcement past_enforcement(const Workspace *workspace);
/* Returns when a commit counts as pushed: never in the future, whatever its author's clock said. */
Millis past_time(const Commit *commit);

/* `commits` are a branch's first parents, oldest first. Records the changes of all but the first
 * `done`, and counts them in `summary`. */
bool past_record(Workspace *workspace, const char *ref, const Strings *commits, size_t done, FILE *progress,
                 ImportSummary *summary, Error *err);

/* Tries the rules on the newest of `commits`, and adds the refusals to `summary`. */
bool past_try_rules(Workspace *workspace, const Strings *commits, FILE *progress, ImportSummary *summary,
                    Error *err);
