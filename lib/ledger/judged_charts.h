/* The remote charts with which each push was judged. */
#pragma once

#include "ledger/ledger.h"
#include "model/verdict.h"

void ledger_record_charts(Ledger *ledger, int64_t push, const JudgedCharts *charts);

/* Sets the version and digest with which a deploy ref last took a push that needed this reference. Returns
 * false, and changes nothing, if there was none. */
bool ledger_last_judged_chart(Arena *arena, Ledger *ledger, const char *reference, JudgedChart *chart);
