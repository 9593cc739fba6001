#include "git/authorship.h"

enum { MOST_MERGES = 8 };

const char *commit_written_by(Arena *arena, const Repo *repo, const Commit *commit, const char *old_id) {
    Error absent = error_in(arena);
    for (int merges = 0; old_id && commit->parents.len > 1 && merges < MOST_MERGES; merges++) {
        const char *first = commit->parents.items[0], *second = commit->parents.items[1];
        /* After `git pull`, the second parent is what the ref had already. */
        bool second_is_new = str_eq(first, old_id) || !repo_is_ancestor(repo, second, old_id);
        const Commit *brought = repo_commit(arena, repo, second_is_new ? second : first, &absent);
        if (!brought)
            break;
        commit = brought;
    }
    return commit->author;
}
