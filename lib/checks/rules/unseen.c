/* unseen: the push changes an owner whose objects custody cannot see in whole. That is always reported,
 * and is a finding only where the policy gives the rule a severity. */
#include "checks/unseen.h"
#include "checks/check.h"
#include "config/policy.h"

static void judge(Inspection *inspection) {
    Arena *arena = inspection->arena;
    inspection->result->unseen = unseen_in_plan(arena, inspection->input->plan);
    const CheckInput *input = inspection->input;
    vec_each (unseen, &inspection->result->unseen) {
        Finding finding = {
            .rule = RULE_UNSEEN,
            .cluster = unseen.cluster,
            .owner = unseen.owner,
            .object = &unseen.definition->id,
            .at = unseen.definition->at,
            .message =
                str_format(arena, "what this push does to the objects of %s is not checked", unseen.owner),
            .why = str_format(arena, "custody cannot see them all: %s.", unseen.reason),
            .fix = str_or(unseen.remedy, "review the change by hand"),
            .group = "change in ways that are not checked"};
        Policies policies = policies_of_finding(arena, input->config, input->plan, NULL, &finding);
        finding.severity = policies_rule_on(&policies, &finding).severity;
        report_finding(inspection, finding);
    }
}

const Check unseen_check = {.judge = judge};
