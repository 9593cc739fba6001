#include "kustomize/transform.h"

#include "base/attempt.h"
#include "kustomize/value.h"

typedef struct {
    FieldEdit edit;
    const Node *value;
    const char *role;
    bool unset_only;
} SetScalar;

static bool set_scalar(const FieldEdit *edit, Node *field) {
    const SetScalar *set = (const SetScalar *)edit;
    if (set->unset_only && !str_empty(node_text(field)))
        return true;
    if (!field_expect_scalar(edit, field, set->role))
        return false;
    value_assign(field, set->value);
    return true;
}

static SetScalar scalar_setter(const Layer *layer, const Node *value, const char *role) {
    return (SetScalar){{layer->arena, set_scalar, NODE_STRING, layer->err}, value, role, false};
}

static bool is_role_binding(const char *kind) {
    return str_eq(kind, "RoleBinding") || str_eq(kind, "ClusterRoleBinding");
}

static bool move_subjects(const Resource *binding, Subjects which, const FieldEdit *edit) {
    const Node *subjects = node_get(binding->node, "subjects");
    if (which == SUBJECTS_NONE || node_is_nil(subjects))
        return true;
    if (subjects->kind != NODE_LIST)
        return fail_at(edit->err, node_location(subjects), "subjects must be a list, not %s",
                       node_kind_name(subjects));
    vec_each (subject, &subjects->list) {
        if (subject->kind != NODE_MAP && subject->kind != NODE_NULL)
            return fail_at(edit->err, node_location(subject), "a subject must be a map, not %s",
                           node_kind_name(subject));
        bool moves = which == SUBJECTS_NAMED_DEFAULT ? str_eq(node_str(subject, "name"), "default")
                                                     : str_eq(node_str(subject, "kind"), "ServiceAccount");
        if (moves && !field_spec_edit(&(FieldSpec){.path = "namespace", .create = true}, subject, edit))
            return false;
    }
    return true;
}

/* These fields have rules of their own, whatever a spec says. */
static bool is_overruled(const FieldSpec *spec, const Resource *resource) {
    return str_eq(spec->path, "metadata/namespace") ||
           (str_eq(spec->path, "metadata/name") && !str_eq(node_str(resource->node, "apiVersion"), "v1")) ||
           (str_eq(spec->path, "subjects/namespace") && is_role_binding(spec->gvk.kind));
}

bool transform_namespace_of(const Layer *layer, Resource *resource, const NamespaceChange *change) {
    SetScalar set = scalar_setter(layer, change->name, "a namespace");
    set.unset_only = change->unset_only;
    bool ok = resource_is_cluster_scoped(resource) ||
              field_spec_edit(&(FieldSpec){.path = "metadata/namespace", .create = true}, resource->node,
                              &set.edit);
    if (ok && is_role_binding(resource->id.gvk.kind))
        ok = move_subjects(resource, change->subjects, &set.edit);
    vec_each_ref (spec, change->specs)
        if (ok && gvk_matches(spec->gvk, resource->id.gvk) && !is_overruled(spec, resource))
            ok = field_spec_edit(spec, resource->node, &set.edit);
    if (!ok)
        return layer_fail_in_resource(layer, resource);
    resources_refresh(&layer->output->resources, resource);
    return true;
}

bool transform_namespace(const Layer *layer, const NamespaceChange *change) {
    each_resource (resource, &layer->output->resources) {
        attempt_progress(resource->node->file);
        if (str_eq(value_text(node_get(resource_annotations(resource),
                                       "internal.config.kubernetes.io/helm-generated")),
                   "true"))
            continue;
        resource_remember_id(layer->arena, resource);
        if (!transform_namespace_of(layer, resource, change))
            return false;
    }
    return resources_check_unique(&layer->output->resources, layer->err);
}

typedef struct {
    FieldEdit edit;
    const char *prefix, *suffix;
} AddAffix;

static bool add_affix(const FieldEdit *edit, Node *field) {
    const AddAffix *add = (const AddAffix *)edit;
    if (!field_expect_scalar(edit, field, "a name"))
        return false;
    value_assign_untyped(field,
                         str_format(edit->arena, "%s%s%s", add->prefix, value_text(field), add->suffix));
    return true;
}

static bool keeps_its_name(Gvk gvk) {
    return str_eq(gvk.kind, "CustomResourceDefinition") || str_eq(gvk.kind, "Namespace") ||
           gvk_matches((Gvk){"apiregistration.k8s.io", "", "APIService"}, gvk);
}

