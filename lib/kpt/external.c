#include "kpt/external.h"

#include "base/launcher.h"
#include "kpt/resource_list.h"

enum {
    ENGINE_FAILED = 125, /* the exit status of podman and docker when the container did not run */
    COMPLAINT_LINES = 10,
    COMPLAINT_BYTES = 65536,
};

static void add_stderr(Call *call, Bytes text) {
    const char *start =
        str_copy_n(call->arena, text.data, text.len < COMPLAINT_BYTES ? text.len : COMPLAINT_BYTES);
    Strings lines = str_split(call->arena, start, '\n');
    size_t shown = 0;
    vec_each (line, &lines)
        if (*line && shown++ < COMPLAINT_LINES)
            vec_push(call->arena, &call->messages, str_format(call->arena, "stderr: %s", line));
}

static bool take_result(Call *call, const FunctionsConfig *config, const SandboxResult *result) {
    Location at = call->step->at;
    switch (result->end) {
    case SANDBOX_TIMED_OUT:
        return fail_at(call->err, at, "it did not finish within %s (functions.timeout)",
                       duration_format(call->arena, config->timeout));
    case SANDBOX_TOO_MUCH_OUTPUT:
        return fail_at(call->err, at, "it printed more than %lld bytes (functions.output)",
                       (long long)config->output);
    case SANDBOX_KILLED:
        return fail_at(call->err, at, "it was ended by signal %d", result->code);
    default: {
        bool understood = resource_list_read(call, result->output);
        return result->code ? fail_at(call->err, at, "it exited with status %d", result->code) : understood;
    }
    }
}

bool external_run(Call *call, const FunctionsConfig *config) {
    Arena *arena = call->arena;
    const FunctionProgram *program = external_program(arena, config, call->step->name);
    LaunchRequest request = {LAUNCH_FUNCTION, config->git_dir, call->step->name,
                             .input = resource_list_write(call)};
    SandboxResult result = launcher_is_running() ? launcher_run(arena, &request)
                                                 : program_run(arena, config, request.image, request.input);
    if (result.end == SANDBOX_NOT_STARTED)
        call->gap = str_format(arena, "the server cannot start %s (%s)",
                               program ? program->command.items[0] : config->engine, strerror(result.code));
    else if (!program && result.end == SANDBOX_EXITED && result.code == ENGINE_FAILED)
        call->gap = str_format(arena, "%s cannot start it, and custody pulls no image", config->engine);
    if (call->gap)
        vec_each (item, &call->items)
            item->unknown = true;
    bool ok = call->gap || take_result(call, config, &result);
    add_stderr(call, result.errors);
    return ok;
}
