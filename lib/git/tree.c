#include "git/tree.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/attempt.h"
#include "git/oid.h"
#include "snapshot/backend.h"
#include "snapshot/compose.h"

enum { MODE_SUBMODULE = 0160000 };

static _Noreturn void give_up(const Entry *entry) {
    Error err = error_in(store_arena(entry->content->store));
    repo_error(&err, "cannot read '%s' from git", entry->origin);
    abandon(ERROR_SYSTEM, "%s", err.message);
}

static git_oid oid_of(const Entry *entry) {
    git_oid oid;
    git_oid_fromraw(&oid, entry->content->id.bytes);
    return oid;
}

static size_t object_size(const Entry *entry) {
    git_oid oid = oid_of(entry);
    size_t size;
    git_object_t type, wanted = entry->kind == ENTRY_DIR ? GIT_OBJECT_TREE : GIT_OBJECT_BLOB;
    if (git_odb_read_header(&size, &type, (git_odb *)entry->content->source, &oid))
        give_up(entry);
    if (type != wanted) {
        attempt_progress(entry->origin);
        abandon(ERROR_INVALID, "the git tree calls a %s a %s", git_object_type2string(type),
                git_object_type2string(wanted));
    }
    return size;
}

/* The size is asked first, as a small compressed object can be a huge file. */
static Bytes read_object(const Entry *entry) {
    git_oid oid = oid_of(entry);
    size_t size = entry_size(entry);
    entry_check_size(entry, size);
    char *data = arena_grow(store_arena(entry->content->store), NULL, 0, size + 1);
    git_odb_object *object;
    if (git_odb_read(&object, (git_odb *)entry->content->source, &oid))
        give_up(entry);
    bool whole = git_odb_object_size(object) == size;
    if (whole)
        *(char *)mempcpy(data, git_odb_object_data(object), size) = '\0';
    git_odb_object_free(object);
    if (!whole)
        give_up(entry);
    return (Bytes){data, size};
}

static EntryKind kind_of(unsigned long mode) {
    if ((mode & S_IFMT) == MODE_SUBMODULE)
        return ENTRY_SUBMODULE;
    return S_ISDIR(mode) ? ENTRY_DIR : S_ISLNK(mode) ? ENTRY_SYMLINK : ENTRY_FILE;
}

/* A push looks into hundreds of small trees, and unpacking each costs more than all else about it. */
static Bytes read_tree(const Entry *dir) {
    Cache *cache = dir->content->store->cache;
    Bytes in = cache_get(cache, dir->content->id, 0);
    if (in.data)
        return (Bytes){in.data, in.len - 1};
    Bytes tree = read_object(dir);
    cache_put(cache, dir->content->id, (Bytes){tree.data, tree.len + 1});
    return tree;
}

/* git can store one, but no checkout makes a directory of it. */
static bool is_empty_tree(const Entry *entry) {
    git_oid oid = oid_of(entry);
    return entry->kind == ENTRY_DIR && git_oid_streq(&oid, "4b825dc642cb6eb9a060e54bf8d69288fbee4904") == 0;
}

/* Parsed here because libgit2 lets through names that no checkout would write as they stand. */
static Entries list_tree(const Entry *dir) {
    Bytes tree = read_tree(dir);
    Content content = {
        .store = dir->content->store, .backend = dir->content->backend, .source = dir->content->source};
    Entries children = {0};
    for (const char *at = tree.data, *end = at + tree.len; at < end; at += DIGEST_SIZE) {
        char *space;
        unsigned long mode = strtoul(at, &space, 8);
        if (*space != ' ' || (size_t)(end - space) < strlen(space) + 1 + DIGEST_SIZE)
            abandon(ERROR_INVALID, "the git tree is malformed");
        const char *name = space + 1;
        if (!*name || str_eq(name, ".") || str_eq(name, "..") || strchr(name, '/') || strlen(name) > NAME_MAX)
            abandon(ERROR_INVALID, "the git tree holds the name '%.100s', which no checkout can write", name);
        at = name + strlen(name) + 1;
        memcpy(content.id.bytes, at, DIGEST_SIZE);
        const Entry *child = entry_new(name, entry_child_origin(dir, name), kind_of(mode), content);
        if (!is_empty_tree(child))
            vec_push(store_arena(content.store), &children, child);
    }
    return children;
}

const Snapshot *snapshot_of_commit(Store *store, const Repo *repo, const char *commit, Error *err) {
    static const Backend git = {list_tree, read_object, object_size};
    if (!commit)
        return snapshot_empty(store);
    git_oid oid;
    git_commit *found;
    git_odb *odb;
    if (!oid_parse(repo_resolve(store_arena(store), repo, commit, err), &oid))
        return NULL;
    if (git_repository_odb(&odb, repo->git) || git_commit_lookup(&found, repo->git, &oid)) {
        repo_error(err, "cannot read the commit %s", commit);
        return NULL;
    }
    git_odb_free(odb); /* the repository keeps it */
    Content content = {.store = store, .backend = &git, .source = odb};
    memcpy(content.id.bytes, git_commit_tree_id(found)->id, DIGEST_SIZE);
    git_commit_free(found);
    return snapshot_new(entry_new("", "", ENTRY_DIR, content));
}

typedef struct {
    const Repo *repo;
    git_index *index;
} WorkTree;

static bool is_tracked(const WorkTree *tree, const char *path, const Entry *entry) {
    if (entry->kind != ENTRY_DIR)
        return git_index_find(NULL, tree->index, path) == 0;
    return git_index_find_prefix(NULL, tree->index, str_format(tree->repo->arena, "%s/", path)) == 0;
}

/* git knows no empty directories, and does not look into a repository within the repository. */
static bool would_be_committed(void *context, const char *path, const Entry *entry) {
    const WorkTree *tree = context;
    int ignored = 0;
    if (!is_tracked(tree, path, entry) && git_ignore_path_is_ignored(&ignored, tree->repo->git, path) == 0 &&
        ignored)
        return false;
    if (entry->kind != ENTRY_DIR)
        return true;
    if (repo_exists(str_format(tree->repo->arena, "%s/%s", tree->repo->work_dir, path)))
        return false;
    const Entries *children = entry_children(entry);
    vec_each (child, children)
        if (would_be_committed(context, child->origin, child))
            return true;
    return false;
}

static void release_index(void *tree) {
    git_index_free(((WorkTree *)tree)->index);
}

const Snapshot *snapshot_of_work_tree(Store *store, const Repo *repo, Error *err) {
    WorkTree *tree = NEW(store_arena(store), WorkTree);
    tree->repo = repo;
    arena_defer(store_arena(store), release_index, tree);
    if (git_repository_index(&tree->index, repo->git)) {
        repo_error(err, "cannot read the index of %s", repo->work_dir);
        return NULL;
    }
    const Snapshot *all = snapshot_of_directory(store, repo->work_dir, err);
    return all ? snapshot_filter(all, would_be_committed, tree, (Digest){{0}}) : NULL;
}
