/* Each pack has a directory NAME, and beside it a file NAME.refs with a line "ID REF" for each commit.
 * That file is made first and deleted last, so an interrupted run leaves nothing that is never pruned. */
#include "git/kept.h"

#include <errno.h>
#include <git2/sys/odb_backend.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/file.h"
#include "base/path.h"
#include "git/oid.h"

#define LIST_SUFFIX ".refs"

static const char *kept_dir(Arena *arena, const Repo *repo) {
    return path_append(arena, repo->git_dir, "custody/kept");
}

/* The paths in a directory; none if it cannot be read. */
static Strings paths_in(Arena *arena, const char *dir) {
    Strings names = {0}, paths = {0};
    if (file_is_dir(dir) && file_list(arena, dir, &names, &(Error){.arena = arena}))
        vec_each (name, &names)
            vec_push(arena, &paths, path_append(arena, dir, name));
    return paths;
}

/* Whatever the umask: pushers and the daemon may be different users. */
static bool make_dir(const char *path, mode_t mode, Error *err) {
    return (mkdir(path, mode) == 0 ? chmod(path, mode) == 0 : errno == EEXIST) ||
           fail(err, "cannot create %s: %s", path, strerror(errno));
}

static bool write_pack(const Repo *repo, const Refs *commits, const char *dir, mode_t mode, Error *err) {
    git_packbuilder *builder = NULL;
    int status = git_packbuilder_new(&builder, repo->git);
    git_oid oid;
    vec_each (commit, commits)
        if (!status && oid_parse(commit.id, &oid))
            status = git_packbuilder_insert_recur(builder, &oid, NULL);
    bool written = (!status && git_packbuilder_write(builder, dir, mode, NULL, NULL) == 0) ||
                   repo_fail(err, "cannot write a pack in %s", dir);
    git_packbuilder_free(builder);
    return written;
}

static bool add_pack(Arena *arena, const Repo *repo, const Refs *commits, Error *err) {
    const char *top = kept_dir(arena, repo);
    struct stat state;
    if (stat(path_dir(arena, top), &state) != 0)
        return fail(err, "cannot create %s: %s", top, strerror(errno));
    Buf list = buf_new(arena);
    vec_each (commit, commits)
        buf_printf(&list, "%s %s\n", commit.id, commit.name);
    const char *dir = path_append(arena, top, digest_hex(arena, digest_of(buf_bytes(&list))));
    mode_t mode = state.st_mode & 07777;
    return make_dir(top, mode, err) &&
           file_write(str_format(arena, "%s" LIST_SUFFIX, dir), buf_bytes(&list), mode & 0666, err) &&
           make_dir(dir, mode, err) && write_pack(repo, commits, dir, mode & 0444, err);
}

bool kept_add(const Repo *repo, const Refs *commits, Error *err) {
    Arena *arena = arena_new(repo->arena, "keeping commits");
    bool added = commits->len == 0 || add_pack(arena, repo, commits, err);
    arena_free(arena);
    return added;
}

static bool lists_needed(Arena *arena, const char *path, bool (*is_needed)(void *, Ref), void *context) {
    Bytes text;
    if (!file_read(arena, path, &text, &(Error){.arena = arena}))
        return true;
    Strings lines = str_split(arena, text.data, '\n');
    vec_each (line, &lines) {
        Strings words = str_split(arena, line, ' ');
        if (words.len == 2 && is_needed(context, (Ref){words.items[1], words.items[0]}))
            return true;
    }
    return false;
}

void kept_prune(const Repo *repo, bool (*is_needed)(void *context, Ref commit), void *context) {
    Arena *arena = arena_new(repo->arena, "pruning commits");
    Strings lists = paths_in(arena, kept_dir(arena, repo));
    vec_each (list, &lists) {
        if (!str_ends(list, LIST_SUFFIX) || lists_needed(arena, list, is_needed, context))
            continue;
        const char *dir = str_copy_n(arena, list, strlen(list) - strlen(LIST_SUFFIX));
        Strings files = paths_in(arena, dir);
        vec_each (file, &files)
            unlink(file);
        if (rmdir(dir) == 0 || errno == ENOENT)
            unlink(list);
    }
    arena_free(arena);
}

static void attach_pack(const Repo *repo, const char *index) {
    git_odb *odb = NULL;
    git_odb_backend *pack;
    if (git_repository_odb(&odb, repo->git) == 0 && git_odb_backend_one_pack(&pack, index) == 0) {
        /* libgit2 writes no object that it believes to exist, and these will not last. */
        pack->exists = NULL;
        pack->freshen = NULL;
        if (git_odb_add_alternate(odb, pack, 0) != 0)
            pack->free(pack);
    }
    git_odb_free(odb);
}

void kept_attach(const Repo *repo) {
    Arena *arena = arena_new(repo->arena, "kept commits");
    Strings dirs = paths_in(arena, kept_dir(arena, repo));
    vec_each (dir, &dirs) {
        Strings files = paths_in(arena, dir);
        vec_each (file, &files)
            if (str_ends(file, ".idx"))
                attach_pack(repo, file);
    }
    arena_free(arena);
}
