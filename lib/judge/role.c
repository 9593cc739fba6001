#include "judge/role.h"

#include "judge/tenancy.h"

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

static void note_followed(Roles *roles, Ref home, Refs moved) {
    Stage stage = {.arena = roles->arena, .workspace = roles->workspace, .ref = home.name, .moved = moved};
    const Fleet *fleet = stage_fleet(&stage, home.id);
    vec_each (ref, &fleet->followed_refs)
        map_add(roles->arena, &roles->homes, ref, arena_copy(roles->arena, &home, sizeof home));
}

/* Renders each main branch twice, however many refs the push has. */
static void survey(Roles *roles) {
    Refs before = {0}, after = {0};
    vec_each_ref (update, roles->updates) {
        if (strings_contain(&roles->main_branches, update->ref))
            continue;
        vec_push(roles->arena, &before, (Ref){update->ref, update->old_id});
        vec_push(roles->arena, &after, (Ref){update->ref, update->new_id});
    }
    vec_each (name, &roles->main_branches) {
        Ref home = main_branch(roles, name);
        if (home.name) {
            note_followed(roles, home, before);
            note_followed(roles, home, after);
        }
    }
    roles->surveyed = true;
}

static bool own_root_follows(Stage *stage, const char *id) {
    const Fleet *fleet = stage_fleet(stage, id);
    vec_each (cluster, &fleet->clusters)
        if (!cluster->fleet && str_eq(cluster->source_ref, stage->ref))
            return true;
    return false;
}

/* A main branch that no source follows is still enforced: as if the roots did. A tenant's
 * reaches only the clusters that follow it. */
static void stage_main_branch(Stage *stage, const RefUpdate *update) {
    const Fleet *fleet = stage_fleet(stage, update->old_id ? update->old_id : update->new_id);
    if (!fleet->parts.len && fleet->followed_refs.len && !strings_contain(&fleet->followed_refs, stage->ref))
        stage_for_ref(stage, NULL);
}

/* A tenant needs no main branch: the roots that lead to its refs are in the fleet. */
static bool fleet_follows(Stage *stage, const RefUpdate *update) {
    return tenancy_exists(stage->workspace) &&
           (strings_contain(&stage_fleet(stage, update->old_id)->followed_refs, stage->ref) ||
            strings_contain(&stage_fleet(stage, update->new_id)->followed_refs, stage->ref));
}

void role_find(Roles *roles, const RefUpdate *update, Stage *stage, Standing *standing) {
    stage->ref = stage->pushed_ref = update->ref;
    if (strings_contain(&roles->main_branches, update->ref)) {
        stage_main_branch(stage, update);
        return;
    }
    bool branch = ref_is_branch(update->ref);
    if (branch && roles->workspace->config->branches.len) {
        *standing = STANDING_ADVISED;
        return;
    }
    if (!role_trunk(roles, NULL).name && fleet_follows(stage, update))
        return;
    if (!roles->surveyed)
        survey(roles);
    const Ref *home = map_get(&roles->homes, update->ref);
    if (branch && own_root_follows(stage, update->old_id))
        return;
    if (!home)
        *standing = branch ? STANDING_ADVISED : STANDING_IGNORED;
    if (branch && own_root_follows(stage, update->new_id)) {
        *standing = STANDING_ENFORCED;
    } else if (home) {
        stage->home = *home;
        stage->fleets = (Map){0};
    }
}
