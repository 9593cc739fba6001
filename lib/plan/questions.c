#include "plan/questions.h"

#include "base/buf.h"

/* By address, since a hidden or transient owner may have the key of one in the fleet. */
static const char *question_key(Arena *arena, PlanQuestion question) {
    Buf key = buf_new(arena);
    buf_printf(&key, "%d %p %p", question.kind, (const void *)question.owner,
               (const void *)question.definition);
    vec_each (source, &question.sources)
        buf_printf(&key, " %p", (const void *)source);
    return key.data;
}

void plan_answer(Arena *arena, PlanInput *input, PlanQuestion question, PlanAnswer answer) {
    map_put(arena, &input->answers, question_key(arena, question), arena_copy(arena, &answer, sizeof answer));
}

const PlanAnswer *planning_answer(const Planning *planning, PlanQuestion question) {
    return map_get(&planning->input->answers, question_key(planning->arena, question));
}

const PlanAnswer *planning_ask(Planning *planning, PlanQuestion question) {
    const PlanAnswer *answer = planning_answer(planning, question);
    if (!answer && map_add(planning->arena, &planning->asked, question_key(planning->arena, question), NULL))
        vec_push(planning->arena, &planning->questions, question);
    return answer;
}
