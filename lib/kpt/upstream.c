#include "kpt/upstream.h"

#include "base/path.h"

static const char *without_credentials(Arena *arena, const char *url) {
    const char *scheme_end = strstr(url, "://");
    const char *host = scheme_end ? scheme_end + strlen("://") : NULL;
    const char *at = host ? memrchr(host, '@', strcspn(host, "/")) : NULL;
    return at ? str_format(arena, "%.*s%s", (int)(host - url), url, at + 1) : url;
}

Upstream upstream_read(Arena *arena, const Node *git) {
    return (Upstream){without_credentials(arena, node_str(git, "repo")), node_str(git, "directory"),
                      node_str(git, "ref"), node_str(git, "commit")};
}

Upstream upstream_fetched(Arena *arena, const Node *kptfile) {
    const Node *lock = node_at(kptfile, "upstreamLock.git");
    return upstream_read(arena, lock ? lock : node_at(kptfile, "upstream.git"));
}

static Upstream upstream_in(Arena *arena, const Entry *file) {
    Error ignored = error_in(arena);
    const Documents *documents = file && file->kind == ENTRY_FILE ? entry_documents(file, &ignored) : NULL;
    return upstream_fetched(arena, documents && documents->roots.len ? documents->roots.items[0] : NULL);
}

static bool upstream_eq(Upstream a, Upstream b) {
    return str_eq(a.repo, b.repo) && str_eq(a.directory, b.directory) && str_eq(a.ref, b.ref) &&
           str_eq(a.commit, b.commit);
}

UpstreamChanges upstream_changes(Arena *arena, const Snapshot *before, const Snapshot *after) {
    UpstreamChanges changes = {0};
    FileChanges files = snapshot_diff(arena, before, after);
    vec_each (file, &files) {
        if (!str_eq(path_base(file.path), KPTFILE))
            continue;
        UpstreamChange change = {path_display(path_dir(arena, file.path)), upstream_in(arena, file.before),
                                 upstream_in(arena, file.after)};
        if ((*change.before.repo || *change.after.repo) && !upstream_eq(change.before, change.after))
            vec_push(arena, &changes, change);
    }
    return changes;
}

static Upstream upstream_copy(Arena *arena, Upstream upstream) {
    return (Upstream){str_copy(arena, upstream.repo), str_copy(arena, upstream.directory),
                      str_copy(arena, upstream.ref), str_copy(arena, upstream.commit)};
}

UpstreamChanges upstream_changes_detach(Arena *arena, const UpstreamChanges *changes) {
    UpstreamChanges copies = {0};
    vec_each (change, changes)
        vec_push(arena, &copies,
                 (UpstreamChange){str_copy(arena, change.package), upstream_copy(arena, change.before),
                                  upstream_copy(arena, change.after)});
    return copies;
}
