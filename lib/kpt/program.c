#include "kpt/program.h"

#include <errno.h>
#include <unistd.h>

#include "base/glob.h"
#include "kpt/call.h"
#include "kpt/kptfile.h"

#define CLEAN_PATH "PATH=/usr/local/bin:/usr/bin:/bin"
#define CATALOG "ghcr.io/kptdev/krm-functions-catalog/"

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

SandboxResult program_run(Arena *arena, const FunctionsConfig *config, const char *image, Bytes input) {
    const FunctionProgram *program = external_program(arena, config, image);
    if (!program && !external_allows_container(arena, config, image))
        return (SandboxResult){SANDBOX_NOT_STARTED, .code = EPERM};
    SandboxJob job = {.environment = strings_of(arena, WORDS(CLEAN_PATH)),
                      .input = input,
                      .timeout = config->timeout,
                      .output = config->output};
    if (!program)
        return run_container(arena, config, image, job);
    job.command = program->command;
    job.memory = config->memory;
    return sandbox_run(arena, &job);
}
