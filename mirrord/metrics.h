/* What the daemon tells monitoring, from its job lists alone. docs/reference/formats.md lists it. */
#pragma once

#include "mirrord/schedule.h"

/* Writes the metrics in Prometheus's text format. */
void metrics_write(Buf *out, const Schedule *schedule);

/* Writes "ok", or a line for each thing that is broken, and returns whether all is well. A hold does not
 * count as broken. */
bool health_write(Buf *out, const Schedule *schedule);
