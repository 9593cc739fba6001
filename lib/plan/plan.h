/* Planning: what becomes of each object when the clusters go from one fleet to another.
 *
 * It is a pure function of its input, and knows owners only through model/reconciler.h. Some of what
 * it needs is costly to find and seldom needed, such as what a suspended owner last applied. So the
 * input starts without such facts, and planning returns the questions that it has:
 *
 *     while (!(plan = plan_make(arena, &input, &questions)))
 *         for each question: plan_answer(arena, &input, question, the answer);
 */
#pragma once

#include "model/reconciler.h"

typedef enum {
    /* The inventory that an owner of `before` renders from the files of `after`. */
    QUESTION_OLD_SPEC,
    /* An owner of either fleet, as it is while `sources` keep those definitions over the files of `after`. */
    QUESTION_OLD_SOURCES,
    /* Whether the live object has the protection of `definition`, which the owner does not write to it. */
    QUESTION_PROTECTION,
    /* The inventory that a suspended or failing owner last applied: an empty one if it never applied
     * anything, and NULL if history does not show. */
    QUESTION_LAST_APPLIED,
    /* The objects that matter among those which an owner dropped in earlier pushes, and did not prune. */
    QUESTION_LEFTOVERS,
    /* The descendants that an owner which hides its children had when it last built, parents first. */
    QUESTION_HIDDEN_CHILDREN,
    /* The owner that `definition` would be if the owner in question applied it, with what it renders
     * from the files of `after`. */
    QUESTION_TRANSIENT_OWNER,
} PlanQuestionKind;

typedef struct {
    PlanQuestionKind kind;
    const Owner *owner; /* of `before`, or from an earlier answer */
    const Object *definition;
    Objects sources;
} PlanQuestion;

typedef VEC(PlanQuestion) PlanQuestions;

/* An owner that a failing ancestor hides from a fleet, and that runs on with the spec it had. */
typedef struct {
    const Owner *owner;         /* of the last fleet that showed it */
    const Inventory *inventory; /* what it renders from the files of `before` */
} HiddenChild;

typedef enum {
    PROTECTION_UNKNOWN,
    PROTECTION_WRITTEN, /* the object was created with it, or got it from a spec that did write it */
    PROTECTION_NOT_WRITTEN,
} ProtectionHistory;

/* Only the member that the question speaks of is set. */
typedef struct {
    const Inventory *inventory;
    VEC(HiddenChild) children;
    const Owner *owner;
    ProtectionHistory protection;
} PlanAnswer;

typedef struct {
    const Fleet *before, *after;
    FileChanges files; /* between their snapshots */
    /* Never asks for the children of an owner that hides them on both sides, unless it is a root. */
    bool skip_hidden_owners;
    Map answers;
} PlanInput;

/* Returns NULL and sets `questions` if the input lacks answers. */
const Plan *plan_make(Arena *arena, const PlanInput *input, PlanQuestions *questions);
void plan_answer(Arena *arena, PlanInput *input, PlanQuestion question, PlanAnswer answer);

/* An update or a move of `plan` as it is if the object is deleted after all, with its also_deleted. */
Change plan_as_deletion(Arena *arena, const Plan *plan, const Change *change);

/* The changes of `earlier`, a plan from a commit that a cluster may still be running, that lose an
 * object which `accepted`, the plan from the live commit to the same fleet, does not. Their
 * also_deleted is narrowed to such objects. */
Changes plan_regressions(Arena *arena, const Plan *accepted, const Plan *earlier);
