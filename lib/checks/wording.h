/* The words that several rules share for a change: why it is lost, what goes with it, and how to
 * keep it. */
#pragma once

#include "checks/harm.h"

/* A finding that names the change's object, cluster, owner and place. */
Finding finding_for_change(Rule rule, Severity severity, const Change *change);
/* The same for an object as one side has it. */
Finding finding_for_object(Rule rule, Severity severity, const Owner *owner, const Object *object);

/* "would" for a certain loss, and "may" for a race. */
const char *would_or_may(const Change *change);
/* A sentence, less its full stop, on why a removal or a lost object has its outcome. */
const char *explain_reason(Arena *arena, const Change *change);
/* Sentences on how its owner comes to delete the object, and on what follows from that. */
const char *explain_loss(Arena *arena, const Change *change);
/* Lines for Finding.details: the stateful also_deleted first. */
Strings list_also_deleted(Arena *arena, const Change *change, const Harm *harm);
/* Sets the fix that keeps the object alive. `step` is as for Reconciler.protect. */
void suggest_protection(Arena *arena, Finding *finding, const Plan *plan, const Change *change,
                        const char *step);
/* Adds up to a few `lines` to the result's notes, and says how many more there are. */
void add_notes(Inspection *inspection, const Strings *lines);
/* "a", or "a and 3 more". There is at least one name. */
const char *first_and_more(Arena *arena, const Strings *names);
