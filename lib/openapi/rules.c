#include "openapi/rules.h"

#include "base/attempt.h"
#include "base/text.h"
#include "openapi/view.h"

enum { SELF, OLD_SELF, LONGEST_MESSAGE = 5 << 10, STEPS_PER_RULE = 32 };

static const CelProgram *compile(Arena *arena, const char *text) {
    Error ignored = error_in(arena);
    return cel_compile(arena, text, WORDS("self", "oldSelf"), CEL_ANY, NOWHERE, &ignored);
}

bool reads_old_self(Arena *arena, const char *rule) {
    const CelProgram *program = strstr(rule, "oldSelf") ? compile(arena, rule) : NULL;
    return program && cel_uses(program, OLD_SELF);
}

/* Compiles each text once. NULL if it does not compile. */
static const CelProgram *program_of(Scratch *scratch, const char *text) {
    attempt_steps(STEPS_PER_RULE + strlen(text) / 8);
    const CelProgram *program = map_get(&scratch->programs, text);
    if (!program && !map_has(&scratch->programs, text)) {
        program = compile(scratch->arena, text);
        map_put(scratch->arena, &scratch->programs, str_copy(scratch->arena, text), program);
    }
    return program;
}

/* One rule at one place. */
typedef struct {
    SchemaWalk *walk;
    const SchemaPlace *place;
    const Constraint *rule;
    const Node *old;
} RuleCase;

enum {
    ASSUME_NOTHING = 0,
    ASSUME_ANY_OLD_VALUE = 1 << 0,
    ASSUME_ADDITIONS = 1 << 1, /* others may set any field that is absent */
};

/* Gives a bool, a string, an error or unknown, whose text lives in the walk's arena. */
static CelValue evaluate(const RuleCase *subject, const char *text, bool optional_old, unsigned assumptions) {
    const SchemaWalk *walk = subject->walk;
    const CelProgram *program = program_of(walk->scratch, text);
    if (!program)
        return cel_unknown();
    Arena *arena = arena_new(walk->arena, "CEL rule");
    SchemaView view = schema_view(walk, subject->place, assumptions & ASSUME_ADDITIONS);
    CelValue old = subject->old ? schema_view_value(arena, &view, subject->old) : cel_unknown();
    CelValue bindings[] = {[SELF] = schema_view_value(arena, &view, subject->place->node), [OLD_SELF] = old};
    if (assumptions & ASSUME_ANY_OLD_VALUE)
        bindings[OLD_SELF] = cel_unknown();
    else if (optional_old && (subject->old || !(assumptions & ASSUME_ADDITIONS)))
        bindings[OLD_SELF] = cel_optional(subject->old ? &old : NULL);
    CelValue result = cel_eval(arena, program, bindings);
    if (result.kind == CEL_STRING || (result.kind == CEL_ERROR && !result.over_limit))
        result.text.data = str_copy_n(walk->arena, result.text.data, result.text.len);
    else if (result.kind != CEL_BOOL)
        result = cel_unknown();
    arena_free(arena);
    return result;
}

static CelValue outcome_of(const RuleCase *subject, unsigned assumptions) {
    return evaluate(subject, schema_text(subject->walk->tables, subject->rule->text),
                    subject->rule->kind == CONSTRAINT_OPTIONAL_TRANSITION, assumptions);
}

static bool is_broken(CelValue outcome) {
    return cel_is(outcome, false) || outcome.kind == CEL_ERROR;
}

/* A rule's messageExpression or fieldPath; "" if it has none. */
static const char *detail_of(const RuleCase *subject, const char *name) {
    const SchemaTables *tables = subject->walk->tables;
    const Member *detail = schema_member(tables, subject->rule->members, name);
    return detail ? schema_text(tables, detail->schema) : "";
}

/* What messageExpression gives, or "" where the API server would not use it or it may not be shown. */
static const char *computed_message(const RuleCase *subject) {
    CelValue message = evaluate(subject, detail_of(subject, "messageExpression"), false, ASSUME_NOTHING);
    if (message.kind != CEL_STRING || message.secret)
        return "";
    const char *text = str_trim(subject->walk->arena, message.text.data);
    return strlen(text) > LONGEST_MESSAGE || strchr(text, '\n') ? "" : text;
}

