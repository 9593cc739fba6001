#include "admission/policy.h"

#include "base/text.h"
#include "openapi/validate.h"

enum { LONGEST_MESSAGE = 5 << 10 };

typedef struct {
    const Node *entry;
    const CelProgram *program; /* NULL if git does not show all of its text */
} PolicyExpression;

typedef VEC(PolicyExpression) PolicyExpressions;

struct CompiledPolicy {
    const char *name;
    PolicyExpressions variables, conditions, validations, messages;
    bool ignores_errors;
    bool secret; /* its texts may hold a Secret's value */
    bool broken;
    bool reads[FIXED_VARIABLES];
};

typedef struct {
    Arena *arena;
    CompiledPolicy *policy;
    ObjectView view;
    Strings names; /* NULL-terminated */
    Error *err;
} PolicyCompiler;

static PolicyExpression compile(PolicyCompiler *compiler, const Node *entry, const char *key,
                                CelKind result) {
    CompiledPolicy *policy = compiler->policy;
    const Node *source = node_get(entry, key);
    if (!node_text(source) || cel_node(&compiler->view.cel, source).kind == CEL_UNKNOWN || policy->broken)
        return (PolicyExpression){entry, NULL};
    const CelProgram *program = cel_compile(compiler->arena, source->text, compiler->names.items, result,
                                            node_location(source), compiler->err);
    policy->broken = !program;
    if (!program && policy->secret)
        error_set(compiler->err, ERROR_INVALID, node_location(source), "its text may hold a Secret's value");
    for (size_t i = 0; program && i < FIXED_VARIABLES; i++)
        policy->reads[i] |= cel_uses(program, i);
    return (PolicyExpression){entry, program};
}

const CompiledPolicy *policy_compile(Arena *arena, const Object *object, unsigned flags, Error *err) {
    const Node *spec = node_get(object_manifest(object), "spec");
    CompiledPolicy *policy = NEW(arena, CompiledPolicy);
    policy->name = object->id.name;
    policy->ignores_errors = !str_eq(str_or(node_str(spec, "failurePolicy"), "Fail"), "Fail");
    policy->secret = flags & VALIDATE_DISCREET;
    PolicyCompiler compiler = {arena, policy, object_view(flags, object->id), {0}, err};
    const char *const *fixed =
        WORDS("object", "oldObject", "request", "params", "namespaceObject", "authorizer");
    for (size_t i = 0; i <= FIXED_VARIABLES; i++)
        vec_push(arena, &compiler.names, fixed[i]);
    vec_each (entry, node_items(node_get(spec, "variables"))) {
        vec_push(arena, &policy->variables, compile(&compiler, entry, "expression", CEL_ANY));
        compiler.names.items[compiler.names.len - 1] =
            str_concat(arena, WORDS("variables.", node_str(entry, "name")));
        vec_push(arena, &compiler.names, NULL);
    }
    vec_each (entry, node_items(node_get(spec, "matchConditions")))
        vec_push(arena, &policy->conditions, compile(&compiler, entry, "expression", CEL_BOOL));
    vec_each (entry, node_items(node_get(spec, "validations"))) {
        vec_push(arena, &policy->validations, compile(&compiler, entry, "expression", CEL_BOOL));
        vec_push(arena, &policy->messages, compile(&compiler, entry, "messageExpression", CEL_STRING));
    }
    return policy;
}

bool admission_policy_compiles(Arena *arena, const Object *policy, unsigned flags, Error *err) {
    return !policy_compile(arena, policy, flags, err)->broken;
}

bool policy_reads(const CompiledPolicy *policy, size_t variable) {
    return policy->reads[variable];
}

/* One policy on one request, with one parameter. */
typedef struct {
    Arena *arena, *scratch;
    const CompiledPolicy *policy;
    const PolicyInput *input;
    CelValue *bindings;
    Review *review;
} PolicyRun;

/* custody's limits are not the API server's. */
static CelValue evaluate(const PolicyRun *run, const PolicyExpression *expression) {
    object_view_take_place(run->input->view, NOWHERE);
    CelValue value =
        expression->program ? cel_eval(run->scratch, expression->program, run->bindings) : cel_unknown();
    return value.kind == CEL_ERROR && value.over_limit ? cel_unknown() : value;
}

