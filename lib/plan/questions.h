/* One try at a plan, and the questions that it runs into. Only lib/plan includes this. */
#pragma once

#include "plan/plan.h"

typedef struct {
    Arena *arena;
    const PlanInput *input;
    Plan *plan;
    PlanQuestions questions;
    PlanQuestions put_off; /* for hidden children: asked only if the push may reach them */
    Map asked;
} Planning;

/* The input's answer, or NULL. */
const PlanAnswer *planning_answer(const Planning *planning, PlanQuestion question);
/* The same, but without an answer the question is noted, and the plan that is being made is dropped. */
const PlanAnswer *planning_ask(Planning *planning, PlanQuestion question);
