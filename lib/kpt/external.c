#include "kpt/external.h"

#include <unistd.h>

#include "base/glob.h"
#include "kpt/kptfile.h"
#include "kpt/resource_list.h"
#include "kpt/sandbox.h"

#define CLEAN_PATH "PATH=/usr/local/bin:/usr/bin:/bin"
#define CATALOG "ghcr.io/kptdev/krm-functions-catalog/"

enum {
    ENGINE_FAILED = 125, /* the exit status of podman and docker when the container did not run */
    COMPLAINT_LINES = 10,
    COMPLAINT_BYTES = 65536,
};

static bool matches(Arena *arena, const char *pattern, const char *image) {
    return glob_matches(pattern, image) || glob_matches(pattern, image_name(arena, image));
}

static bool matches_any(Arena *arena, const Strings *patterns, const char *image) {
    vec_each (pattern, patterns)
        if (matches(arena, pattern, image))
            return true;
    return false;
}

/* For a container, a bare name means the catalog. */
static const char *full_image(Arena *arena, const char *image) {
    return strchr(image, '/') ? image : str_format(arena, CATALOG "%s", image);
}

bool external_skips(Arena *arena, const FunctionsConfig *config, const char *image) {
    return config && matches_any(arena, &config->skip, image);
}

const FunctionProgram *external_program(Arena *arena, const FunctionsConfig *config, const char *image) {
    if (config)
        vec_each_ref (program, &config->programs)
            if (matches(arena, program->image, image))
                return program;
    return NULL;
}

bool external_allows_container(Arena *arena, const FunctionsConfig *config, const char *image) {
    return config && is_image_reference(arena, image) &&
           matches_any(arena, &config->images, full_image(arena, image));
}

static Strings strings_of(Arena *arena, const char *const *words) {
    Strings strings = {0};
    for (; *words; words++)
        vec_push(arena, &strings, *words);
    return strings;
}

static SandboxResult run_container(Arena *arena, const FunctionsConfig *config, const char *image,
                                   SandboxJob job) {
    for (const char *const *name = WORDS("HOME", "XDG_RUNTIME_DIR", "DOCKER_HOST"); *name; name++)
        if (getenv(*name))
            vec_push(arena, &job.environment, str_format(arena, "%s=%s", *name, getenv(*name)));
    const char *name = str_format(arena, "custody-%d-%lld", (int)getpid(), (long long)clock_now());
    job.command = strings_of(arena, WORDS(config->engine, "run", "--rm", "--interactive", "--name", name,
                                          "--pull=never", "--network=none", "--user=65534", "--cap-drop=ALL",
                                          "--security-opt=no-new-privileges", "--pids-limit=256",
                                          str_format(arena, "--memory=%lld", (long long)config->memory),
                                          full_image(arena, image)));
    SandboxResult result = sandbox_run(arena, &job);
    /* A container outlives the client that was killed. */
    if (result.end != SANDBOX_EXITED && result.end != SANDBOX_NOT_STARTED) {
        job.command = strings_of(arena, WORDS(config->engine, "rm", "--force", name));
        job.timeout = SECONDS(15);
        sandbox_run(arena, &job);
    }
    return result;
}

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
    SandboxJob job = {.environment = strings_of(arena, WORDS(CLEAN_PATH)),
                      .input = resource_list_write(call),
                      .timeout = config->timeout,
                      .output = config->output};
    if (program) {
        job.command = program->command;
        job.memory = config->memory;
    }
    SandboxResult result =
        program ? sandbox_run(arena, &job) : run_container(arena, config, call->step->name, job);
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
