/* Field specs: kustomize's way to say which fields of which kinds an edit applies to. */
#pragma once

#include "kustomize/gvk.h"

typedef struct {
    Gvk gvk;
    const char *path; /* keys joined by "/"; lists are entered unasked, and "\/" is a slash in a key */
    bool create;
    Gvk referent; /* in a name reference, the kind that the field names */
} FieldSpec;

typedef VEC(FieldSpec) FieldSpecs;

/* From a list of maps with `group`, `version`, `kind`, `path` and `create`. */
FieldSpecs field_specs_read(Arena *arena, const Node *list);

typedef struct FieldEdit FieldEdit;

/* To carry more, make this the first member of a larger struct. */
struct FieldEdit {
    Arena *arena;
    bool (*apply)(const FieldEdit *edit, Node *field);
    NodeKind creates; /* what a missing field starts as; NODE_NULL: none is ever made */
    Error *err;
};

/* Applies the edit to each field at the spec's path, whatever the kind of `object`. */
bool field_spec_edit(const FieldSpec *spec, Node *object, const FieldEdit *edit);
/* Applies the edit for each spec that matches `gvk`. */
bool field_specs_edit(const FieldSpecs *specs, Gvk gvk, Node *object, const FieldEdit *edit);

/* For an edit: fails unless the field is a scalar. `role` is what the field was to hold. */
bool field_expect_scalar(const FieldEdit *edit, const Node *field, const char *role);
