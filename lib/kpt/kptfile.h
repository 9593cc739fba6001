/* Checking what tells kpt what to do: Kptfiles of both generations, and function configs. */
#pragma once

#include "kpt/package.h"

typedef struct {
    Location at;
    bool refused; /* kpt cannot work with it; otherwise it is drift */
    const char *message, *fix;
} KptProblem;

typedef VEC(KptProblem) KptProblems;

/* Checks the Kptfile in `dir`, with the function configs and dependencies that it names. */
void package_check(Arena *arena, const Snapshot *tree, const char *dir, KptProblems *problems);
/* Checks the function configs in a file. */
void function_configs_check(Arena *arena, const Snapshot *tree, const char *path, KptProblems *problems);
/* Returns the line of the first merge-conflict marker in a file, or 0. */
int conflict_line(Arena *arena, const Snapshot *tree, const char *path);

bool is_image_reference(Arena *arena, const char *text);
