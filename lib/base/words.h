/* Lists of words in one string, separated by spaces: the cheapest form for a constant table. */
#pragma once

#include "base/str.h"

bool words_contain(const char *words, const char *word);
