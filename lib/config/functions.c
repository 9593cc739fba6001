#include "config/functions.h"

enum { DEFAULT_SECONDS = 10, DEFAULT_MEMORY = 512 << 20, DEFAULT_OUTPUT = 32 << 20 };

static FunctionProgram read_program(ConfigReader *reader, const Node *entry) {
    reader_keys(reader, entry, "a function's program", WORDS("image", "command"));
    FunctionProgram program = {reader_required(reader, entry, "image"),
                               reader_strings(reader, entry, "command")};
    if (program.command.len == 0 || program.command.items[0][0] != '/')
        reader_fail(reader, entry, "'command' must start with the absolute path of a program");
    return program;
}

const FunctionsConfig *functions_config_read(ConfigReader *reader, const Node *section, const char *git_dir) {
    if (node_is_nil(section))
        return NULL;
    reader_keys(reader, section, "functions",
                WORDS("programs", "engine", "images", "skip", "timeout", "memory", "output"));
    FunctionsConfig *config = NEW(reader->arena, FunctionsConfig);
    config->git_dir = str_copy(reader->arena, git_dir);
    vec_each (entry, reader_list(reader, section, "programs"))
        vec_push(reader->arena, &config->programs, read_program(reader, entry));
    config->engine = str_or(reader_text(reader, section, "engine"), "podman");
    config->images = reader_strings(reader, section, "images");
    config->skip = reader_strings(reader, section, "skip");
    config->timeout = reader_duration(reader, section, "timeout", SECONDS(DEFAULT_SECONDS));
    config->memory = reader_count(reader, section, "memory", DEFAULT_MEMORY);
    config->output = reader_count(reader, section, "output", DEFAULT_OUTPUT);
    if (config->timeout <= 0)
        reader_fail(reader, node_get(section, "timeout"), "'timeout' must be longer than 0");
    return config;
}
