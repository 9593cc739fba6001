#include "remote/steps.h"

#include "base/map.h"
#include "git/oid.h"

static void mark(git_revwalk *walk, const Strings *ids, int (*as)(git_revwalk *, const git_oid *)) {
    vec_each (hex, ids) {
        git_oid id;
        if (oid_parse(hex, &id))
            as(walk, &id);
    }
}

/* Parents come before their children. */
static Strings missing_commits(Arena *arena, const Repo *repo, const Strings *tips, const Strings *bases) {
    Strings commits = {0};
    git_revwalk *walk;
    if (git_revwalk_new(&walk, repo->git) != 0)
        return commits;
    git_revwalk_sorting(walk, GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE);
    mark(walk, tips, git_revwalk_push);
    mark(walk, bases, git_revwalk_hide);
    for (git_oid id; git_revwalk_next(&id, walk) == 0;)
        vec_push(arena, &commits, oid_hex(arena, &id));
    git_revwalk_free(walk);
    return commits;
}

/* Returns the commits that are not a parent of another in the list. */
static Strings newest_of(Arena *arena, const Repo *repo, const char *const *commits, size_t count) {
    Strings newest = {0};
    Map parents = {0};
    for (size_t i = count; i-- > 0;) {
        if (!map_has(&parents, commits[i]))
            vec_push(arena, &newest, commits[i]);
        Error err = error_in(arena);
        const Commit *commit = repo_commit(arena, repo, commits[i], &err);
        if (commit)
            vec_each (parent, &commit->parents)
                map_put(arena, &parents, parent, parent);
    }
    return newest;
}

PushSteps steps_plan(Arena *arena, const Repo *repo, const Strings *tips, const Strings *bases, size_t size) {
    Strings commits = missing_commits(arena, repo, tips, bases);
    PushSteps steps = {0};
    for (size_t done = 0; commits.len - done > size; done += size)
        vec_push(arena, &steps, newest_of(arena, repo, commits.items + done, size));
    return steps;
}
