/* What the tests of mirrors share: a scratch directory, and a mirror's config from text. */
#pragma once

#include "config/mirrors.h"
#include "tests/support/unit.h"

/* A new directory that goes with the test's arena. It is also HOME, and git reads no other config. */
const char *enter_scratch_home(void);
/* Runs shell commands there, and returns what they print, trimmed. The test fails if they do. */
const char *shell(const char *format, ...) PRINTF_LIKE(1, 2);

/* NULL, with `err` filled, if the entry is refused. */
const MirrorConfig *mirror_from(const char *format, ...) PRINTF_LIKE(1, 2);
