#include "install/hook_dir.h"

#include "base/file.h"
#include "base/path.h"
#include "install/owner.h"

/* How far above the directory of its repositories Forgejo's data may start, that one included. */
enum { FORGEJO_LEVELS = 3 };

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

static bool holds_forge_hooks(Arena *arena, const char *dir) {
    return file_exists(path_join(arena, dir, "pre-receive.d/gitea"));
}

/* Whether Forgejo's home lies near, where its defaults, images and packages put it. */
static bool is_near_forgejo(Arena *arena, const Repo *repo) {
    const char *dir = path_dir(arena, repo->git_dir);
    for (int up = 0; up < FORGEJO_LEVELS && *dir; up++) {
        dir = path_dir(arena, dir);
        for (const char *const *data = WORDS(".", "data", "gitea", "forgejo"); *data; data++)
            if (holds_forge_hooks(arena, str_format(arena, "%s/%s/home/hooks", dir, *data)))
                return true;
    }
    return false;
}

static const char *named_host(Arena *arena, const Repo *repo) {
    Bytes text;
    return file_read(arena, path_join(arena, repo->git_dir, "custody/" HOST_FILE), &text,
                     &(Error){.arena = arena})
               ? str_trim(arena, text.data)
               : NULL;
}

static HookDir on_forge(Arena *arena, const Repo *repo, const char *host, bool guessed) {
    return (HookDir){
        .host = host, .dir = path_join(arena, repo->git_dir, "hooks"), .drop_in = true, .guessed = guessed};
}

HookDir hook_dir_within(Arena *arena, const Repo *repo, bool drop_in) {
    return (HookDir){.dir = path_join(arena, repo->git_dir, "hooks"), .drop_in = drop_in};
}

HookDir hook_dir_of(Arena *arena, const Repo *repo) {
    const char *named = named_host(arena, repo);
    const char *hooks = path_join(arena, repo->git_dir, "hooks");
    const char *custom_hooks = path_join(arena, repo->git_dir, "custom_hooks");
    if (named ? str_eq(named, "gitlab")
              : file_is_dir(custom_hooks) || strstr(repo->git_dir, "/@hashed/") ||
                    strstr(repo->git_dir, "/@cluster/"))
        return (HookDir){.host = "GitLab", .dir = custom_hooks, .drop_in = true};
    if (str_eq(named, "gitea") || str_eq(named, "forgejo"))
        return on_forge(arena, repo, str_eq(named, "gitea") ? "Gitea" : "Forgejo", false);
    bool marked = !named && holds_forge_hooks(arena, hooks), near = !named && is_near_forgejo(arena, repo);
    const char *elsewhere = hooks_path(arena, repo);
    if (elsewhere && !str_eq(elsewhere, hooks)) {
        /* Forgejo writes those anew at each start. */
        if (holds_forge_hooks(arena, elsewhere))
            return on_forge(arena, repo, "Forgejo", false);
        /* A forge has a git config of its own, in which this setting may be absent. */
        return (HookDir){.host = "core.hooksPath",
                         .dir = elsewhere,
                         .shared = !path_within(repo->git_dir, elsewhere),
                         .guessed = marked || near};
    }
    if (marked || near)
        return on_forge(arena, repo, marked ? "Gitea or Forgejo" : "Forgejo", !marked);
    bool gitolite =
        named ? str_eq(named, "gitolite") : file_exists(path_join(arena, repo->git_dir, "gl-conf"));
    return (HookDir){
        .host = gitolite ? "gitolite" : "plain git", .dir = hooks, .guessed = !named && !gitolite};
}

const char *hook_script(Arena *arena, const HookDir *hooks, const char *hook) {
    return str_format(arena, "%s/%s%s", hooks->dir, hook, hooks->drop_in ? ".d/custody" : "");
}
