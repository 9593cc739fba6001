/* Fields that a schema lacks. A mistake is told from a field of a newer release by being near a
 * known name, or known one or two levels away. */
#pragma once

#include "openapi/walk.h"

void complain_of_unknown_field(SchemaWalk *walk, const SchemaPlace *field);

/* How far `typo` is from `word` if it could be a slip of the hand for it, else -1. */
int typo_distance(const char *typo, const char *word);
/* The name that `typo` is such a slip for, or NULL. */
const char *nearest_member(const SchemaWalk *walk, Span members, const char *typo);
