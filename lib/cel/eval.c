/* Walks a compiled expression. An error is a value, since && and || may yet discard it. Where an
 * operator needs all its operands, an error wins over an unknown: no value could undo it. */
#include <math.h>

#include "base/attempt.h"
#include "cel/program.h"

/* In those of limits.steps. */
enum { STEPS_PER_EVALUATION = 16, STEPS_PER_COST = 2 };

/* The macros' variables, innermost first. */
typedef struct CelLocal CelLocal;
struct CelLocal {
    const CelLocal *outer;
    CelValue value;
};

static CelValue evaluate(CelRun *run, const CelExpr *expr, const CelLocal *locals);

static CelValue operand(CelRun *run, const CelExpr *expr, size_t index, const CelLocal *locals) {
    return evaluate(run, expr->operands.items[index], locals);
}

/* What to return for a value that is not of the kind wanted: itself, if it is unknown or an error. */
static CelValue not_a(CelRun *run, CelValue value, const char *wanted) {
    if (value.kind == CEL_UNKNOWN)
        return cel_unknown();
    return cel_is_known(value) ? cel_error(run, "expected %s, not %s", wanted, cel_type_name(value.kind))
                               : value;
}

static CelValue result_of(CelRun *run, const CelProgram *program) {
    CelValue value = evaluate(run, program->root, NULL);
    if (program->result != CEL_ANY && value.kind != program->result)
        value = not_a(run, value, cel_type_name(program->result));
    value.secret = run->secret;
    return value;
}

/* A lazy binding keeps the mark of what it read itself, for the evaluations that follow. */
static CelValue variable(CelRun *run, CelValue *binding) {
    if (binding->kind == CEL_LAZY) {
        bool secret = run->secret;
        run->secret = false;
        *binding = result_of(run, binding->program);
        run->secret = secret;
    }
    return cel_read(run, *binding);
}

/* Fields and entries. */

static CelValue list_entry(CelRun *run, CelValue list, CelValue index) {
    if (index.kind == CEL_DOUBLE && index.number == floor(index.number) && fabs(index.number) < 0x1p63)
        index = cel_int((int64_t)index.number);
    if (index.kind != CEL_INT && index.kind != CEL_UINT)
        return not_a(run, index, "an int as a list's index");
    return index.natural < cel_length(list) ? cel_item(run, list, index.natural) : cel_absent();
}

/* CEL_ABSENT if there is none. As in Kubernetes, null and other scalars have no entries, which lets
 * has(oldObject.spec) be false when there is no old object. */
static CelValue entry_of(CelRun *run, CelValue target, CelValue key) {
    if (target.kind == CEL_ERROR || key.kind == CEL_ERROR)
        return target.kind == CEL_ERROR ? target : key;
    if (target.kind == CEL_OPTIONAL)
        target = target.inner ? cel_read(run, *target.inner) : cel_null();
    if (target.kind == CEL_UNKNOWN || key.kind == CEL_UNKNOWN)
        return cel_unknown();
    if (target.kind == CEL_LIST)
        return list_entry(run, target, key);
    return target.kind == CEL_MAP ? cel_lookup(run, target, key) : cel_absent();
}

static CelValue access(CelRun *run, const CelExpr *expr, const CelLocal *locals) {
    CelValue target = operand(run, expr, 0, locals);
    CelValue key = expr->kind == EXPR_INDEX ? operand(run, expr, 1, locals) : expr->constant;
    CelValue entry = entry_of(run, target, key);
    if (entry.kind == CEL_ERROR || (entry.kind == CEL_UNKNOWN && !entry.present))
        return entry;
    if (expr->kind == EXPR_HAS)
        return cel_found(entry);
    if (expr->optional || target.kind == CEL_OPTIONAL)
        return entry.kind == CEL_ABSENT ? cel_optional(NULL) : cel_some(run, entry);
    if (entry.kind != CEL_ABSENT)
        return entry;
    /* A field's name stands in the expression, so it gives no Secret away. */
    const char *name = expr->kind == EXPR_SELECT ? key.text.data : cel_shown(run, key);
    cel_charge_bytes(run, strlen(name));
    return cel_error(run, "%s: %s", target.kind == CEL_LIST ? "index out of range" : "no such key", name);
}

