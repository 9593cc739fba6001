/* From findings to a decision: severities, allowances and audit mode. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "model/verdict.h"

/* Reads an allowance, or adds a note to the verdict on why it is none. */
bool policy_read(Arena *arena, Verdict *verdict, const char *text, AllowanceVia via, Allowance *allowance);

/* Adds the grants that `pusher` may use, and turns the earlier names of clusters into those in use. */
bool policy_offer_grants(Arena *arena, Ledger *ledger, const char *pusher, Verdict *verdict, Error *err);

/* Lets the errors pass that an allowance matches, unless it would have to name their cluster. Returns how
 * many it was the first to match. */
size_t policy_spend(Arena *arena, const Allowance *allowance, Findings *findings);

/* Whether the policy of any cluster requires a reason. Only a render shows which one an error is under. */
bool policy_may_require_reason(Arena *arena, const Config *config);

/* Sets the findings' severities and order, spends the allowances that their givers may use, and decides.
 * An allowance with no giver is from `who`. */
void policy_decide(Arena *arena, const Config *config, const char *who, Verdict *verdict);