/* Follows a fieldPath such as .a['b.c'] as far as it is well formed. */
static const SchemaPlace *blamed_place(const SchemaWalk *walk, const SchemaPlace *place, const char *path) {
    enum { MOST_STEPS = 32 };
    for (int steps = 0; steps < MOST_STEPS && (*path == '.' || str_starts(path, "['")); steps++) {
        bool quoted = *path == '[';
        const char *start = path + 1 + quoted,
                   *end = quoted ? strstr(start, "']") : start + strcspn(start, ".[");
        if (!end)
            break;
        SchemaPlace field = place_of_key(walk, place, str_copy_n(walk->arena, start, end - start));
        place = arena_copy(walk->arena, &field, sizeof field);
        path = quoted ? end + 2 : end;
    }
    return place;
}

/* The problem's key leaves out what was computed, so that an old fault stays old when a value changes. */
static void report(const RuleCase *subject, CelValue outcome, Cause cause, const char *doubt) {
    SchemaWalk *walk = subject->walk;
    Arena *arena = walk->arena;
    const char *rule = text_unfolded(arena, schema_text(walk->tables, subject->rule->text));
    const char *message = str_or(str_trim(arena, schema_text(walk->tables, subject->rule->operand)), rule);
    const SchemaPlace *place = blamed_place(walk, subject->place, detail_of(subject, "fieldPath"));
    SchemaProblem *problem =
        complain_as(walk, cause, place, str_format(arena, "make this true of it: %s", rule),
                    "breaks a rule of its kind: %s", message);
    if (!problem)
        return;
    if (place != subject->place)
        problem->fix = str_format(arena, "make this true of %s: %s",
                                  str_or(place_path(arena, subject->place), "the object"), rule);
    problem->doubt = doubt;
    const char *computed = outcome.kind == CEL_ERROR ? "" : computed_message(subject);
    if (outcome.kind == CEL_ERROR)
        problem->message =
            str_format(arena, "%s (the rule fails with %s)", problem->message, outcome.text.data);
    else if (*computed)
        problem->message =
            str_format(arena, "%s breaks a rule of its kind: %s", str_or(problem->path, "it"), computed);
}

/* Whether the rule is broken; if so, it has complained. */
static bool judge(const RuleCase *subject, unsigned assumptions, Cause cause, const char *doubt) {
    SchemaWalk *walk = subject->walk;
    CelValue outcome = outcome_of(subject, assumptions);
    bool undecided = outcome.kind != CEL_BOOL && outcome.kind != CEL_ERROR;
    walk->undecided += undecided;
    if (!(assumptions & ASSUME_ANY_OLD_VALUE)) {
        walk->scratch->rules_run++;
        walk->scratch->rules_undecided += undecided;
    }
    if (!is_broken(outcome))
        return false;
    if (!doubt && walk->additions_doubt && !is_broken(outcome_of(subject, assumptions | ASSUME_ADDITIONS)))
        doubt = walk->additions_doubt;
    report(subject, outcome, cause, doubt);
    return true;
}

void check_rule(SchemaWalk *walk, const SchemaPlace *place, const Constraint *rule) {
    RuleCase subject = {walk, place, rule, NULL};
    bool optional = rule->kind == CONSTRAINT_OPTIONAL_TRANSITION;
    if (!judge(&subject, optional ? ASSUME_ANY_OLD_VALUE : ASSUME_NOTHING, CAUSE_VALUE, NULL) && optional &&
        walk->creates)
        judge(&subject, ASSUME_NOTHING, CAUSE_VALUE,
              "An object that exists may take it, but a new one would be refused.");
}

void check_transition_rule(SchemaWalk *walk, const SchemaPlace *place, const Node *old,
                           const Constraint *rule) {
    RuleCase subject = {walk, place, rule, old};
    bool optional = rule->kind == CONSTRAINT_OPTIONAL_TRANSITION;
    if (optional ? !is_broken(outcome_of(&subject, ASSUME_ANY_OLD_VALUE)) : old != NULL)
        judge(&subject, ASSUME_NOTHING, CAUSE_IMMUTABLE, NULL);
}
