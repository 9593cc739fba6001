/* Reading refs. One that cannot be read must never pass for one that is absent. */
#include "base/attempt.h"
#include "git/oid.h"
#include "git/ref_kind.h"
#include "git/repo.h"

static _Noreturn void give_up(Arena *arena, const char *name) {
    Error err = error_in(arena);
    repo_error(&err, "cannot read %s", name);
    abandon(ERROR_SYSTEM, "%s", err.message);
}

const char *repo_ref(Arena *arena, const Repo *repo, const char *name) {
    git_oid oid;
    int status = git_reference_name_to_id(&oid, repo->git, name);
    if (status == GIT_ENOTFOUND || status == GIT_EINVALIDSPEC)
        return NULL;
    if (status)
        give_up(arena, name);
    return oid_hex(arena, &oid);
}

const char *repo_real_ref(Arena *arena, const Repo *repo, const char *name) {
    enum { MOST_LINKS = 5 }; /* as in git */
    for (int links = 0; links < MOST_LINKS; links++) {
        git_reference *ref;
        int status = git_reference_lookup(&ref, repo->git, name);
        if (status == GIT_ENOTFOUND || status == GIT_EINVALIDSPEC)
            break;
        if (status)
            give_up(arena, name);
        const char *target = str_copy(arena, git_reference_symbolic_target(ref));
        git_reference_free(ref);
        if (!target)
            break;
        name = target;
    }
    return name;
}

static int compare_refs(const void *a, const void *b) {
    return strcmp(((const Ref *)a)->name, ((const Ref *)b)->name);
}

Refs repo_refs(Arena *arena, const Repo *repo, const char *prefix) {
    git_reference_iterator *iterator;
    if (git_reference_iterator_glob_new(&iterator, repo->git, str_format(arena, "%s*", prefix)))
        give_up(arena, "the refs");
    Refs refs = {0};
    git_reference *ref;
    int status;
    while ((status = git_reference_next(&ref, iterator)) == 0) {
        const git_oid *target = git_reference_target(ref);
        if (target)
            vec_push(arena, &refs, (Ref){str_copy(arena, git_reference_name(ref)), oid_hex(arena, target)});
        git_reference_free(ref);
    }
    git_reference_iterator_free(iterator);
    if (status != GIT_ITEROVER)
        give_up(arena, "the refs");
    vec_sort(&refs, compare_refs);
    return refs;
}

const char *repo_head_branch(Arena *arena, const Repo *repo) {
    git_reference *head;
    if (git_reference_lookup(&head, repo->git, "HEAD"))
        give_up(arena, "HEAD");
    const char *branch = str_copy(arena, git_reference_symbolic_target(head));
    git_reference_free(head);
    return branch;
}

/* Assumes the usual refspec, since git_branch_upstream_name leaks memory for each line of the config. */
const char *repo_upstream(Arena *arena, const Repo *repo, const char *branch) {
    const char *name = str_or(str_after(branch, "refs/heads/"), "");
    const char *remote = repo_setting(repo, str_format(arena, "branch.%s.remote", name));
    const char *merged = repo_setting(repo, str_format(arena, "branch.%s.merge", name));
    if (!remote || !ref_is_branch(merged))
        return NULL;
    return str_eq(remote, ".")
               ? merged
               : str_format(arena, "refs/remotes/%s/%s", remote, str_after(merged, "refs/heads/"));
}
