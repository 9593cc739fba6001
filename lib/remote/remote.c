#include "remote/remote.h"

#include "git/ref_kind.h"
#include "remote/connection.h"
#include "remote/steps.h"

/* CodeCommit takes 4,000, and forges' hooks grow slow well before that. */
enum { MOST_REFS_IN_A_PUSH = 1000 };

/* A remote that refuses this many refs in a row, each by itself, is taken to refuse the rest. */
enum { MOST_REFUSALS_IN_A_ROW = 16 };

typedef VEC(RefSend *) PendingSends;

Remote *remote_new(Arena *arena, const Repo *repo, const MirrorConfig *mirror, TokenCache *tokens) {
    Remote *remote = NEW(arena, Remote);
    *remote = (Remote){
        .arena = arena,
        .repo = repo,
        .mirror = mirror,
        .login = {.arena = arena, .mirror = mirror, .cache = tokens},
        .session = http_session_new(arena),
    };
    return remote;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const Ref *)a)->name, ((const Ref *)b)->name);
}

bool remote_list(Remote *remote, Refs *refs, Failure *failure) {
    *refs = (Refs){0};
    if (!connection_open(remote, GIT_DIRECTION_PUSH, failure))
        return false;
    vec_each (ref, connection_refs(remote->open))
        if (!str_starts(ref.key, STEP_TAGS))
            vec_push(remote->arena, refs, (Ref){ref.key, ref.value});
    vec_sort(refs, by_name);
    return true;
}

const char *remote_fetch(Remote *remote, const char *ref, Failure *failure) {
    Connection *connection = connection_open(remote, GIT_DIRECTION_FETCH, failure);
    if (!connection)
        return NULL;
    const char *id = map_get(connection_refs(connection), ref);
    if (id)
        return connection_fetch(connection, ref, failure) ? id : NULL;
    connection_close(remote);
    failure_set(remote->arena, failure, false, NULL, "the mirror has no %s", ref);
    return NULL;
}

/* Returns the remote's refs, on the connection that the next push will use. */
static const Map *held_refs(Remote *remote, Failure *failure) {
    return remote->open || connection_open(remote, GIT_DIRECTION_PUSH, failure)
               ? connection_refs(remote->open)
               : NULL;
}

/* Gives a send its result if the remote's ref is not at the expected id, and returns whether it did. The
 * remote checks again under its ref's lock, since a push names the id that it replaces. */
static bool settled_by_lease(RefSend *send, const Map *held) {
    const char *id = map_get(held, send->ref);
    if (str_eq(id, send->expected) && !str_eq(id, send->id))
        return false;
    send->result = str_eq(id, send->id) ? SENT : SEND_STALE;
    send->reason = NULL;
    return true;
}

/* Returns the remote's refs whose history need not be sent. An update builds on the ref's old value; only
 * a new ref is worth comparing with all branches, or with the tags if there are none. */
static Map bases_for(Arena *arena, const PendingSends *sends, const Map *held) {
    Map bases = {0};
    bool creates = false, has_branches = false;
    vec_each (send, sends) {
        creates = creates || !send->expected;
        if (send->expected)
            map_put(arena, &bases, send->ref, send->expected);
    }
    vec_each (ref, held)
        has_branches = has_branches || ref_is_branch(ref.key);
    vec_each (ref, held)
        if (str_starts(ref.key, STEP_TAGS) || (creates && (!has_branches || ref_is_branch(ref.key))))
            map_put(arena, &bases, ref.key, ref.value);
    return bases;
}

static size_t count_refused(const PendingSends *sends) {
    size_t count = 0;
    vec_each (send, sends)
        count += send->result == SEND_REFUSED;
    return count;
}

static void refuse(RefSend *send, const char *reason, const char *advice) {
    send->result = SEND_REFUSED;
    send->reason = reason;
    send->advice = advice;
}

static bool push_batch(Remote *remote, const PendingSends *batch, const Map *held, Failure *failure) {
    Map bases = bases_for(remote->arena, batch, held);
    Failure own;
    vec_each (send, batch)
        refuse(send, "the remote did not report on it", NULL);
    if (connection_push(remote->open, batch->items, batch->len, &bases, &own))
        return true;
    vec_each (send, batch)
        if (own.about_pack)
            refuse(send, own.message, own.advice);
        else
            send->result = SEND_UNKNOWN;
    if (!own.about_pack)
        *failure = own;
    return own.about_pack;
}

/* A batch is halved when all of it is refused, and doubled otherwise. That finds the one ref with a file
 * that is too large, and also keeps to a remote's limit on the refs in a push. */
