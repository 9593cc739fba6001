/* Opening a repository. */
#include "git/repo.h"

#include <git2.h>
#include <limits.h>
#include <strings.h>

#include "base/attempt.h"
#include "base/buf.h"
#include "base/file.h"
#include "base/path.h"
#include "git/kept.h"

void repo_error(Error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *what = str_vformat(err->arena, format, args);
    va_end(args);
    const git_error *last = git_error_last();
    error_set(err, ERROR_SYSTEM, NOWHERE, "%s: %s", what, last ? last->message : "unknown cause");
}

static bool is_git_dir(Arena *arena, const char *dir) {
    return file_exists(path_join(arena, dir, "HEAD")) && file_is_dir(path_join(arena, dir, "objects")) &&
           file_exists(path_join(arena, dir, "refs"));
}

bool repo_exists(const char *dir) {
    Arena *scratch = arena_new(NULL, "look-up");
    bool exists = file_exists(path_join(scratch, dir, ".git")) || is_git_dir(scratch, dir);
    arena_free(scratch);
    return exists;
}

static const char *absolute(Arena *arena, const char *path) {
    char real[PATH_MAX];
    return str_copy(arena, realpath(path, real) ? real : path);
}

const char *repo_enclosing(Arena *arena, const char *dir) {
    for (const char *up = absolute(arena, dir); *up && !str_eq(up, "/"); up = path_dir(arena, up))
        if (repo_exists(up))
            return up;
    return dir;
}

static const char *setting_in(Arena *arena, const git_config *config, const char *name) {
    git_buf value = {0};
    const char *text =
        git_config_get_string_buf(&value, config, name) == 0 ? str_copy(arena, value.ptr) : NULL;
    git_buf_dispose(&value);
    return text;
}

const char *repo_setting(const Repo *repo, const char *name) {
    git_config *config = NULL;
    const char *text =
        git_repository_config(&config, repo->git) == 0 ? setting_in(repo->arena, config, name) : NULL;
    git_config_free(config);
    return text;
}

/* git_remote_list leaks memory for each setting that is no remote. */
Strings repo_remotes(const Repo *repo) {
    Strings names = {0};
    git_config *config = NULL;
    git_config_iterator *settings = NULL;
    git_config_entry *setting;
    bool readable =
        git_repository_config(&config, repo->git) == 0 && git_config_iterator_new(&settings, config) == 0;
    while (readable && git_config_next(&setting, settings) == 0) {
        const char *name = str_after(setting->name, "remote.");
        if (str_ends(name, ".url"))
            strings_add(repo->arena, &names, str_copy_n(repo->arena, name, strlen(name) - strlen(".url")));
    }
    git_config_iterator_free(settings);
    git_config_free(config);
    return names;
}

bool repo_set(const Repo *repo, const char *name, const char *value, Error *err) {
    git_config *config = NULL;
    int status = git_repository_config(&config, repo->git);
    if (!status)
        status = value ? git_config_set_string(config, name, value) : git_config_delete_entry(config, name);
    git_config_free(config);
    return !status || (!value && status == GIT_ENOTFOUND) || repo_fail(err, "cannot set %s", name);
}

/* Depending on its version, libgit2 refuses SHA-256 and reftable with no advice, or opens them and finds
 * nothing. */
static bool format_readable(Arena *arena, const char *git_dir, Error *err) {
    git_config *config = NULL;
    if (git_config_open_ondisk(&config, path_join(arena, git_dir, "config")) != 0)
        return true;
    const char *objects = setting_in(arena, config, "extensions.objectformat");
    const char *refs = setting_in(arena, config, "extensions.refstorage");
    git_config_free(config);
    if (objects && strcasecmp(objects, "sha1") != 0)
        return fail(err,
                    "%s names its objects by %s, which libgit2 cannot read; make it anew with `git init "
                    "--object-format=sha1` and fill it by `git fast-export --all | git fast-import`",
                    git_dir, objects);
    if (refs && strcasecmp(refs, "files") != 0)
        return fail(err,
                    "%s keeps its refs as %s, which libgit2 cannot read; run `git refs migrate "
                    "--ref-format=files` in it",
                    git_dir, refs);
    return true;
}

static void release(void *repo) {
    git_repository_free(((Repo *)repo)->git);
}

Repo *repo_open_without_kept(Arena *arena, const char *dir, Error *err) {
    repo_library_init();
    Repo *repo = NEW(arena, Repo);
    repo->arena = arena;
    arena_defer(arena, release, repo);
    bool bare = is_git_dir(arena, dir) && !file_exists(path_join(arena, dir, ".git"));
    const char *expected = absolute(arena, bare ? dir : path_join(arena, dir, ".git"));
    if (!format_readable(arena, expected, err))
        return NULL;
    int status = bare ? git_repository_open_bare(&repo->git, dir)
                      : git_repository_open_ext(&repo->git, dir, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL);
    if (status) {
        repo_error(err, "cannot open the repository %s", dir);
        return NULL;
    }
    repo->git_dir = absolute(arena, git_repository_commondir(repo->git));
    const char *work_dir = git_repository_workdir(repo->git);
    repo->work_dir = work_dir ? absolute(arena, work_dir) : NULL;
    /* A linked work tree has its config elsewhere. */
    return str_eq(repo->git_dir, expected) || format_readable(arena, repo->git_dir, err) ? repo : NULL;
}

Repo *repo_open(Arena *arena, const char *dir, Error *err) {
    Repo *repo = repo_open_without_kept(arena, dir, err);
    if (repo)
        kept_attach(repo);
    return repo;
}

/* Takes one path from a list that git has joined with colons, and C-quoted where it had to. */
static const char *take_listed_path(Arena *arena, const char **list) {
    Buf path = buf_new(arena);
    const char *at = *list;
    char end = *at == '"' ? *at++ : ':';
    for (; *at && *at != end; at++) {
        char c = *at;
        if (end == '"' && c == '\\' && strspn(at + 1, "01234567") >= 3) {
            c = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 3;
        } else if (end == '"' && c == '\\' && at[1]) {
            c = *++at == 'n' ? '\n' : *at == 't' ? '\t' : *at;
        }
        buf_add_char(&path, c);
    }
    at += *at == '"';
    *list = at + (*at == ':');
    return path.data;
}

bool repo_add_quarantine(Repo *repo, Error *err) {
    Arena *arena = repo->arena;
    Strings dirs = {0};
    for (const char *const *name = WORDS("GIT_QUARANTINE_PATH", "GIT_OBJECT_DIRECTORY"); *name; name++)
        if (!str_empty(getenv(*name)))
            strings_add(arena, &dirs, absolute(arena, getenv(*name)));
    for (const char *list = getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES"); !str_empty(list);)
        strings_add(arena, &dirs, absolute(arena, take_listed_path(arena, &list)));

    git_odb *odb;
    if (git_repository_odb(&odb, repo->git))
        return repo_fail(err, "cannot open the objects of %s", repo->git_dir);
    bool added = true;
    vec_each (dir, &dirs)
        if (added && git_odb_add_disk_alternate(odb, dir))
            added = repo_fail(err, "cannot read the pushed objects in %s", dir);
    git_odb_free(odb);
    return added;
}
