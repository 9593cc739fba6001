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

/* Where the notes on one subject go. */
typedef struct {
    Arena *arena;
    Diagnoses *diagnoses;
    const char *subject;
} Examination;

void exam_note(const Examination *exam, Health health, const char *fix, const char *format, ...)
    PRINTF_LIKE(4, 5);
