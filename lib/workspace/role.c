#include "workspace/role.h"

#include "sources/selects.h"
#include "workspace/tenancy.h"

Roles roles_of(Arena *arena, Workspace *workspace, const RefUpdates *updates) {
    return (Roles){.arena = arena,
                   .workspace = workspace,
                   .updates = updates,
                   .main_branches = workspace_main_branches(workspace)};
}

/* Where a main branch is now, or where this push creates it. */
static Ref main_branch(const Roles *roles, const char *name) {
    const char *id = repo_ref(roles->arena, roles->workspace->repo, name);
    vec_each_ref (update, roles->updates)
        if (!id && str_eq(update->ref, name))
            id = update->new_id;
    return (Ref){id ? name : NULL, id};
}

Ref role_trunk(const Roles *roles, const char *except) {
    vec_each (name, &roles->main_branches) {
        Ref branch = main_branch(roles, name);
        if (branch.name && !str_eq(name, except))
            return branch;
    }
    return (Ref){0};
}

static void note_followed(Roles *roles, Ref root_branch, Refs moved) {
    RefContext ref_context = {
        .arena = roles->arena, .workspace = roles->workspace, .ref = root_branch.name, .moved = moved};
    const Fleet *fleet = ref_context_fleet(&ref_context, root_branch.id);
    vec_each (ref, &fleet->followed_refs)
        map_add(roles->arena, &roles->root_branches, str_copy(roles->arena, ref),
                arena_copy(roles->arena, &root_branch, sizeof root_branch));
}

/* Renders each main branch twice, however many refs the push has. */
static void survey(Roles *roles) {
    Refs before = {0}, after = {0};
    vec_each_ref (update, roles->updates) {
        if (strings_contain(&roles->main_branches, update->ref))
            continue;
        vec_push(roles->arena, &before, (Ref){update->ref, update->old_id});
        vec_push(roles->arena, &after, (Ref){update->ref, update->new_id});
        if (update->past) {
            vec_append(roles->arena, &before, &update->past->refs);
            vec_append(roles->arena, &after, &update->past->refs);
        }
    }
    vec_each (name, &roles->main_branches) {
        Ref root_branch = main_branch(roles, name);
        if (root_branch.name) {
            note_followed(roles, root_branch, before);
            note_followed(roles, root_branch, after);
        }
    }
    roles->surveyed = true;
}

static bool own_root_follows(const Roles *roles, RefContext *ref_context, const char *id) {
    if (roles->looks_before_rendering &&
        !tree_may_select_branch(ref_context_tree(ref_context, id), ref_short_name(ref_context->ref)))
        return false;
    const Fleet *fleet = ref_context_fleet(ref_context, id);
    vec_each (cluster, &fleet->clusters)
        if (!cluster->fleet && str_eq(cluster->source_ref, ref_context->ref))
            return true;
    return false;
}

/* A main branch that no source follows is still enforced: as if the roots did. A tenant's
 * reaches only the clusters that follow it. */
static void set_up_main_branch(RefContext *ref_context, const RefUpdate *update) {
    const Fleet *fleet = ref_context_fleet(ref_context, update->old_id ? update->old_id : update->new_id);
    if (!fleet->parts.len && fleet->followed_refs.len &&
        !strings_contain(&fleet->followed_refs, ref_context->ref))
        ref_context_set_ref(ref_context, NULL);
}

/* A tenant needs no main branch: the roots that lead to its refs are in the fleet. */
static bool fleet_follows(RefContext *ref_context, const RefUpdate *update) {
    return tenancy_exists(ref_context->workspace) &&
           (strings_contain(&ref_context_fleet(ref_context, update->old_id)->followed_refs,
                            ref_context->ref) ||
            strings_contain(&ref_context_fleet(ref_context, update->new_id)->followed_refs,
                            ref_context->ref));
}

void role_find(Roles *roles, const RefUpdate *update, RefContext *ref_context, Enforcement *enforcement) {
    ref_context->ref = ref_context->pushed_ref = update->ref;
    if (strings_contain(&roles->main_branches, update->ref)) {
        set_up_main_branch(ref_context, update);
        return;
    }
    bool branch = ref_is_branch(update->ref);
    if (branch && roles->workspace->config->branches.len) {
        *enforcement = REF_ADVISED;
        return;
    }
    if (!role_trunk(roles, NULL).name && fleet_follows(ref_context, update))
        return;
    if (!roles->surveyed)
        survey(roles);
    const Ref *root_branch = map_get(&roles->root_branches, update->ref);
    if (branch && own_root_follows(roles, ref_context, update->old_id))
        return;
    if (!root_branch)
        *enforcement = branch ? REF_ADVISED : REF_IGNORED;
    if (branch && own_root_follows(roles, ref_context, update->new_id)) {
        *enforcement = REF_ENFORCED;
    } else if (root_branch) {
        ref_context->root_branch = *root_branch;
        ref_context->fleets = (Map){0};
    }
}
