/* Reading a plan for the timeline: what it loses, and whether it matters to a cluster that skips it. */
#pragma once

#include "model/verdict.h"

/* What the changes delete or may delete: for each object, a phrase such as "Secret/a/b in home would be
 * deleted". The keys are digests, and are the same in a fleet's plans and in its tenants'. */
Map losses_of_changes(Arena *arena, const Changes *changes);

/* The plan's changes that lose something. With `keys`, only those that lose one of these objects, and of
 * what dies with each only these are listed. */
Changes changes_losing(Arena *arena, const Plan *plan, const Map *keys);

/* Sets the verdict's effect and losses from its plan. `has_files` is false if the roots are on another
 * ref, so that the plan does not show which files the push changes.
 *
 * A push only edits if it adds objects, edits them in place or deletes them outright, and leaves alone all
 * that decides an object's fate: its owner, its marks, the owners' definitions and whatever those refer to.
 * It also stands alone if it deletes nothing, and the owners in sight read each file that it changes. Any
 * other file may be one that an earlier spec of an owner still reads. */
void effect_find(Arena *arena, bool has_files, Verdict *verdict);
