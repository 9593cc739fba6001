/* kpt-unrendered: a package is not what its functions would make of it. */
#include "base/path.h"
#include "checks/check.h"
#include "kpt/drift.h"

enum { LINES_SHOWN = 24, LINE_WIDTH = 200 };

/* One unit on both sides of the push. */
typedef struct {
    Inspection *inspection;
    KptUnit unit;
    Map old_drifts, old_complaints; /* by key */
    /* The live side has no drift that a function which did not run might undo. So it undoes none. */
    bool gaps_undo_nothing;
} Trial;

static Strings abridged(Arena *arena, const Strings *lines) {
    Strings shown = {0};
    vec_each (line, lines)
        if (line_index < LINES_SHOWN)
            vec_push(arena, &shown, str_format(arena, "%.*s", LINE_WIDTH, line));
    if (lines->len > LINES_SHOWN)
        vec_push(arena, &shown, str_format(arena, "and %zu more lines", lines->len - LINES_SHOWN));
    return shown;
}

static const Node *subject_of(const Drift *drift) {
    return drift->committed ? drift->committed : drift->rendered;
}

static const char *verb_of(const Drift *drift) {
    return !drift->committed ? "add" : drift->rendered ? "change" : "remove";
}

/* The same object, wrong in the same lines. */
static const char *drift_key(Arena *arena, const Drift *drift) {
    Strings parts = {0};
    vec_push(arena, &parts, drift->path);
    vec_push(arena, &parts, identity_key(arena, identity_of(arena, subject_of(drift))));
    vec_push(arena, &parts, verb_of(drift));
    Strings lines = drift->committed && drift->rendered ? drift_lines(arena, drift) : (Strings){0};
    vec_each (line, &lines)
        if (*line == '+')
            vec_push(arena, &parts, line);
    return str_join(arena, &parts, "\n");
}

/* What a validator says tells its failures apart. What a crash prints differs every time. */
static Strings complaint_keys(Arena *arena, const FunctionFailure *failure) {
    Strings keys = {0};
    vec_push(arena, &keys, str_format(arena, "%s\n%s", failure->function, failure->reason));
    if (failure->validates)
        vec_each (line, &failure->messages)
            vec_push(arena, &keys, str_format(arena, "%s\n%s", failure->function, line));
    return keys;
}

static void recall_live_side(Trial *trial) {
    Arena *arena = trial->inspection->arena;
    const CheckInput *input = trial->inspection->input;
    UnitResult live = unit_run(arena, input->plan->before->snapshot, trial->unit, input->config->functions);
    trial->gaps_undo_nothing = live.gaps.len && live.gaps.items[0].function;
    vec_each_ref (drift, &live.drifts) {
        map_put(arena, &trial->old_drifts, drift_key(arena, drift), NULL);
        trial->gaps_undo_nothing &= !drift->unknown;
    }
    vec_each_ref (failure, &live.failures) {
        Strings keys = complaint_keys(arena, failure);
        vec_each (key, &keys)
            map_put(arena, &trial->old_complaints, key, NULL);
    }
}

static const char *doubt_about(const Trial *trial, const Drift *drift) {
    if (drift->unstable)
        return "A second run changes it again, so no commit could match. Some function is not idempotent.";
    if (drift->unknown && !trial->gaps_undo_nothing)
        return "A later function did not run here, and might undo this.";
    return is_local_config(subject_of(drift)) ? "It is local config, which reaches no cluster." : NULL;
}

static void report_drift(const Trial *trial, const Drift *drift) {
    Arena *arena = trial->inspection->arena;
    const char *key = drift_key(arena, drift), *doubt = doubt_about(trial, drift);
    if (map_has(&trial->old_drifts, key))
        return;
    const char *package = path_display(trial->unit.dir);
    Identity id = identity_of(arena, subject_of(drift));
    Strings lines = drift_lines(arena, drift);
    Finding finding = {
        .rule = RULE_KPT_UNRENDERED,
        .severity = doubt ? SEVERITY_WARNING : SEVERITY_ERROR,
        .key = key,
        .object = arena_copy(arena, &id, sizeof id),
        .at = {drift->path, drift->committed ? drift->committed->line : 0},
        .message = str_format(arena, "the functions of package %s would %s %s", package, verb_of(drift),
                              identity_format(arena, id)),
        .why =
            str_or(doubt, "Files are applied as they are committed, so what the functions do would be lost."),
        .details = abridged(arena, &lines),
        .fix = "run the functions and commit the result:",
        .group = str_format(arena, "are not as the functions of package %s leave them", package),
    };
    if (drift->unstable)
        finding.fix = "make the function idempotent, or have the admin list it under functions.skip";
    else
        vec_push(arena, &finding.fix_lines, unit_command(arena, trial->unit));
    report_finding(trial->inspection, finding);
}

static Finding finding_for_failure(const Trial *trial, const FunctionFailure *failure, const char *what) {
    Arena *arena = trial->inspection->arena;
    const char *package = path_display(trial->unit.dir);
    const char *message = failure->function
                              ? str_format(arena, "function %s of package %s %s: %s", failure->function,
                                           package, what, failure->reason)
                              : str_format(arena, "package %s %s: %s", package, what, failure->reason);
    return (Finding){.rule = RULE_KPT_UNRENDERED,
                     .severity = SEVERITY_WARNING,
                     .key = message,
                     .at = failure->at,
                     .message = message,
                     .details = abridged(arena, &failure->messages)};
}

static void report_failure(const Trial *trial, const FunctionFailure *failure) {
    Arena *arena = trial->inspection->arena;
    Finding finding = finding_for_failure(trial, failure, "fails");
    Strings keys = complaint_keys(arena, failure);
    vec_each (key, &keys)
        if (!map_has(&trial->old_complaints, key))
            finding.severity = SEVERITY_ERROR;
    if (finding.severity == SEVERITY_WARNING)
        finding.why = "It fails in the same way without this push.";
    finding.fix = "correct the package or the function, until this succeeds:";
    vec_push(arena, &finding.fix_lines, unit_command(arena, trial->unit));
    report_finding(trial->inspection, finding);
}

/* However old the gap is, silence would pass for approval. */
static void report_gap(const Trial *trial, const FunctionFailure *gap) {
    Arena *arena = trial->inspection->arena;
    Finding finding = finding_for_failure(trial, gap, "was not evaluated");
    finding.fix = "see for yourself that this changes nothing:";
    vec_push(arena, &finding.fix_lines, unit_command(arena, trial->unit));
    report_finding(trial->inspection, finding);
}

static void judge(Inspection *inspection) {
    const Snapshot *tree = inspection->fleet->snapshot;
    KptUnits units = units_touched(inspection->arena, tree, &inspection->input->plan->files);
    vec_each (unit, &units) {
        UnitResult result = unit_run(inspection->arena, tree, unit, inspection->input->config->functions);
        Trial trial = {.inspection = inspection, .unit = unit};
        if (result.drifts.len || result.failures.len)
            recall_live_side(&trial);
        vec_each_ref (drift, &result.drifts)
            report_drift(&trial, drift);
        vec_each_ref (failure, &result.failures)
            report_failure(&trial, failure);
        vec_each_ref (gap, &result.gaps)
            report_gap(&trial, gap);
    }
}

const Check kpt_unrendered_check = {.judge = judge};
