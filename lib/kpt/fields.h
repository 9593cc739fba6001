/* The fields that a Kptfile may have. Private to lib/kpt. */
#pragma once

#include "kpt/kptfile.h"

/* Reports unknown and missing fields, wrong types, and values that are not among the choices. */
void kptfile_check_fields(Arena *arena, const Node *kptfile, KptProblems *problems);

/* Adds a problem for which kpt refuses the package. */
void kpt_add_refusal(Arena *arena, KptProblems *problems, Location at, const char *format, ...)
    PRINTF_LIKE(4, 5);
