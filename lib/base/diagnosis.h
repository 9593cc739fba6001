/* What `custody doctor` found: one line for each thing examined. */
#pragma once

#include "base/str.h"

typedef enum { HEALTH_OK, HEALTH_WARNING, HEALTH_BROKEN } Health;

typedef struct {
    Health health;
    const char *subject; /* "hooks", "mirror github" */
    const char *message;
    const char *fix; /* NULL when there is nothing to do */
} Diagnosis;

typedef VEC(Diagnosis) Diagnoses;
