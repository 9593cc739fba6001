#include "install/hook_dir.h"

#include "base/file.h"
#include "base/path.h"
#include "install/owner.h"

const char *const hook_names[] = {"pre-receive", "post-receive", NULL};

static const char *hooks_path(Arena *arena, const Repo *repo) {
    const char *path = repo_setting(repo, "core.hooksPath");
    if (str_empty(path))
        return NULL;
    if (str_starts(path, "~/"))
        return path_join(arena, str_or(home_for_repository(arena, repo->git_dir), "/"), path + 1);
    /* A receive hook runs in the git directory, even where there is a work tree. */
    return *path == '/' ? path_clean(arena, path) : path_join(arena, repo->git_dir, path);
}

HookDir hook_dir_of(Arena *arena, const Repo *repo) {
    const char *hooks = path_join(arena, repo->git_dir, "hooks");
    const char *custom_hooks = path_join(arena, repo->git_dir, "custom_hooks");
    if (file_is_dir(custom_hooks) || strstr(repo->git_dir, "/@hashed/") ||
        strstr(repo->git_dir, "/@cluster/"))
        return (HookDir){.host = "GitLab", .dir = custom_hooks, .drop_in = true};
    const char *elsewhere = hooks_path(arena, repo);
    if (elsewhere && !str_eq(elsewhere, hooks))
        return (HookDir){
            .host = "core.hooksPath", .dir = elsewhere, .shared = !path_within(repo->git_dir, elsewhere)};
    if (file_exists(path_join(arena, hooks, "pre-receive.d/gitea")))
        return (HookDir){.host = "Gitea or Forgejo", .dir = hooks, .drop_in = true};
    bool gitolite = file_exists(path_join(arena, repo->git_dir, "gl-conf"));
    return (HookDir){.host = gitolite ? "gitolite" : "plain git", .dir = hooks};
}

const char *hook_script(Arena *arena, const HookDir *hooks, const char *hook) {
    return str_format(arena, "%s/%s%s", hooks->dir, hook, hooks->drop_in ? ".d/custody" : "");
}
