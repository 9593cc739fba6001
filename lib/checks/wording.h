/* The words that several rules share for a change: why it is lost, what goes with it, and how to
 * keep it. */
#pragma once

#include "checks/harm.h"

#define PIN_ANNOTATION "kustomize.toolkit.fluxcd.io/prune: disabled"

/* A finding that names the change's object, cluster, owner and place. */
Finding finding_for_change(Rule rule, Severity severity, const Change *change);
/* The same for an object as one side has it. */
Finding finding_for_object(Rule rule, Severity severity, const Owner *owner, const Object *object);

/* "would" for a certain loss, and "may" for a race. */
const char *would_or_may(const Change *change);
/* Sentences on how Flux comes to delete the object, and on what follows from that. */
const char *explain_loss(Arena *arena, const Change *change);
/* Lines for Finding.details: the stateful casualties first. */
Strings list_also_deleted(Arena *arena, const Change *change, const Harm *harm);
/* Sets the fix that keeps the object alive. `step` is "move", "removal" or "change". */
void suggest_protection(Inspection *inspection, Finding *finding, const Change *change, const char *step);
/* Adds up to a few `lines` to the result's notes, and says how many more there are. */
void add_notes(Inspection *inspection, const Strings *lines);
