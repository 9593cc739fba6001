/* Reading commits and walking history. */
#include <strings.h>

#include "base/map.h"
#include "git/oid.h"
#include "git/repo.h"

static git_commit *find_commit(const Repo *repo, const char *rev, Error *err) {
    git_object *object = NULL, *commit = NULL;
    git_oid oid;
    int status = oid_parse(rev, &oid) ? git_object_lookup(&object, repo->git, &oid, GIT_OBJECT_ANY)
                                      : git_revparse_single(&object, repo->git, rev);
    if (!status)
        status = git_object_peel(&commit, object, GIT_OBJECT_COMMIT);
    git_object_free(object);
    if (status == GIT_ENOTFOUND || status == GIT_EINVALIDSPEC || status == GIT_EPEEL ||
        status == GIT_EUNBORNBRANCH)
        error_set(err, ERROR_INVALID, NOWHERE, "'%s' names no commit in this repository", rev);
    else if (status)
        repo_error(err, "cannot read '%s'", rev);
    return (git_commit *)commit;
}

const char *repo_resolve(Arena *arena, const Repo *repo, const char *rev, Error *err) {
    git_commit *commit = find_commit(repo, rev, err);
    const char *id = commit ? oid_hex(arena, git_commit_id(commit)) : NULL;
    git_commit_free(commit);
    return id;
}

static const char *person(Arena *arena, const git_signature *signature) {
    return str_format(arena, "%s <%s>", signature->name, signature->email);
}

const Commit *repo_commit(Arena *arena, const Repo *repo, const char *id, Error *err) {
    git_commit *found = find_commit(repo, id, err);
    if (!found)
        return NULL;
    Commit *commit = NEW(arena, Commit);
    commit->id = oid_hex(arena, git_commit_id(found));
    for (unsigned i = 0; i < git_commit_parentcount(found); i++)
        vec_push(arena, &commit->parents, oid_hex(arena, git_commit_parent_id(found, i)));
    commit->author = person(arena, git_commit_author(found));
    commit->committer = person(arena, git_commit_committer(found));
    if (__builtin_mul_overflow(git_commit_time(found), SECONDS(1), &commit->time))
        commit->time = 0;
    commit->subject = str_copy(arena, str_or(git_commit_summary(found), ""));
    commit->message = str_copy(arena, git_commit_message(found));
    git_commit_free(found);
    return commit;
}

Strings commit_trailers(Arena *arena, const Commit *commit, const char *key) {
    Strings values = {0};
    git_message_trailer_array all = {0};
    if (!strcasestr(commit->message, key) || git_message_trailers(&all, commit->message))
        return values;
    for (size_t i = 0; i < all.count; i++)
        if (strcasecmp(all.trailers[i].key, key) == 0)
            vec_push(arena, &values, str_trim(arena, all.trailers[i].value));
    git_message_trailer_array_free(&all);
    return values;
}

bool repo_is_ancestor(const Repo *repo, const char *ancestor, const char *descendant) {
    git_oid older, newer;
    return oid_parse(ancestor, &older) && oid_parse(descendant, &newer) &&
           (git_oid_equal(&older, &newer) || git_graph_descendant_of(repo->git, &newer, &older) == 1);
}

/* libgit2's walks fail at the edge of a shallow clone, which is what most CI jobs have. This one
 * lists what `tip` reaches and `hidden` lacks, nearest first, and takes an absent parent for none. */
static Map reach_in_shallow(Arena *arena, const Repo *repo, const char *tip, const Map *hidden,
                            ParentChoice walk) {
    Map reached = {0};
    Strings queue = {0};
    Error ignored = error_in(arena);
    if (tip)
        vec_push(arena, &queue, tip);
    vec_each (id, &queue) {
        const Commit *commit =
            map_has(&reached, id) || map_has(hidden, id) ? NULL : repo_commit(arena, repo, id, &ignored);
        if (!commit)
            continue;
        map_add(arena, &reached, commit->id, commit);
        for (size_t i = 0; i < commit->parents.len && (walk == WALK_ALL || i == 0); i++)
            vec_push(arena, &queue, commit->parents.items[i]);
    }
    return reached;
}

const char *repo_merge_base(Arena *arena, const Repo *repo, const char *a, const char *b) {
    git_oid first, second, base;
    if (!oid_parse(a, &first) || !oid_parse(b, &second))
        return NULL;
    if (git_repository_is_shallow(repo->git) != 1)
        return git_merge_base(&base, repo->git, &first, &second) ? NULL : oid_hex(arena, &base);
    Map of_a = reach_in_shallow(arena, repo, a, &(Map){0}, WALK_ALL);
    Map of_b = reach_in_shallow(arena, repo, b, &(Map){0}, WALK_ALL);
    Map common_parents = {0};
    vec_each (entry, &of_b)
        if (map_has(&of_a, entry.key))
            vec_each (parent, &((const Commit *)entry.value)->parents)
                map_add(arena, &common_parents, parent, NULL);
    vec_each (entry, &of_b)
        if (map_has(&of_a, entry.key) && !map_has(&common_parents, entry.key))
            return entry.key;
    return NULL;
}

static void release_walk(void *walk) {
    git_revwalk_free(walk);
}

bool repo_range(Arena *arena, const Repo *repo, const char *hidden, const char *tip, ParentChoice walk,
                Strings *commits, Error *err) {
    *commits = (Strings){0};
    if (git_repository_is_shallow(repo->git) == 1) {
        Map before = reach_in_shallow(arena, repo, hidden, &(Map){0}, WALK_ALL);
        Map since = reach_in_shallow(arena, repo, tip, &before, walk);
        for (size_t i = since.len; i--;)
            vec_push(arena, commits, since.items[i].key);
        return true;
    }
    git_revwalk *walker;
    if (git_revwalk_new(&walker, repo->git))
        return repo_fail(err, "cannot walk the history");
    Arena *scratch = arena_new(arena, "history");
    arena_defer(scratch, release_walk, walker);
    git_oid oid;
    int status = git_revwalk_sorting(walker, GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE);
    if (!status && walk == WALK_FIRST_PARENTS)
        status = git_revwalk_simplify_first_parent(walker);
    if (!status)
        status = oid_parse(tip, &oid) ? git_revwalk_push(walker, &oid) : GIT_EINVALID;
    if (!status && hidden)
        status = oid_parse(hidden, &oid) ? git_revwalk_hide(walker, &oid) : GIT_EINVALID;
    while (!status && !(status = git_revwalk_next(&oid, walker)))
        vec_push(arena, commits, oid_hex(arena, &oid));
    bool complete = status == GIT_ITEROVER || repo_fail(err, "cannot walk the history of %s", tip);
    arena_free(scratch);
    return complete;
}
