#include "git/ancestry.h"

#include "git/oid.h"

static const char *commit_of(Arena *arena, const Repo *repo, const char *id) {
    return id ? repo_resolve(arena, repo, id, &(Error){.arena = arena}) : NULL;
}

bool repo_has_commit(const Repo *repo, const char *id) {
    return repo_includes(repo, id, id);
}

bool repo_includes(const Repo *repo, const char *descendant, const char *ancestor) {
    Arena *arena = arena_new(NULL, "ancestry");
    const char *older = commit_of(arena, repo, ancestor);
    bool includes = older && repo_is_ancestor(repo, older, commit_of(arena, repo, descendant));
    arena_free(arena);
    return includes;
}

static void release_walk(void *walk) {
    git_revwalk_free(walk);
}

static void release_commit(void *commit) {
    git_commit_free(commit);
}

static bool has_parent_in(Arena *arena, const Repo *repo, const git_oid *oid, const Map *commits) {
    git_commit *commit;
    if (git_commit_lookup(&commit, repo->git, oid) != 0)
        return false;
    arena_defer(arena, release_commit, commit);
    for (unsigned i = 0; i < git_commit_parentcount(commit); i++)
        if (map_has(commits, oid_hex(arena, git_commit_parent_id(commit, i))))
            return true;
    return false;
}

/* The set of `commit` and its descendants among the ancestors of `tips`. False if the walk breaks off. */
static bool find_descendants(Arena *arena, const Repo *repo, const Strings *tips, const char *commit,
                             Map *found) {
    git_revwalk *walk;
    git_oid oid;
    if (git_revwalk_new(&walk, repo->git) != 0)
        return false;
    arena_defer(arena, release_walk, walk);
    int status = git_revwalk_sorting(walk, GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE);
    vec_each (tip, tips)
        if (!status && oid_parse(tip, &oid))
            status = git_revwalk_push(walk, &oid);
    if (!status && oid_parse(commit, &oid))
        status = git_revwalk_hide(walk, &oid);
    map_put(arena, found, commit, NULL);
    while (!status && !(status = git_revwalk_next(&oid, walk)))
        if (has_parent_in(arena, repo, &oid, found))
            map_put(arena, found, oid_hex(arena, &oid), NULL);
    return status == GIT_ITEROVER;
}

Map repo_tips_including(Arena *arena, const Repo *repo, const Strings *tips, const char *commit) {
    Arena *scratch = arena_new(arena, "ancestry");
    Map including = {0}, descendants = {0};
    Strings commits = {0};
    commit = commit_of(scratch, repo, commit);
    for (size_t i = 0; commit && i < tips->len; i++)
        vec_push(scratch, &commits, commit_of(scratch, repo, tips->items[i]));
    /* A kept commit may lack its parents, which ends a walk. */
    bool walked = commits.len > 0 && find_descendants(scratch, repo, &commits, commit, &descendants);
    vec_each (tip, &commits)
        if (tip && (walked ? map_has(&descendants, tip) : repo_is_ancestor(repo, commit, tip)))
            map_put(arena, &including, tips->items[tip_index], NULL);
    arena_free(scratch);
    return including;
}

Refs repo_branches_and_tags(Arena *arena, const Repo *repo) {
    Refs refs = repo_refs(arena, repo, "refs/heads/"), tags = repo_refs(arena, repo, "refs/tags/");
    vec_append(arena, &refs, &tags);
    return refs;
}

bool repo_reaches(const Repo *repo, const char *likely_ref, const char *id) {
    Arena *arena = arena_new(NULL, "ancestry");
    const char *likely = repo_ref(arena, repo, likely_ref);
    bool reaches = likely && (str_eq(likely, id) || repo_includes(repo, likely, id));
    if (!reaches && repo_has_commit(repo, id)) {
        Refs refs = repo_branches_and_tags(arena, repo);
        Strings tips = {0};
        vec_each (ref, &refs)
            vec_push(arena, &tips, ref.id);
        reaches = repo_tips_including(arena, repo, &tips, id).len > 0;
    }
    arena_free(arena);
    return reaches;
}

Strings repo_commits_beside(Arena *arena, const Repo *repo, const Strings *hidden) {
    Strings commits = {0};
    git_revwalk *walk;
    git_oid oid;
    if (git_revwalk_new(&walk, repo->git) != 0)
        return commits;
    int status = git_revwalk_push_glob(walk, "refs/*");
    vec_each (id, hidden)
        if (!status && oid_parse(id, &oid))
            status = git_revwalk_hide(walk, &oid);
    while (!status && !(status = git_revwalk_next(&oid, walk)))
        vec_push(arena, &commits, oid_hex(arena, &oid));
    git_revwalk_free(walk);
    return commits;
}

bool repo_had_commit(const Repo *repo, const char *id) {
    Arena *arena = arena_new(NULL, "ancestry");
    git_odb *own = NULL;
    git_oid oid;
    bool had = git_odb_open(&own, str_format(arena, "%s/objects", repo->git_dir)) != 0 ||
               (oid_parse(id, &oid) && git_odb_exists(own, &oid));
    git_odb_free(own);
    arena_free(arena);
    return had;
}