/* Operators and literals. */

static bool fits(const CelOverload *overload, const CelCall *call) {
    for (size_t i = 0; i < call->count; i++)
        if (!(overload->parameters[i] & 1U << call->args[i].kind))
            return false;
    return true;
}

static CelValue call_function(CelRun *run, const CelExpr *expr, const CelLocal *locals) {
    CelCall call = {.run = run, .count = expr->operands.len, .regex = expr->regex};
    bool unknown = false;
    for (size_t i = 0; i < call.count; i++) {
        call.args[i] = operand(run, expr, i, locals);
        if (call.args[i].kind == CEL_ERROR)
            return call.args[i];
        unknown |= call.args[i].kind == CEL_UNKNOWN;
    }
    if (unknown)
        return cel_unknown();
    vec_each (overload, &expr->overloads) {
        call.variant = overload->variant;
        if (fits(overload, &call))
            return overload->call(&call);
    }
    const char *types[CEL_MOST_ARGUMENTS] = {0};
    for (size_t i = 0; i < call.count; i++)
        types[i] = cel_type_name(call.args[i].kind);
    return cel_error(run, "%s", cel_mismatch(run->arena, expr->overloads.items[0], types, call.count));
}

static CelValue logical(CelRun *run, const CelExpr *expr, const CelLocal *locals) {
    bool decisive = expr->kind == EXPR_OR;
    CelValue result = cel_bool(!decisive);
    for (size_t i = 0; i < expr->operands.len && !cel_is(result, decisive); i++)
        result = cel_either(run, result, operand(run, expr, i, locals), decisive);
    return result;
}

static CelValue conditional(CelRun *run, const CelExpr *expr, const CelLocal *locals) {
    CelValue condition = operand(run, expr, 0, locals);
    if (condition.kind != CEL_BOOL)
        return not_a(run, condition, "a bool as a condition");
    return operand(run, expr, condition.truth ? 1 : 2, locals);
}

/* Evaluates an entry of a literal, which is CEL_ABSENT for an empty optional after a question mark.
 * False, with the literal's own result in `value`, if that cannot be made. */
static bool literal_entry(CelRun *run, const CelExpr *expr, const CelLocal *locals, CelValue *value) {
    *value = evaluate(run, expr, locals);
    if (!expr->optional_entry)
        return value->kind != CEL_ERROR;
    bool optional = value->kind == CEL_OPTIONAL;
    *value = !optional ? not_a(run, *value, "an optional") : value->inner ? *value->inner : cel_absent();
    return optional;
}

static CelValue list_literal(CelRun *run, const CelExpr *expr, const CelLocal *locals) {
    CelValues items = {0};
    vec_each (item, &expr->operands) {
        CelValue value;
        if (!literal_entry(run, item, locals, &value))
            return value;
        if (value.kind != CEL_ABSENT)
            cel_push(run, &items, value);
    }
    return cel_list(items.items, items.len);
}

/* Returns the map so far, or why it cannot be made. */
static CelValue add_pair(CelRun *run, CelValues *pairs, CelValue key, CelValue value) {
    if (!((IS_BOOL | IS_INT | IS_UINT | IS_STRING) & 1U << key.kind))
        return not_a(run, key, "a string, an integer or a bool as a key");
    if (cel_lookup(run, cel_map(pairs->items, pairs->len / 2), key).kind != CEL_ABSENT)
        return cel_error(run, "the key %s is repeated", cel_shown(run, key));
    if (value.kind != CEL_ABSENT) {
        cel_push(run, pairs, key);
        cel_push(run, pairs, value);
    }
    return cel_map(pairs->items, pairs->len / 2);
}

static CelValue map_literal(CelRun *run, const CelExpr *expr, const CelLocal *locals) {
    CelValues pairs = {0};
    CelValue map = cel_map(NULL, 0);
    for (size_t i = 0; i < expr->operands.len && cel_is_known(map); i += 2) {
        CelValue key = operand(run, expr, i, locals), value;
        if (!literal_entry(run, expr->operands.items[i + 1], locals, &value))
            return value;
        map = add_pair(run, &pairs, key, value);
    }
    return map;
}