/* The API server's choice, but for what may not be shown. */
static const char *message_of(const PolicyRun *run, size_t index) {
    const Node *entry = run->policy->validations.items[index].entry;
    CelValue computed = evaluate(run, &run->policy->messages.items[index]);
    const char *text =
        computed.kind == CEL_STRING && !computed.secret ? str_trim(run->arena, computed.text.data) : "";
    if (!*text || strlen(text) > LONGEST_MESSAGE || strchr(text, '\n'))
        text = str_trim(run->arena, node_str(entry, "message"));
    return *text ? text
                 : str_format(run->arena, "failed expression: %s",
                              str_trim(run->arena, node_str(entry, "expression")));
}

/* `index` is that of a validation, if `result` is false. */
static void deny(const PolicyRun *run, const PolicyExpression *expression, CelValue result, size_t index) {
    Arena *arena = run->arena;
    const Node *source = node_get(expression->entry, "expression");
    Denial denial = {.policy = run->policy->name,
                     .key = str_concat(arena, WORDS(run->policy->name, " ",
                                                    digest_hex(arena, digest_of(bytes_of(source->text))))),
                     .only_warns = run->input->only_warns,
                     .at = object_view_take_place(run->input->view, run->input->at),
                     .expression_at = node_location(source)};
    if (run->policy->secret)
        denial.message = "its message is hidden, as it may hold a Secret's value";
    else if (result.kind == CEL_ERROR)
        denial.message = str_format(arena, "its expression fails with %s, and its failurePolicy is Fail",
                                    result.text.data);
    else
        denial.message = text_unfolded(arena, message_of(run, index));
    vec_push(arena, &run->review->denials, denial);
}

/* True if the validations are to run. A false condition outweighs an error in another. */
static CelValue meet_conditions(const PolicyRun *run) {
    const PolicyExpression *failed = NULL;
    CelValue error = {0}, met = cel_bool(true);
    vec_each_ref (condition, &run->policy->conditions) {
        CelValue result = evaluate(run, condition);
        if (cel_is(result, false))
            return result;
        if (result.kind == CEL_UNKNOWN)
            met = result;
        if (result.kind == CEL_ERROR && !failed) {
            failed = condition;
            error = result;
        }
    }
    if (failed && !run->policy->ignores_errors && met.kind != CEL_UNKNOWN)
        deny(run, failed, error, 0);
    return failed && (run->policy->ignores_errors || met.kind != CEL_UNKNOWN) ? cel_bool(false) : met;
}

/* Under conditions that may not hold, a policy is still decided if all its validations pass. */
static bool validate(const PolicyRun *run) {
    CelValue met = meet_conditions(run);
    bool decided = true;
    for (size_t i = 0; !cel_is(met, false) && i < run->policy->validations.len; i++) {
        const PolicyExpression *validation = &run->policy->validations.items[i];
        CelValue result = evaluate(run, validation);
        if (cel_is(result, true) || (result.kind == CEL_ERROR && run->policy->ignores_errors))
            continue;
        if (result.kind == CEL_UNKNOWN || met.kind == CEL_UNKNOWN)
            decided = false;
        else
            deny(run, validation, result, i);
    }
    return decided;
}

bool policy_run(Arena *arena, const CompiledPolicy *policy, const PolicyInput *input, Review *review) {
    if (policy->broken)
        return false;
    Arena *scratch = arena_new(arena, "admission policy");
    CelValue *bindings = NEW_ARRAY(scratch, CelValue, FIXED_VARIABLES + policy->variables.len);
    memcpy(bindings, input->variables, sizeof input->variables);
    vec_each (variable, &policy->variables)
        bindings[FIXED_VARIABLES + variable_index] =
            variable.program ? cel_lazy(variable.program) : cel_unknown();
    bool decided = validate(&(PolicyRun){arena, scratch, policy, input, bindings, review});
    arena_free(scratch);
    return decided;
}
