/* What the parts of the interpreter share: run.c runs statements, evaluate.c pipelines, and pass_over.c
 * stands in for the branch that is not taken. Private to lib/template. */
#pragma once

#include "template/syntax.h"

enum { RUN_STEPS_PER_REPORT = 256, RUN_BYTES_PER_STEP = 16 };

void run_report_steps(TemplateRun *run);

static inline void run_count_steps(TemplateRun *run, size_t steps) {
    if ((run->steps += steps) >= RUN_STEPS_PER_REPORT)
        run_report_steps(run);
}

/* Returns false if `work` failed; the run is then as it was, but for its output and its maps. */
bool run_survives(TemplateRun *run, void (*work)(TemplateRun *, void *), void *context);

TemplateValue run_pipeline(TemplateRun *run, const TemplatePipeline *pipeline, TemplateValue dot);
/* Declares or assigns the pipeline's variable at `index`. */
void run_set_variable(TemplateRun *run, const TemplatePipeline *pipeline, size_t index, TemplateValue value);
const TemplateDefinition *run_find_definition(const TemplateRun *run, const char *name);
/* NULL if the running template has none of that name. */
TemplateValue *run_find_variable(TemplateRun *run, TemplateDictKey name);

/* Marks what `statements` might have done, had an unknown condition gone the other way: the place
 * in the output, the variables that they assign and the maps that they change. */
void run_pass_over(TemplateRun *run, const TemplateStatement *statements, TemplateValue dot);
