/* policy.protect: the objects whose loss is an error, whatever their kind and whatever the rule's severity.
 */
#pragma once

#include "checks/checks.h"

/* Returns the pattern that protects an object of this owner, or NULL. */
const ProtectPattern *protection_of(const Config *config, const Owner *owner, Identity id);

/* Marks the findings that tell of losing a protected object, and names the pattern in each. */
void mark_protected(Arena *arena, const CheckInput *input, Findings *findings);
