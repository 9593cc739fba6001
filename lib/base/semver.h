/* Semantic versions: reading and ordering them, and choosing among tags by a range. */
#pragma once

#include "base/str.h"

typedef struct {
    uint64_t parts[3];
    int given;              /* how many parts are numbers: 1.2.x and 1.2 have two */
    const char *prerelease; /* "" if none */
} Semver;

/* Takes only what semver.org does: three numbers, with no "v" and no leading zeros. */
bool semver_parse_strict(Arena *arena, const char *text, Semver *version);
/* -1, 0 or 1, for versions of three parts. */
int semver_compare(const Semver *a, const Semver *b);

/* Returns the highest of `tags` that is a version within `range`; NULL if none is, or the range is wrong. */
const char *semver_highest(Arena *arena, const char *range, const Strings *tags);

/* Reads a version as Helm does: a "v" may lead, and missing parts are 0. */
bool semver_parse(Arena *arena, const char *text, Semver *version);
/* False if the range is wrong; else `inside` says whether it holds the version. */
bool semver_within(Arena *arena, const char *range, const Semver *version, bool *inside);
