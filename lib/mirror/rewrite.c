#include "mirror/rewrite.h"

#include "mirror/release.h"
#include "mirror/timeline.h"

typedef struct {
    const char *id; /* NULL if there is none */
    Millis taken_at;
} InboundCommit;

/* What moved the server's branch is the mirror's commit itself, or a merge of it into `old_id`. */
static const char *mirrors_side(Arena *arena, const Repo *repo, const char *old_id, const char *new_id) {
    const Commit *commit = repo_commit(arena, repo, new_id, &(Error){.arena = arena});
    bool merge = commit && commit->parents.len == 2 && str_eq(commit->parents.items[0], old_id);
    return merge ? commit->parents.items[1] : new_id;
}

/* The newest that the mirror still holds. Those before it are its ancestors. */
static InboundCommit last_inbound(Arena *arena, const Workspace *workspace, const Step *step) {
    InboundCommit found = {0};
    Rows *row = sql_query(workspace->ledger,
                          "SELECT old_id, new_id, l.time FROM landing l JOIN push p ON p.id = l.push "
                          "WHERE l.ref = ? AND origin = 'inbound' AND pusher = 'mirror:' || ? "
                          "ORDER BY l.id DESC",
                          "ss", step->ref, step->mirror);
    while (!found.id && sql_next(row)) {
        const char *id =
            mirrors_side(arena, workspace->repo, sql_text(arena, row, 0), sql_text(arena, row, 1));
        if (history_includes(workspace->repo, step->remote_id, id))
            found = (InboundCommit){id, sql_int(row, 2)};
    }
    sql_close(row);
    return found;
}

static bool loss_was_released(Arena *arena, const Workspace *workspace, const Landing *tip,
                              InboundCommit lost) {
    Strings released = commits_released(arena, workspace->ledger, tip->ref, lost.taken_at);
    vec_each (id, &released)
        if (history_includes(workspace->repo, tip->id, id) && !history_includes(workspace->repo, id, lost.id))
            return true;
    return false;
}

bool rewrite_is_held(Arena *arena, const Workspace *workspace, const Landing *tip, Step *step) {
    if (!tip->id || !step->remote_id || history_includes(workspace->repo, tip->id, step->remote_id))
        return false;
    InboundCommit inbound = last_inbound(arena, workspace, step);
    if (!inbound.id || history_includes(workspace->repo, tip->id, inbound.id) ||
        loss_was_released(arena, workspace, tip, inbound))
        return false;
    step->kind = STEP_HELD;
    step->reason =
        str_format(arena, "it drops %s, which was made on that mirror", short_id(arena, inbound.id));
    step->advice = str_format(
        arena, "to keep that commit, `git pull --no-rebase MIRROR_URL %s` and push; " RELEASE_ADVICE,
        tip->ref);
    return true;
}
