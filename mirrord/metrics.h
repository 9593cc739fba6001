/* What the daemon tells monitoring, from its job lists alone. docs/reference/formats.md lists it. */
#pragma once

#include "mirrord/schedule.h"

/* In Prometheus's text format. */
void metrics_write(Buf *out, const Schedule *schedule);

/* "ok", or a line for each thing that is broken. A hold is not one. */
bool health_write(Buf *out, const Schedule *schedule);