/* or, orValue, optMap and optFlatMap, which evaluate their argument only if they need it. */
static CelValue with_optional(CelRun *run, const CelExpr *expr, const CelLocal *locals) {
    CelValue target = operand(run, expr, 0, locals);
    if (target.kind != CEL_OPTIONAL)
        return not_a(run, target, "an optional");
    if (expr->kind == EXPR_OR_VALUE)
        return target.inner ? cel_read(run, *target.inner) : operand(run, expr, 1, locals);
    if (expr->kind == EXPR_OR_ELSE)
        return target.inner ? target : operand(run, expr, 1, locals);
    if (!target.inner)
        return target;
    CelValue value = operand(run, expr, 1, &(CelLocal){locals, cel_read(run, *target.inner)});
    if (expr->kind == EXPR_OPT_MAP)
        return value.kind == CEL_ERROR ? value : cel_some(run, value);
    return value.kind == CEL_OPTIONAL ? value : not_a(run, value, "an optional");
}

/* Comprehensions. */

typedef struct {
    CelRun *run;
    const CelExpr *macro;
    CelValue range;
    CelValues keys; /* of a map */
    bool exact;     /* false if a list may have more entries, or a map other keys than these */
    size_t count;
    CelLocal first, second;
} CelLoop;

/* Binds the variables to one entry. False for a key that the map may not have. */
static bool visit(CelLoop *loop, size_t index) {
    bool list = loop->range.kind == CEL_LIST, two = loop->macro->two_variables;
    CelValue key = list ? cel_int((int64_t)index) : loop->keys.items[index], value = key;
    if (list)
        value = cel_item(loop->run, loop->range, index);
    else if (two || !loop->exact)
        value = cel_lookup(loop->run, loop->range, key);
    loop->first.value = list && !two ? value : key;
    loop->second = (CelLocal){&loop->first, value};
    return list || cel_is(cel_found(value), true);
}

static CelValue loop_operand(const CelLoop *loop, size_t index) {
    return operand(loop->run, loop->macro, index, loop->macro->two_variables ? &loop->second : &loop->first);
}

static CelValue quantify(CelLoop *loop, bool decisive) {
    CelValue result = loop->exact ? cel_bool(!decisive) : cel_unknown();
    for (size_t i = 0; i < loop->count && !cel_is(result, decisive); i++)
        if (visit(loop, i))
            result = cel_either(loop->run, result, loop_operand(loop, 1), decisive);
    return result;
}

static CelValue exists_one(CelLoop *loop) {
    size_t held = 0;
    bool unknown = !loop->exact;
    for (size_t i = 0; i < loop->count; i++) {
        CelValue value = visit(loop, i) ? loop_operand(loop, 1) : cel_unknown();
        if (value.kind != CEL_BOOL && value.kind != CEL_UNKNOWN)
            return not_a(loop->run, value, "a bool as a condition");
        held += cel_is(value, true);
        unknown |= value.kind == CEL_UNKNOWN;
    }
    return unknown && held < 2 ? cel_unknown() : cel_bool(held == 1);
}

/* Adds the entries of `map` to `pairs`, and returns as add_pair does. */
static CelValue add_pairs(CelRun *run, CelValues *pairs, CelValue map) {
    CelValues keys = {0};
    if (map.kind != CEL_MAP)
        return not_a(run, map, "a map");
    CelValue result = cel_keys(run, map, &keys) ? map : cel_unknown();
    for (size_t i = 0; i < keys.len && cel_is_known(result); i++)
        result = add_pair(run, pairs, keys.items[i], cel_lookup(run, map, keys.items[i]));
    return result;
}

