/* One call of a function, built in or not. Private to lib/kpt. */
#pragma once

#include "kpt/comments.h"
#include "kpt/pipeline.h"

typedef struct {
    Arena *arena;
    const FunctionStep *step;
    Items items; /* its input, and then its output */
    Comments *comments;
    Error *err;       /* why it failed */
    Strings messages; /* what it reported, a line each */
    const char *gap;  /* why it did not do all of its work, or NULL */
} Call;

typedef struct {
    const char *name;
    bool (*run)(Call *call);
    bool itemwise; /* what it does to one object does not depend on the others */
} Builtin;

/* Returns the built-in function for an image, or NULL. */
const Builtin *builtin_for(Arena *arena, const char *image);

/* Returns the image without its tag and digest. */
const char *image_name(Arena *arena, const char *image);
/* Returns a function's arguments: `data` if its config is a ConfigMap, else the config's field `path`. */
const Node *call_arguments(const Call *call, const char *path);

bool remove_resource(Call *call);
bool set_labels(Call *call);
bool set_annotations(Call *call);
bool set_image(Call *call);
bool apply_replacements(Call *call);
bool set_namespace(Call *call);
bool apply_setters(Call *call);
bool search_replace(Call *call);
bool validate_schemas(Call *call);
