#include "cli/range.h"

static bool reads_a_branch(Invocation *call, const Workspace *workspace) {
    return !cli_flag(call, "rev") && workspace->repo && !workspace->repo->work_dir;
}

const char *cli_deployed_revision(Invocation *call, const Workspace *workspace) {
    if (!reads_a_branch(call, workspace))
        return cli_option(call, "rev");
    Strings branches = workspace_main_branches(workspace);
    vec_each (branch, &branches)
        if (repo_ref(call->arena, workspace->repo, branch))
            return branch;
    return NULL;
}

const char *cli_revision(Invocation *call, const Workspace *workspace) {
    const char *head =
        reads_a_branch(call, workspace) ? repo_ref(call->arena, workspace->repo, "HEAD") : NULL;
    return head ? head : cli_deployed_revision(call, workspace);
}

/* CI systems give forty zeros for the state before a new branch. */
static bool resolve(Invocation *call, const Repo *repo, const char *rev, const char **commit) {
    *commit = NULL;
    return (strlen(rev) == (size_t)DIGEST_SIZE * 2 && !rev[strspn(rev, "0")]) ||
           (*commit = repo_resolve(call->arena, repo, str_or(rev, "HEAD"), &call->err));
}

static bool read_argument(Invocation *call, const Repo *repo, const char *text, Range *range) {
    const char *dots = strstr(text, "..");
    if (!dots)
        return resolve(call, repo, text, &range->before);
    bool from_fork = dots[2] == '.';
    if (!resolve(call, repo, str_copy_n(call->arena, text, (size_t)(dots - text)), &range->before) ||
        !(range->after = repo_resolve(call->arena, repo, str_or(dots + 2 + from_fork, "HEAD"), &call->err)))
        return false;
    if (from_fork && !(range->before = repo_merge_base(call->arena, repo, range->before, range->after)))
        return fail(&call->err, "the two sides of %s share no commit; in a shallow clone, fetch more history",
                    text);
    return true;
}

/* Commits that others have pushed meanwhile are not this work tree's changes, so the merge base is used. */
static const char *pushed_state(Arena *arena, const Repo *repo) {
    const char *head = repo_ref(arena, repo, "HEAD"), *branch = repo_head_branch(arena, repo);
    const char *upstream = branch ? repo_upstream(arena, repo, branch) : NULL;
    const char *base = upstream ? repo_merge_base(arena, repo, head, repo_ref(arena, repo, upstream)) : NULL;
    return base ? base : head;
}

bool cli_range(Invocation *call, const Workspace *workspace, Range *range) {
    const Repo *repo = workspace->repo;
    const char *rev = cli_revision(call, workspace);
    *range = (Range){0};
    if (!repo)
        return (!rev && !call->args.len) ||
               fail(&call->err, "%s is no git repository, so it has no revisions", workspace->dir);
    const Commit *commit = rev ? repo_commit(call->arena, repo, rev, &call->err) : NULL;
    if (rev && !commit)
        return false;
    range->after = commit ? commit->id : NULL;
    if (call->args.len)
        return read_argument(call, repo, call->args.items[0], range);
    range->before = !commit               ? pushed_state(call->arena, repo)
                    : commit->parents.len ? commit->parents.items[0]
                                          : NULL;
    return true;
}
