/* Asking custody-fetcher for charts. It is a program of its own, so that the process that reads pushed
 * content needs no network; it is given references, and reads the config and writes the store itself.
 *
 * Its input is a JSON array of references. Its output is a line {"index": N, "answer": ...} for each. */
#pragma once

#include "base/sandbox.h"
#include "charts/charts.h"

#define FETCHER_PROGRAM "custody-fetcher"

/* Asks for these charts of the set, the first ones first, and updates them. A failure does not replace a
 * stored chart. */
void charts_fetch(ChartSet *charts, const RemoteCharts *wanted, Millis wait);

/* Runs the fetcher from this process, which is not confined. */
SandboxResult charts_run_fetcher(Arena *arena, const ChartSet *charts, Bytes input, Millis wait);

/* Returns the entries that charts.allow lacks for the set's missing charts, sorted. */
Strings charts_prefixes_needed(Arena *arena, const ChartSet *charts);
/* Appends those as YAML for the config, after a sentence that explains them. Nothing if there are none. */
void charts_print_prefixes_needed(Buf *out, const ChartSet *charts);
