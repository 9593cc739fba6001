#include "status/near_misses.h"

#include <strings.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/policy.h"
#include "git/ref_kind.h"

/* Whether the name is one that a person could take for the config's. */
static bool resembles_config(Arena *arena, const char *name) {
    const char *lower = str_lower(arena, name + (*name == '.')), *dot = strchr(lower, '.');
    return dot &&
           words_contain(WORDS("config", "custody"), str_copy_n(arena, lower, (size_t)(dot - lower))) &&
           words_contain(WORDS(".yaml", ".yml", ".json", ".yaml.txt"), dot);
}

static void note_unread(const Examination *exam, const char *path, const char *read, bool is_there) {
    Arena *arena = exam->arena;
    exam_note(exam, HEALTH_WARNING,
              is_there
                  ? str_format(arena, "move its settings into %s, and remove it", read)
                  : str_format(arena, "mv %s %s", text_shell_word(arena, path), text_shell_word(arena, read)),
              "%s is never read", path);
}

static void check_dir(const Examination *exam, const char *dir, const char *read) {
    Arena *arena = exam->arena;
    Strings names = {0};
    file_list(arena, dir, &names, &(Error){.arena = arena});
    vec_each (name, &names)
        if (resembles_config(arena, name) && !str_eq(path_join(arena, dir, name), read))
            note_unread(exam, path_join(arena, dir, name), read, file_exists(read));
}

static void check_files(const Examination *exam, const Workspace *workspace, const Fleet *fleet) {
    Arena *arena = exam->arena;
    const char *server = config_server_path();
    if (str_eq(path_base(server), "config.yaml"))
        check_dir(exam, path_dir(arena, server), server);
    if (workspace->state_dir) {
        const char *own = workspace_state_file(workspace, "config.yaml");
        check_dir(exam, workspace->state_dir, own);
        check_dir(exam, workspace->repo->git_dir, own);
    }
    const Entries *top = fleet ? snapshot_list(fleet->snapshot, "") : NULL;
    if (top && !snapshot_find(fleet->snapshot, LAYOUT_FILE))
        vec_each (entry, top)
            if (resembles_config(arena, entry->name) && strcasestr(entry->name, "custody"))
                note_unread(exam, entry->name, LAYOUT_FILE, false);
}

static const char *nearest(Arena *arena, const char *typo, Strings *names) {
    vec_push(arena, names, NULL);
    const char *found = str_nearest(typo, names->items);
    names->len--;
    return found;
}

static const char *short_branch(const char *ref) {
    return str_or(str_after(ref, "refs/heads/"), ref);
}

static void check_branches(const Examination *exam, const Workspace *workspace) {
    Arena *arena = exam->arena;
    Refs refs = repo_refs(arena, workspace->repo, "refs/heads/");
    Strings names = {0};
    vec_each (ref, &refs)
        vec_push(arena, &names, short_branch(ref.name));
    vec_each (branch, &workspace->config->branches) {
        if (!names.len || repo_ref(arena, workspace->repo, branch))
            continue;
        const char *meant = strings_contain(&names, path_base(branch))
                                ? path_base(branch)
                                : nearest(arena, short_branch(branch), &names);
        exam_note(exam, HEALTH_WARNING, str_format(arena, "correct it; the nearest branch is %s", meant),
                  "`branches` lists %s, which does not exist", short_branch(branch));
    }
}

/* Of Identity, by Kind.group: the kinds of the fleet's objects, and those that its CRDs define. */
static Map kinds_in(Arena *arena, const Fleet *fleet) {
    Map kinds = {0};
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            vec_each (object, &owner->inventory->objects) {
                Identity ids[] = {object->id, object->id};
                if (identity_is(object->id, GROUP_CRD, "CustomResourceDefinition")) {
                    ids[1].group = node_str(object_manifest(object), "spec.group");
                    ids[1].kind = node_str(object_manifest(object), "spec.names.kind");
                }
                for (size_t i = 0; i < COUNT_OF(ids); i++) {
                    const char *name =
                        str_format(arena, "%s%s%s", ids[i].kind, *ids[i].group ? "." : "", ids[i].group);
                    *MAP_ENSURE(arena, &kinds, name, Identity) = ids[i];
                }
            }
    return kinds;
}

static void check_kinds(const Examination *exam, const Map *kinds, const char *key, const Strings *listed) {
    Arena *arena = exam->arena;
    vec_each (entry, listed) {
        Strings names = {0};
        bool matches = false;
        vec_each (kind, kinds) {
            const Identity *id = kind.value;
            matches |= kinds_include(&(Strings){(const char *[]){entry}, 1, 1}, *id);
            vec_push(arena, &names, strchr(entry, '.') ? kind.key : id->kind);
        }
        if (matches || !names.len)
            continue;
        const char *meant = nearest(arena, entry, &names);
        exam_note(exam, HEALTH_WARNING,
                  str_distance(entry, meant) <= 3
                      ? str_format(arena, "write %s", meant)
                      : "write Kind or Kind.group as manifests spell it, not the plural that kubectl takes",
                  "%s lists %s, which is the kind of no object in git", key, entry);
    }
}

static void check_clusters(const Examination *exam, const Config *config, const Fleet *fleet) {
    Strings names = {0};
    vec_each (cluster, &fleet->clusters)
        vec_push(exam->arena, &names, cluster->name);
    vec_each_ref (entry, &config->layout.clusters)
        if (!entry->path && names.len && !strings_contain(&names, entry->name))
            exam_note(exam, HEALTH_WARNING,
                      str_format(exam->arena, "correct it; the nearest cluster is %s",
                                 nearest(exam->arena, entry->name, &names)),
                      "`clusters` describes %s, which is no cluster's name", entry->name);
}

void near_misses_diagnose(Arena *arena, const Workspace *workspace, const Fleet *fleet,
                          Diagnoses *diagnoses) {
    Examination exam = {arena, diagnoses, "config"};
    const Config *config = workspace->config;
    check_files(&exam, workspace, fleet);
    if (workspace->repo)
        check_branches(&exam, workspace);
    if (!fleet)
        return;
    Map kinds = kinds_in(arena, fleet);
    Strings stateful = {0}, stateless = {0};
    for (size_t i = 0; i <= config->cluster_policies.len; i++) {
        const Policy *policy = i ? &config->cluster_policies.items[i - 1].policy : &config->policy;
        vec_each (kind, &policy->stateful)
            strings_add(arena, &stateful, kind);
        vec_each (kind, &policy->stateless)
            strings_add(arena, &stateless, kind);
    }
    check_kinds(&exam, &kinds, "`policy.stateful`", &stateful);
    check_kinds(&exam, &kinds, "`policy.stateless`", &stateless);
    check_clusters(&exam, config, fleet);
}