static bool push_all(Remote *remote, const PendingSends *sends, Failure *failure) {
    size_t size = MOST_REFS_IN_A_PUSH, refusals = 0;
    for (size_t next = 0; next < sends->len;) {
        const Map *held = held_refs(remote, failure);
        if (!held)
            return false;
        PendingSends batch = {0};
        size_t end = next;
        for (; end < sends->len && batch.len < size; end++)
            if (!settled_by_lease(sends->items[end], held))
                vec_push(remote->arena, &batch, sends->items[end]);
        if (batch.len > 0 && !push_batch(remote, &batch, held, failure))
            return false;
        if (batch.len == 0 || count_refused(&batch) < batch.len) {
            size = size * 2 < MOST_REFS_IN_A_PUSH ? size * 2 : MOST_REFS_IN_A_PUSH;
            refusals = 0;
            next = end;
        } else if (batch.len > 1) {
            size = batch.len / 2;
        } else {
            const RefSend *cause = batch.items[0];
            bool gives_up = ++refusals == MOST_REFUSALS_IN_A_ROW;
            for (next = end; next < sends->len && (gives_up || sends->items[next]->needs_previous); next++)
                refuse(sends->items[next],
                       str_format(remote->arena, "it refused %s before it: %s", cause->ref, cause->reason),
                       cause->advice);
        }
    }
    return true;
}

static void add_send(Arena *arena, PendingSends *sends, RefSend send) {
    vec_push(arena, sends, arena_copy(arena, &send, sizeof send));
}

static PushSteps steps_for(Remote *remote, const PendingSends *sends, const Map *held) {
    if (!remote->mirror->push_step)
        return (PushSteps){0};
    Strings tips = {0}, known = {0};
    vec_each (send, sends)
        if (send->id)
            vec_push(remote->arena, &tips, send->id);
    Map bases = bases_for(remote->arena, sends, held);
    vec_each (base, &bases)
        vec_push(remote->arena, &known, base.value);
    return steps_plan(remote->arena, remote->repo, &tips, &known, remote->mirror->push_step);
}

/* An interrupted run leaves its tags, and the next one goes on from them. */
static bool push_steps(Remote *remote, const PushSteps *steps, Failure *failure) {
    Arena *arena = remote->arena;
    vec_each (step, steps) {
        PendingSends tags = {0};
        vec_each (id, &step)
            add_send(arena, &tags, (RefSend){.ref = str_format(arena, STEP_TAGS "%s", id), .id = id});
        if (!push_all(remote, &tags, failure))
            return false;
        if (count_refused(&tags) > 0)
            break;
    }
    return true;
}

static PendingSends step_tag_removals(Arena *arena, const Map *held) {
    PendingSends removals = {0};
    vec_each (ref, held)
        if (str_starts(ref.key, STEP_TAGS))
            add_send(arena, &removals, (RefSend){.ref = ref.key, .expected = ref.value});
    return removals;
}

/* Whatever fails here, the push stands, and the next one tidies up. */
static void recheck_refused(Remote *remote, const PendingSends *sends) {
    Failure ignored;
    const Map *held = held_refs(remote, &ignored);
    if (!held)
        return;
    /* Servers word a lost race in many ways, so the refs decide. */
    vec_each (send, sends)
        if (send->result == SEND_REFUSED)
            settled_by_lease(send, held);
    PendingSends removals = step_tag_removals(remote->arena, held);
    push_all(remote, &removals, &ignored);
}

/* libgit2 would fail the whole push over one such ref. */
static const char *why_unsendable(Remote *remote, const RefSend *send) {
    Error err = error_in(remote->arena);
    if (str_starts(send->ref, STEP_TAGS))
        return "custody keeps " STEP_TAGS " for its own use";
    if (send->id && !repo_resolve(remote->arena, remote->repo, send->id, &err))
        return "it does not lead to a commit, and only commits are mirrored";
    return NULL;
}

/* Sets `*has_steps` if it has sent any step's tags. */
static bool push_group(Remote *remote, const PendingSends *group, bool *has_steps, Failure *failure) {
    const Map *held = held_refs(remote, failure);
    if (!held)
        return false;
    PushSteps steps = steps_for(remote, group, held);
    *has_steps = *has_steps || steps.len > 0;
    return push_steps(remote, &steps, failure) && push_all(remote, group, failure);
}

bool remote_push(Remote *remote, RefSends *sends, Failure *failure) {
    const Map *held = held_refs(remote, failure);
    if (!held)
        return false;
    PendingSends pending = {0};
    vec_each_ref (send, sends) {
        if (settled_by_lease(send, held))
            continue;
        const char *obstacle = why_unsendable(remote, send);
        if (obstacle)
            refuse(send, obstacle, NULL);
        else
            vec_push(remote->arena, &pending, send);
    }
    bool has_steps = step_tag_removals(remote->arena, held).len > 0;
    for (size_t first = 0, end = 0; first < pending.len; first = end) {
        while (end < pending.len && pending.items[end]->group == pending.items[first]->group)
            end++;
        if (!push_group(remote, &(PendingSends){pending.items + first, end - first, 0}, &has_steps, failure))
            return false;
    }
    if (has_steps || count_refused(&pending) > 0)
        recheck_refused(remote, &pending);
    if (count_refused(&pending) > 0)
        login_forget(&remote->login);
    connection_close(remote);
    return true;
}
