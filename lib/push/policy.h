/* From findings to a decision: severities, allowances and audit mode. */
#pragma once

#include "config/config.h"
#include "model/verdict.h"

/* Adds an allowance to the verdict's, or a note on why it is none. */
void policy_offer(Arena *arena, Verdict *verdict, const char *text, AllowanceVia via);

/* Sets the findings' severities and order, spends the allowances that `who` may use, and decides. */
void policy_decide(Arena *arena, const Config *config, const char *who, Verdict *verdict);
