/* The kustomization file that Flux builds from: the one at spec.path, read leniently, or one made
 * by scanning the directory, and then edited by the fields of the spec. */
#pragma once

#include "builder/builder.h"
#include "kustomize/kustomize.h"

typedef struct {
    const char *dir;
    Node *node;  /* NULL if kustomize is to read the directory's own file */
    Map scanned; /* the origins of the files that a scan found */
    Remarks remarks;
} TopFile;

/* The fields of a spec that go into it, NULL-terminated. */
extern const char *const top_file_spec_fields[];

bool top_file_make(Arena *arena, const Recipe *recipe, const Snapshot *files, TopFile *top, Error *err);
/* Adds to a build's error why Flux read a file that nothing names. */
void top_file_explain(const TopFile *top, Error *err);

/* Whether a scan takes a file of this name. */
bool is_yaml_name(const char *name);
/* The path of the kustomization file in `dir`, or NULL. */
const char *kustomization_file_in(Arena *arena, const Snapshot *files, const char *dir);
