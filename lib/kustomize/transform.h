/* The transformers that set fields: namespace, prefix and suffix, labels and annotations, replicas
 * and images. */
#pragma once

#include "kustomize/layer.h"

/* Which subjects of a role binding move to the namespace. */
typedef enum { SUBJECTS_NAMED_DEFAULT, SUBJECTS_SERVICE_ACCOUNTS, SUBJECTS_NONE } Subjects;

typedef struct {
    const Node *name;
    const FieldSpecs *specs;
    Subjects subjects;
    bool unset_only;
} NamespaceChange;

bool transform_namespace(const Layer *layer, const NamespaceChange *change);
/* Sets the namespace of one resource, without remembering its former id. */
bool transform_namespace_of(const Layer *layer, Resource *resource, const NamespaceChange *change);

bool transform_affix(const Layer *layer, const char *affix, bool is_prefix, const FieldSpecs *specs);
/* Sets each of `pairs`, a map of strings, in the maps that the specs name. */
bool transform_pairs(const Layer *layer, const Node *pairs, const FieldSpecs *specs);
/* `replica` has SHAPE_REPLICA. */
bool transform_replicas(const Layer *layer, const Node *replica, const FieldSpecs *specs);
/* Each of `changes` has SHAPE_IMAGE. */
bool transform_images(const Layer *layer, const Nodes *changes, const FieldSpecs *specs);
