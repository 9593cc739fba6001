#include "kpt/run.h"

#include "base/attempt.h"
#include "kpt/drift.h"
#include "kpt/external.h"

enum { SHORTEST_MASKED = 4, MOST_SAID = 200 };

typedef struct {
    Arena *arena;
    KptUnit unit;
    const FunctionsConfig *functions;
    Comments comments;
    Items items;
    Items others; /* those that the step at hand does not get */
    UnitResult result;
} UnitRun;

static Item *item_clone(Arena *arena, const Item *item) {
    Item *copy = arena_copy(arena, item, sizeof *item);
    copy->node = node_clone(arena, item->node);
    return copy;
}

static void add_lines(Arena *arena, const char *text, Strings *secrets) {
    Strings lines = str_split(arena, text, '\n');
    vec_each (line, &lines)
        if (strlen(line) >= SHORTEST_MASKED)
            vec_push(arena, secrets, line);
}

/* Returns the lines of every Secret's values, as written and decoded. */
static Strings secret_lines(const UnitRun *run) {
    Strings secrets = {0};
    vec_each (item, &run->items) {
        if (!str_eq(node_str(item->node, "kind"), "Secret"))
            continue;
        vec_each (field, node_fields(node_get(item->node, "stringData")))
            add_lines(run->arena, node_str(field.value, ""), &secrets);
        vec_each (field, node_fields(node_get(item->node, "data"))) {
            Bytes decoded;
            add_lines(run->arena, node_str(field.value, ""), &secrets);
            if (base64_decode(run->arena, node_str(field.value, ""), &decoded))
                add_lines(run->arena, decoded.data, &secrets);
        }
    }
    return secrets;
}

/* A function may well quote its input when it complains. */
static void add_failure(const UnitRun *run, FunctionFailures *failures, const Call *call, Location at,
                        const char *reason) {
    FunctionFailure failure = {call->step->name, at, reason, {0}, call->step->validates};
    Strings secrets = call->messages.len ? secret_lines(run) : (Strings){0};
    for (size_t i = 0; i < call->messages.len && i < MOST_SAID; i++) {
        const char *line = call->messages.items[i];
        vec_each (secret, &secrets)
            if (strstr(line, secret))
                line = str_replace(run->arena, line, secret, "***");
        vec_push(run->arena, &failure.messages, line);
    }
    vec_push(run->arena, failures, failure);
}

/* Returns why the step cannot run here, or NULL. Sets `builtin` if the function is built in. */
static const char *choose_runner(const UnitRun *run, const FunctionStep *step, const Builtin **builtin) {
    if (!step->has_image)
        return "custody never runs a program or script that a push names";
    if (external_skips(run->arena, run->functions, step->name))
        return "the server's config lists it under functions.skip";
    if (external_program(run->arena, run->functions, step->name))
        return NULL;
    *builtin = builtin_for(run->arena, step->name);
    if (*builtin || external_allows_container(run->arena, run->functions, step->name))
        return NULL;
    return "it is not built in, and the server's config does not allow it";
}

/* Selectors are asked about an unknown item as it was last seen. */
static bool divide_items(UnitRun *run, Call *call) {
    run->others.len = 0;
    bool misses_some = false;
    vec_each (item, &run->items) {
        bool selected = step_selects(run->unit, call->step, item);
        misses_some |= selected && item->unknown;
        if (selected && !item->unknown)
            vec_push(run->arena, &call->items, item_clone(run->arena, item));
        else
            vec_push(run->arena, &run->others, item);
    }
    return misses_some;
}

static void run_step(UnitRun *run, const FunctionStep *step) {
    attempt_progress(step->at.file);
    Error err = error_in(run->arena);
    Call call = {.arena = run->arena, .step = step, .comments = &run->comments, .err = &err};
    const Builtin *builtin = NULL;
    bool misses_some = divide_items(run, &call);
    call.gap = choose_runner(run, step, &builtin);
    if (!call.gap && misses_some && (call.items.len == 0 || !(builtin && builtin->itemwise)))
        call.gap = "it needs the output of a function that did not run";
    bool ok = !call.gap && (builtin ? builtin->run(&call) : external_run(&call, run->functions));
    if (call.gap)
        add_failure(run, &run->result.gaps, &call, step->at, call.gap);
    if (!ok && err.message)
        add_failure(run, &run->result.failures, &call, err.at.file ? err.at : step->at, err.message);
    if (step->validates)
        return;
    if (ok) {
        run->items.len = 0;
        vec_append(run->arena, &run->items, &call.items);
        vec_append(run->arena, &run->items, &run->others);
        return;
    }
    vec_each (item, &run->items)
        item->unknown |= step_selects(run->unit, step, item);
}

/* Runs the functions on their own output. No commit could settle a field that changes again, such as a
 * time stamp. */
static void run_again(UnitRun *first, const Pipeline *pipeline) {
    Arena *arena = first->arena;
    UnitRun second = {
        .arena = arena, .unit = first->unit, .functions = first->functions, .comments = first->comments};
    vec_each (item, &first->items) {
        Item *again = item_clone(arena, item);
        again->committed = item->node;
        vec_push(arena, &second.items, again);
    }
    vec_each_ref (step, pipeline)
        if (!step->validates)
            run_step(&second, step);
    drifts_mark_unstable(arena, &first->result.drifts, &first->items, &second.items);
}

UnitResult unit_run(Arena *arena, const Snapshot *tree, KptUnit unit, const FunctionsConfig *functions) {
    UnitRun run = {
        .arena = arena, .unit = unit, .functions = functions, .comments = {.arena = arena, .tree = tree}};
    Error err = error_in(arena);
    Strings files = package_files(arena, tree, unit.dir, unit.generation);
    Pipeline pipeline = {0};
    Items committed = {0};
    if (!package_items(arena, tree, &files, &committed, &err) ||
        !pipeline_read(arena, tree, unit, &files, &pipeline, &err)) {
        vec_push(arena, &run.result.gaps, (FunctionFailure){.at = err.at, .reason = err.message});
        return run.result;
    }
    vec_append(arena, &run.items, &committed);
    /* kpt stops at a failure. Going on with what that cannot affect shows all that is wrong at once. */
    vec_each_ref (step, &pipeline)
        run_step(&run, step);
    run.result.drifts = drifts_between(arena, &committed, &run.items);
    if (run.result.drifts.len)
        run_again(&run, &pipeline);
    return run.result;
}
