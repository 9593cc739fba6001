#include "install/owner.h"

#include <errno.h>
#include <git2.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/path.h"
#include "git/repo.h"

/* The saved id stays root's meanwhile. A child process does not inherit it. */
static bool started_as_root(void) {
    uid_t real, effective, saved;
    return getresuid(&real, &effective, &saved) == 0 && saved == 0;
}

/* NULL unless root looks at another user's directory. */
static const struct passwd *other_owner(const char *dir) {
    struct stat info;
    return started_as_root() && stat(dir, &info) == 0 && info.st_uid != 0 ? getpwuid(info.st_uid) : NULL;
}

void act_as_owner_of(Arena *arena, const char *path) {
    if (!started_as_root())
        return;
    bool is_root = setresuid(0, 0, 0) == 0;
    struct stat info = {0};
    while (!str_empty(path) && stat(path, &info) != 0)
        path = path_dir(arena, path);
    /* Only to reach what the owner reaches; a sandbox may forbid it, and then root's groups serve. */
    const struct passwd *owner = getpwuid(info.st_uid);
    if (owner)
        initgroups(owner->pw_name, owner->pw_gid);
    if (!is_root || setgid(info.st_gid) || setresuid(info.st_uid, info.st_uid, 0))
        abandon(ERROR_SYSTEM, "cannot act as the repository's owner: %s", strerror(errno));
}

const char *stand_in_for_owner(Arena *arena, const char *dir) {
    const struct passwd *owner = other_owner(dir);
    if (!owner)
        return NULL;
    const char *name = str_copy(arena, owner->pw_name), *home = str_copy(arena, owner->pw_dir);
    act_as_owner_of(arena, dir);
    if (!repo_exists(dir)) {
        act_as_owner_of(arena, NULL);
        return NULL;
    }
    setenv("HOME", home, 1);
    unsetenv("XDG_CONFIG_HOME");
    return name;
}

const char *home_for_repository(Arena *arena, const char *dir) {
    const struct passwd *owner = other_owner(dir);
    return str_copy(arena, owner ? owner->pw_dir : getenv("HOME"));
}

void use_git_config_for(Arena *arena, const char *dir) {
    const struct passwd *owner = other_owner(dir);
    const char *home = owner ? str_copy(arena, owner->pw_dir) : NULL; /* NULL is libgit2's default */
    repo_library_init();
    git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, GIT_CONFIG_LEVEL_GLOBAL, home);
    git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, GIT_CONFIG_LEVEL_XDG,
                     home ? path_join(arena, home, ".config/git") : NULL);
}
