#include "reconcilers/argocd/project.h"

#include "base/glob.h"
#include "reconcilers/argocd/argocd.h"

OwnedObjects projects_of(Arena *arena, const Cluster *cluster) {
    OwnedObjects projects = {0};
    if (!cluster)
        return projects;
    ObjectFilter wanted = object_filter_of_kinds(WORDS("AppProject"));
    vec_each (owner, &cluster->owners) {
        const Objects *objects = inventory_candidates(owner->inventory, &wanted);
        vec_each (object, objects)
            if (identity_is(object->id, GROUP_ARGO, "AppProject"))
                vec_push(arena, &projects, (OwnedObject){owner, object});
    }
    return projects;
}

/* An entry between slashes is a regular expression. */
static bool may_admit(const Object *project, const char *namespace) {
    const Node *entries = node_get(definition_spec(project), "sourceNamespaces");
    if (!*project->id.namespace || project->marks & MARK_NAME_UNKNOWN ||
        (!node_is_nil(entries) && !node_is(entries, NODE_LIST)))
        return true;
    vec_each (entry, node_items(entries)) {
        const char *pattern = node_str(entry, "");
        if (entry->marks & NODE_UNKNOWN || *pattern == '/' || strchr(pattern, '{') ||
            glob_matches(pattern, namespace))
            return true;
    }
    return false;
}

const Object *project_against(const OwnedObjects *projects, const Owner *owner) {
    const char *namespace = owner->definition->id.namespace;
    if (!owner_is_application(owner) || !*namespace || owner->definition->marks & MARK_NAME_UNKNOWN)
        return NULL;
    const char *name = node_str(definition_spec(owner->definition), "project");
    /* Each Argo CD makes a project of this name by itself. */
    if (str_eq(name, "default"))
        return NULL;
    const Object *against = NULL;
    vec_each (project, projects) {
        if (!str_eq(project.owner->target, owner_controller_cluster(owner)))
            continue;
        bool is_named = str_eq(project.object->id.name, name);
        if (str_eq(project.object->id.namespace, namespace) ||
            (is_named && may_admit(project.object, namespace)))
            return NULL;
        against = is_named ? project.object : against;
    }
    return against;
}
