/* The config's `functions` key: which kpt functions may run besides the built-in ones. */
#pragma once

#include "config/config.h"
#include "config/reader.h"

/* An image pattern is a glob for an image as a package writes it, with or without its tag. */
typedef struct {
    const char *image;
    Strings command; /* starts with an absolute path */
} FunctionProgram;

struct FunctionsConfig {
    VEC(FunctionProgram) programs;
    const char *engine; /* podman or docker, or a path to one */
    Strings images;     /* patterns for what the engine may run */
    Strings skip;       /* patterns for what never runs, even if it is built in */
    Millis timeout;     /* this and the next two: for one call */
    int64_t memory, output;
    const char *git_dir; /* of the repository that this config is for; may be NULL */
};

/* NULL if the section is absent. */
const FunctionsConfig *functions_config_read(ConfigReader *reader, const Node *section, const char *git_dir);