bool transform_affix(const Layer *layer, const char *affix, bool is_prefix, const FieldSpecs *specs) {
    AddAffix add = {
        {layer->arena, add_affix, NODE_STRING, layer->err}, is_prefix ? affix : "", is_prefix ? "" : affix};
    each_resource (resource, &layer->output->resources) {
        attempt_progress(resource->node->file);
        Gvk original = resource_original_id(resource)->gvk;
        vec_each_ref (spec, specs) {
            if (keeps_its_name(original) || !gvk_matches(spec->gvk, original))
                continue;
            if (*affix && str_eq(spec->path, "metadata/name")) {
                Strings *affixes = is_prefix ? &resource->history.prefixes : &resource->history.suffixes;
                vec_push(layer->arena, affixes, affix);
                resource_remember_id(layer->arena, resource);
            }
            if (gvk_matches(spec->gvk, resource->id.gvk) && !field_spec_edit(spec, resource->node, &add.edit))
                return layer_fail_in_resource(layer, resource);
            resources_refresh(&layer->output->resources, resource);
        }
    }
    return true;
}

typedef struct {
    FieldEdit edit;
    const Node *pairs; /* a copy for one object */
} PairsEdit;

/* All maps of one object get the same node for a new key. kustomize does so too, with the result
 * that a later edit of a label also changes the selector. */
static bool set_pairs(const FieldEdit *edit, Node *map) {
    if (map->kind == NODE_NULL)
        return true;
    if (map->kind != NODE_MAP)
        return fail_at(edit->err, node_location(map), "found %s where a map of labels or annotations belongs",
                       node_kind_name(map));
    const Fields *pairs = node_fields(((const PairsEdit *)edit)->pairs);
    FieldFinder present = field_finder(edit->arena, map, pairs->len);
    Fields added = {0};
    vec_each (pair, pairs) {
        Field *field = field_find(&present, pair.key);
        if (!field) {
            vec_push(edit->arena, &added, pair);
        } else {
            value_assign(field->value, pair.value);
            field->line = pair.line;
        }
    }
    vec_append(edit->arena, &map->map, &added);
    return true;
}

bool transform_pairs(const Layer *layer, const Node *pairs, const FieldSpecs *specs) {
    if (value_is_empty(pairs))
        return true;
    resource_index_drop_metadata(&layer->output->resources.index);
    Node *plain = node_clone(layer->arena, pairs);
    vec_each_ref (pair, &plain->map) {
        pair->key_kind = value_key_kind(pair->key);
        pair->value->style = STYLE_PLAIN;
        value_protect(pair->value);
    }
    each_resource (resource, &layer->output->resources) {
        attempt_progress(resource->node->file);
        PairsEdit set = {{layer->arena, set_pairs, NODE_MAP, layer->err}, node_clone(layer->arena, plain)};
        resource_show_history(layer->arena, resource);
        if (!field_specs_edit(specs, resource->id.gvk, resource->node, &set.edit))
            return layer_fail_in_resource(layer, resource);
    }
    return true;
}

static bool was_named(const Resource *resource, const char *name, Gvk pattern) {
    each_id (id, resource)
        if (str_eq(id->name, name) && gvk_matches(pattern, id->gvk))
            return true;
    return false;
}

bool transform_replicas(const Layer *layer, const Node *replica, const FieldSpecs *specs) {
    const char *name = node_str(replica, "name");
    const Node *count = node_get(replica, "count");
    SetScalar set = scalar_setter(
        layer, count ? count : node_new_scalar(layer->arena, NODE_INT, "0", node_location(replica)),
        "a count");
    resource_index_drop_metadata(&layer->output->resources.index);
    bool found = false;
    Resources named = resources_with(&layer->output->resources, INDEX_NAME, name);
    vec_each (resource, &named) {
        vec_each_ref (spec, specs) {
            if (!resource->node || !was_named(resource, name, spec->gvk))
                continue;
            found = true;
            if (gvk_matches(spec->gvk, resource->id.gvk) && !field_spec_edit(spec, resource->node, &set.edit))
                return layer_fail_in_resource(layer, resource);
        }
    }
    return found || layer->output->unseen ||
           fail_at(layer->err, node_location(replica), "nothing that has replicas is named \"%s\"", name);
}
