#include "config/repositories.h"

#include <glob.h>
#include <limits.h>

#include "base/file.h"
#include "base/path.h"
#include "git/repo.h"

/* `seen` holds real paths, so that symlinks lead neither in circles nor to a repository twice. */
static void collect(Arena *arena, const char *dir, Map *seen, Strings *found) {
    char real[PATH_MAX];
    if (!file_is_dir(dir) || !realpath(dir, real))
        return;
    dir = str_copy(arena, real);
    if (!map_add(arena, seen, dir, NULL))
        return;
    const char *dot_git = path_join(arena, dir, ".git");
    Error ignored = error_in(arena);
    Strings names;
    if (file_is_dir(dot_git))
        collect(arena, dot_git, seen, found);
    else if (repo_exists(dir))
        vec_push(arena, found, dir);
    else if (file_list(arena, dir, &names, &ignored))
        vec_each (name, &names)
            collect(arena, path_join(arena, dir, name), seen, found);
}

Strings repositories_under(Arena *arena, const char *dir) {
    Strings found = {0};
    collect(arena, dir, &(Map){0}, &found);
    strings_sort(&found);
    return found;
}

Strings repositories_matching(Arena *arena, const Strings *patterns) {
    Strings found = {0};
    Map seen = {0};
    vec_each (pattern, patterns) {
        glob_t matches = {0};
        if (glob(pattern, GLOB_NOCHECK, NULL, &matches) == 0)
            for (size_t i = 0; i < matches.gl_pathc; i++)
                collect(arena, matches.gl_pathv[i], &seen, &found);
        globfree(&matches);
    }
    strings_sort(&found);
    return found;
}

Strings config_repositories(Arena *arena, const Config *config) {
    Strings found = repositories_matching(arena, &config->repositories), guarded = {0};
    vec_each (dir, &found)
        if (file_is_dir(path_join(arena, dir, "custody")))
            vec_push(arena, &guarded, dir);
    return guarded;
}

bool repository_is_wiki(const char *git_dir) {
    return str_ends(git_dir, ".wiki.git");
}

static size_t length_without_git(const char *git_dir) {
    return strlen(git_dir) - strlen(str_ends(git_dir, "/.git")  ? "/.git"
                                    : str_ends(git_dir, ".git") ? ".git"
                                                                : "");
}

static bool ends_with_parts(const char *path, size_t len, const char *parts) {
    size_t tail = strlen(parts);
    return tail < len && path[len - tail - 1] == '/' && memcmp(path + len - tail, parts, tail) == 0;
}

bool repository_is_called(const char *git_dir, const char *name) {
    return ends_with_parts(git_dir, length_without_git(git_dir), name) ||
           (!str_eq(name, ".git") && ends_with_parts(git_dir, strlen(git_dir), name));
}

static bool is_unique(const char *name, const char *git_dir, const Strings *all) {
    vec_each (other, all)
        if (repository_is_called(other, name) && !str_eq(other, git_dir))
            return false;
    return true;
}

const char *repository_name(Arena *arena, const char *git_dir, const Strings *all) {
    const char *path = str_copy_n(arena, git_dir, length_without_git(git_dir));
    for (size_t at = strlen(path); at > 0; at--)
        if (path[at - 1] == '/' && is_unique(path + at, git_dir, all))
            return path + at;
    return git_dir + 1;
}
