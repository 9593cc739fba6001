#include "kpt/upstream.h"

#include "base/path.h"
#include "base/url.h"
#include "kpt/package.h"

Upstream upstream_read(Arena *arena, const Node *git) {
    return (Upstream){url_without_credentials(arena, node_str(git, "repo")), node_str(git, "directory"),
                      node_str(git, "ref"), node_str(git, "commit")};
}

Upstream upstream_fetched(Arena *arena, const Node *kptfile) {
    const Node *lock = node_at(kptfile, "upstreamLock.git");
    return upstream_read(arena, lock ? lock : node_at(kptfile, "upstream.git"));
}

static bool upstream_eq(Upstream a, Upstream b) {
    return str_eq(a.repo, b.repo) && str_eq(a.directory, b.directory) && str_eq(a.ref, b.ref) &&
           str_eq(a.commit, b.commit);
}

static Upstream upstream_copy(Arena *arena, Upstream upstream) {
    return (Upstream){str_copy(arena, upstream.repo), str_copy(arena, upstream.directory),
                      str_copy(arena, upstream.ref), str_copy(arena, upstream.commit)};
}

UpstreamChanges upstream_changes(Arena *arena, const FileChanges *files) {
    UpstreamChanges changes = {0};
    vec_each (file, files) {
        if (!str_eq(path_base(file.path), KPTFILE))
            continue;
        UpstreamChange change = {path_display(path_dir(arena, file.path)),
                                 upstream_fetched(arena, first_document(arena, file.before)),
                                 upstream_fetched(arena, first_document(arena, file.after))};
        if ((*change.before.repo || *change.after.repo) && !upstream_eq(change.before, change.after))
            vec_push(arena, &changes,
                     (UpstreamChange){str_copy(arena, change.package), upstream_copy(arena, change.before),
                                      upstream_copy(arena, change.after)});
    }
    return changes;
}