/* The macros that make a list or a map. */
static CelValue collect(CelLoop *loop) {
    CelRun *run = loop->run;
    CelExprKind kind = loop->macro->kind;
    size_t body = loop->macro->operands.len - 1;
    CelValues made = {0};
    if (!loop->exact)
        return cel_unknown();
    for (size_t i = 0; i < loop->count; i++) {
        visit(loop, i);
        CelValue wanted = body == 2 || kind == EXPR_FILTER ? loop_operand(loop, 1) : cel_bool(true);
        if (wanted.kind != CEL_BOOL)
            return not_a(run, wanted, "a bool as a condition");
        if (!wanted.truth)
            continue;
        CelValue value = kind == EXPR_FILTER ? loop->first.value : loop_operand(loop, body);
        if (kind == EXPR_TO_ENTRIES && !cel_is_known(value = add_pairs(run, &made, value)))
            return value;
        if (value.kind == CEL_ERROR)
            return value;
        if (kind == EXPR_TO_MAP)
            cel_push(run, &made, loop->first.value);
        if (kind != EXPR_TO_ENTRIES)
            cel_push(run, &made, value);
    }
    return loop->macro->kinds == IS_MAP ? cel_map(made.items, made.len / 2) : cel_list(made.items, made.len);
}

static CelValue comprehension(CelRun *run, const CelExpr *expr, const CelLocal *locals) {
    CelLoop loop = {.run = run, .macro = expr, .range = operand(run, expr, 0, locals), .first.outer = locals};
    bool partial = loop.range.kind == CEL_UNKNOWN && loop.range.view;
    if (partial)
        loop.range.kind = CEL_LIST;
    bool list = loop.range.kind == CEL_LIST;
    if (!list && (loop.range.kind != CEL_MAP || expr->kind == EXPR_SORT_BY))
        return not_a(run, loop.range, expr->kind == EXPR_SORT_BY ? "a list" : "a list or a map");
    loop.exact = list ? !partial : cel_keys(run, loop.range, &loop.keys);
    loop.count = list ? cel_length(loop.range) : loop.keys.len;
    if (expr->kind == EXPR_ALL || expr->kind == EXPR_EXISTS)
        return quantify(&loop, expr->kind == EXPR_EXISTS);
    if (expr->kind == EXPR_EXISTS_ONE)
        return exists_one(&loop);
    CelValue made = collect(&loop);
    return expr->kind == EXPR_SORT_BY && cel_is_known(made) ? cel_sort(run, loop.range, made) : made;
}

static CelValue local(const CelLocal *locals, size_t index) {
    while (locals && index--)
        locals = locals->outer;
    return locals ? locals->value : cel_unknown();
}

static CelValue evaluate(CelRun *run, const CelExpr *expr, const CelLocal *locals) {
    cel_enter(run);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return cel_leave(run, expr->constant);
    case EXPR_VARIABLE:
        return cel_leave(run, variable(run, &run->bindings[expr->index]));
    case EXPR_LOCAL:
        return cel_leave(run, local(locals, expr->index));
    case EXPR_SELECT:
    case EXPR_HAS:
    case EXPR_INDEX:
        return cel_leave(run, access(run, expr, locals));
    case EXPR_CALL:
        return cel_leave(run, call_function(run, expr, locals));
    case EXPR_AND:
    case EXPR_OR:
        return cel_leave(run, logical(run, expr, locals));
    case EXPR_CONDITION:
        return cel_leave(run, conditional(run, expr, locals));
    case EXPR_LIST:
        return cel_leave(run, list_literal(run, expr, locals));
    case EXPR_MAP:
        return cel_leave(run, map_literal(run, expr, locals));
    case EXPR_OR_ELSE:
    case EXPR_OR_VALUE:
    case EXPR_OPT_MAP:
    case EXPR_OPT_FLAT_MAP:
        return cel_leave(run, with_optional(run, expr, locals));
    default:
        return cel_leave(run, comprehension(run, expr, locals));
    }
}

static CelValue within_limits(CelRun *run, const CelProgram *program) {
    if (!setjmp(run->stop))
        return result_of(run, program);
    const char *message =
        run->depth > CEL_DEEPEST ? "the evaluation is nested too deeply" : "the evaluation costs too much";
    return (CelValue){
        .kind = CEL_ERROR, .secret = run->secret, .over_limit = true, .text = bytes_of(message)};
}

CelValue cel_eval(Arena *arena, const CelProgram *program, CelValue *bindings) {
    CelRun run = {.arena = arena, .bindings = bindings};
    CelValue result = within_limits(&run, program);
    attempt_steps(STEPS_PER_EVALUATION +
                  STEPS_PER_COST * (run.cost < CEL_MOST_COST ? run.cost : CEL_MOST_COST));
    return result;
}
