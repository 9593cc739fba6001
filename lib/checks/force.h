/* Force: an owner that deletes an object whose update the API server refuses, and creates it anew.
 *
 * It is meant for immutable fields, but Flux takes every answer "Invalid" for one of those. An update that
 * is simply wrong so deletes the object, which then cannot be created again. */
#pragma once

#include "checks/check.h"

/* Whether the object's owner forces this update once it has its new spec. */
bool new_spec_forces(const Change *change);
/* The same for either spec that can meet the update. */
bool is_forced(const Change *change);

/* Reports stateful-delete for each invalid object that force deletes, if state goes with it. */
void judge_invalid_under_force(Inspection *inspection);
