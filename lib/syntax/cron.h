/* The schedules that a CronJob accepts. */
#pragma once

#include <stdbool.h>

bool cron_valid(const char *schedule);
