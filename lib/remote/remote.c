#include "remote/remote.h"

#include "git/ref_kind.h"
#include "remote/connection.h"
#include "remote/steps.h"

/* CodeCommit takes 4,000, and forges' hooks grow slow well before that. */
enum { MOST_REFS_IN_A_PUSH = 1000 };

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

static bool push_all(Remote *remote, const PendingSends *sends, Failure *failure) {
    for (size_t next = 0; next < sends->len;) {
        const Map *held = held_refs(remote, failure);
        if (!held)
            return false;
        PendingSends batch = {0};
        for (; next < sends->len && batch.len < MOST_REFS_IN_A_PUSH; next++)
            if (!settled_by_lease(sends->items[next], held))
                vec_push(remote->arena, &batch, sends->items[next]);
        Map bases = bases_for(remote->arena, &batch, held);
        if (batch.len && !connection_push(remote->open, batch.items, batch.len, &bases, failure))
            return false;
    }
    return true;
}

static void add_send(Arena *arena, PendingSends *sends, RefSend send) {
    vec_push(arena, sends, arena_copy(arena, &send, sizeof send));
}

static bool any_refused(const PendingSends *sends) {
    vec_each (send, sends)
        if (send->result == SEND_REFUSED)
            return true;
    return false;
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
        if (any_refused(&tags))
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

bool remote_push(Remote *remote, RefSends *sends, Failure *failure) {
    const Map *held = held_refs(remote, failure);
    if (!held)
        return false;
    PendingSends pending = {0};
    vec_each_ref (send, sends) {
        if (settled_by_lease(send, held))
            continue;
        send->result = SEND_REFUSED;
        if (!(send->reason = why_unsendable(remote, send)))
            vec_push(remote->arena, &pending, send);
    }
    PushSteps steps = steps_for(remote, &pending, held);
    if (!push_steps(remote, &steps, failure) || !push_all(remote, &pending, failure))
        return false;
    if (any_refused(&pending) || steps.len || step_tag_removals(remote->arena, held).len)
        recheck_refused(remote, &pending);
    connection_close(remote);
    return true;
}
