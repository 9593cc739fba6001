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

bool top_file_make(Arena *arena, const BuildSpec *build, const Snapshot *files, TopFile *top, Error *err);
/* Adds to a build's error why Flux read a file that nothing names. */
void top_file_explain(const TopFile *top, Error *err);
