#include "git/tree.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/attempt.h"
#include "base/buf.h"
#include "base/limits.h"
#include "git/oid.h"
#include "snapshot/backend.h"
#include "snapshot/compose.h"

#define EMPTY_TREE "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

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

/* One entry of a git tree. */
typedef struct {
    Bytes raw;
    const char *name;
    EntryKind kind;
    Digest id;
} TreeRow;

/* Takes the first entry off `rest`; false at the end. Parsed here because libgit2 lets through names that
 * no checkout would write as they stand. */
static bool next_row(Bytes *rest, TreeRow *row) {
    if (rest->len == 0)
        return false;
    char *space;
    unsigned long mode = strtoul(rest->data, &space, 8);
    if (*space != ' ' || (size_t)(rest->data + rest->len - space) < strlen(space) + 1 + DIGEST_SIZE)
        abandon(ERROR_INVALID, "the git tree is malformed");
    const char *name = space + 1, *id = name + strlen(name) + 1;
    if (!*name || str_eq(name, ".") || str_eq(name, "..") || strchr(name, '/') || strlen(name) > NAME_MAX)
        abandon(ERROR_INVALID, "the git tree holds the name '%.100s', which no checkout can write", name);
    *row = (TreeRow){{rest->data, (size_t)(id + DIGEST_SIZE - rest->data)}, name, kind_of(mode), {{0}}};
    memcpy(row->id.bytes, id, DIGEST_SIZE);
    *rest = (Bytes){rest->data + row->raw.len, rest->len - row->raw.len};
    return true;
}

static const Entry *child_of(const Entry *dir, const TreeRow *row) {
    const Content *own = dir->content;
    return entry_new(
        row->name, entry_child_origin(dir, row->name), row->kind,
        (Content){.store = own->store, .backend = own->backend, .source = own->source, .id = row->id});
}

/* Whether the entry is a tree with no file below it. git can store one, but no checkout makes a directory
 * of it. Nearly every tree shows a file at once. */
static bool is_bare_tree(const Entry *parent, const TreeRow *row, int64_t depth) {
    if (row->kind != ENTRY_DIR)
        return false;
    Store *store = parent->content->store;
    Bytes known = cache_get(store->cache, row->id, 0);
    if (known.data)
        return known.len == 1;
    const char *id = digest_hex(store->arena, row->id);
    if (str_eq(id, EMPTY_TREE) || map_has(&store->bare_trees, id))
        return true;
    if (depth > limits.nesting)
        abandon(ERROR_LIMIT, "directories nest more than %lld deep (limits.nesting)",
                (long long)limits.nesting);
    const Entry *dir = child_of(parent, row);
    Bytes tree = read_object(dir);
    TreeRow child;
    for (Bytes rest = tree; next_row(&rest, &child);)
        if (child.kind != ENTRY_DIR)
            return false;
    for (Bytes rest = tree; next_row(&rest, &child);)
        if (!is_bare_tree(dir, &child, depth + 1))
            return false;
    map_put(store->arena, &store->bare_trees, id, NULL);
    return true;
}

/* The tree without its bare trees. A push looks into hundreds of small ones, and unpacking each costs
 * more than all else about it. */
static Bytes read_tree(const Entry *dir) {
    Store *store = dir->content->store;
    Bytes in = cache_get(store->cache, dir->content->id, 0);
    if (in.data)
        return (Bytes){in.data, in.len - 1};
    Buf kept = buf_new(store->arena);
    TreeRow row;
    for (Bytes rest = read_object(dir); next_row(&rest, &row);)
        if (!is_bare_tree(dir, &row, 1))
            buf_add(&kept, row.raw.data, row.raw.len);
    Bytes tree = kept.len ? buf_bytes(&kept) : bytes_of("");
    cache_put(store->cache, dir->content->id, (Bytes){tree.data, tree.len + 1});
    return tree;
}

static Entries list_tree(const Entry *dir) {
    Entries children = {0};
    TreeRow row;
    for (Bytes rest = read_tree(dir); next_row(&rest, &row);)
        vec_push(entry_arena(dir), &children, child_of(dir, &row));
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
