#include "mirror/decide.h"

#include "base/text.h"
#include "git/ancestry.h"
#include "ledger/rejections.h"
#include "ledger/releases.h"

/* A commit that only a deploy ref may bring to the mirror. */
typedef struct {
    Ref commit; /* with the ref for which it was rejected or is held */
    bool rejected;
} BlockedCommit;

typedef enum { TAGS_GO, TAGS_LATER, TAGS_HELD } TagsOutcome;

typedef struct {
    Arena *arena;
    const DecisionInput *input;
    MirrorDecision *decision;
    VEC(BlockedCommit) blocked;
    bool sends_reshaping; /* whether a deploy ref sends a push that does not stand alone */
    TagsOutcome tags;     /* of the deploy tags */
    Error *err;
} Decider;

static const char *remote_id_of(const Decider *decider, const MirroredRef *ref) {
    const Map *remote_ids = decider->input->remote_ids;
    return remote_ids ? map_get(remote_ids, ref->tip.ref) : ref->shown.id;
}

static MirrorStep step_of(const Decider *decider, const MirroredRef *ref, MirrorStepKind kind) {
    return step_for(decider->arena, decider->input->state->config, &ref->tip, kind,
                    remote_id_of(decider, ref));
}

static void hold(Decider *decider, const MirroredRef *ref, const char *reason, const char *advice,
                 Millis until) {
    MirrorStep step = step_of(decider, ref, STEP_HELD);
    step.reason = reason;
    step.advice = advice;
    step.until = until;
    vec_push(decider->arena, &decider->decision->holds, step);
}

/* What moved the server's branch is the mirror's commit itself, or a merge of it into the old value. */
static const char *mirrors_side(Arena *arena, const Repo *repo, InboundPush push) {
    const Commit *commit = repo_commit(arena, repo, push.new_id, &(Error){.arena = arena});
    bool merge = commit && commit->parents.len == 2 && str_eq(commit->parents.items[0], push.old_id);
    return merge ? commit->parents.items[1] : push.new_id;
}

const char *mirror_commit_dropped(Arena *arena, const Workspace *workspace, const char *mirror,
                                  const Landing *tip, const char *remote_id) {
    const Repo *repo = workspace->repo;
    if (!tip->id || !remote_id || repo_includes(repo, tip->id, remote_id))
        return NULL;
    /* The newest that the mirror still holds has the earlier ones as its ancestors. */
    InboundPush inbound = {.push = INT64_MAX};
    const char *made = NULL;
    do {
        inbound = ledger_inbound_before(arena, workspace->ledger, mirror, tip->ref, inbound.push);
        made = inbound.push ? mirrors_side(arena, repo, inbound) : NULL;
    } while (made && !repo_includes(repo, remote_id, made));
    if (!made || repo_includes(repo, tip->id, made))
        return NULL;
    Strings released = releases_since(arena, workspace->ledger, tip->ref, inbound.push);
    vec_each (id, &released)
        if (repo_includes(repo, tip->id, id) && !repo_includes(repo, id, made))
            return NULL;
    return str_format(arena, "it drops %s, which was made on that mirror", short_id(arena, made));
}

/* Holds a ref for what its tip is, whatever its role, and returns whether it did. */
static bool hold_for_tip(Decider *decider, const MirroredRef *ref) {
    const Workspace *workspace = decider->input->workspace;
    const Landing *tip = &ref->tip;
    if (tip->id && !repo_reaches(workspace->repo, tip->ref, tip->id)) {
        hold(decider, ref, "no branch or tag of the server has that commit any more",
             "it is replaced by the next value of the ref that is accepted", 0);
        return true;
    }
    const char *dropped = mirror_commit_dropped(
        decider->arena, workspace, decider->input->state->config->name, tip, remote_id_of(decider, ref));
    if (dropped)
        hold(decider, ref, dropped,
             str_format(decider->arena,
                        "to keep that commit, `git pull --no-rebase MIRROR_URL %s` and push; " RELEASE_ADVICE,
                        text_shell_word(decider->arena, tip->ref)),
             0);
    return dropped != NULL;
}

static void block(Decider *decider, const Landing *landing) {
    vec_push(decider->arena, &decider->blocked, (BlockedCommit){{landing->ref, landing->id}, false});
    if (ref_is_tag(landing->ref))
        decider->tags = TAGS_HELD;
}

/* Sends what the barrier lets go, if `goes`, and holds each ref that this leaves short of its tip. */
static void follow_barrier(Decider *decider, const MirroredRefs *refs, const Barrier *barrier, bool goes) {
    Map sends = {0};
    vec_each_ref (step, &barrier->sends)
        map_put(decider->arena, &sends, step->ref, step);
    vec_each_ref (ref, refs) {
        MirrorStep *send = map_get(&sends, ref->tip.ref);
        if (send && goes) {
            send->remote_id = remote_id_of(decider, ref);
            vec_push(decider->arena, &decider->decision->sends, *send);
        }
        if (barrier->held && (!send || !str_eq(send->id, ref->tip.id)))
            hold(decider, ref, barrier->reason, barrier->advice, barrier->until);
    }
    if (barrier->held)
        block(decider, barrier->held);
}

/* A barrier takes the other refs as the mirror has them. So of two that may bear on each other, the second
 * is put off, and decided anew when the first has arrived. */
static bool decide_queue(Decider *decider, const MirroredRefs *refs) {
    const DecisionInput *input = decider->input;
    BarrierInput question = {.workspace = input->workspace,
                             .state = input->state,
                             .refs = *refs,
                             .probe = input->probe,
                             .context = input->context};
    Barrier barrier;
    if (!barrier_find(decider->arena, &question, &barrier, decider->err))
        return false;
    if (!input->remote_ids && barrier.until && barrier.until <= clock_now())
        barrier.held = NULL; /* with a `settle` of 0, the daemon's next pass ends it */
    bool is_put_off = decider->sends_reshaping && !barrier.stands_alone;
    const char *obstacle = barrier.newest && input->clear && (!is_put_off || !input->remote_ids)
                               ? input->clear(input->context, refs, &barrier)
                               : NULL;
    if (obstacle) {
        vec_each_ref (ref, refs)
            hold(decider, ref, obstacle, "see `custody doctor`, or revert; " RELEASE_ADVICE, 0);
        block(decider, barrier.newest);
        return true;
    }
    if (is_put_off && ref_is_tag(refs->items[0].tip.ref))
        decider->tags = TAGS_LATER;
    decider->decision->has_more |= is_put_off;
    decider->sends_reshaping |= !barrier.stands_alone;
    follow_barrier(decider, refs, &barrier, !is_put_off);
    return true;
}

/* Git discards the objects of a refused push, so few of these commits are here at all. */
static bool block_rejected(Decider *decider) {
    Arena *arena = decider->arena;
    const Workspace *workspace = decider->input->workspace;
    Refs rejected = rejected_commits(arena, workspace->ledger);
    Landings tips = {0};
    Strings deployed = {0};
    if (rejected.len > 0 && !ledger_tips(arena, workspace->ledger, &tips, decider->err))
        return false;
    vec_each_ref (tip, &tips)
        if (landing_deploys(tip))
            vec_push(arena, &deployed, tip->id);
    vec_each (commit, &rejected)
        if (repo_has_commit(workspace->repo, commit.id) &&
            repo_tips_including(arena, workspace->repo, &deployed, commit.id).len == 0)
            vec_push(arena, &decider->blocked, (BlockedCommit){commit, true});
    return true;
}

/* For each ref, by name, the first blocked commit that its tip has and the mirror's value lacks. */
static Map find_carriers(const Decider *decider, const MirroredRefs *refs) {
    Arena *arena = decider->arena;
    const Workspace *workspace = decider->input->workspace;
    Strings ids = {0};
    vec_each_ref (ref, refs) {
        vec_push(arena, &ids, ref->tip.id);
        vec_push(arena, &ids, remote_id_of(decider, ref));
    }
    Map carriers = {0};
    vec_each_ref (blocked, &decider->blocked) {
        Map including = repo_tips_including(arena, workspace->repo, &ids, blocked->commit.id);
        vec_each_ref (ref, refs)
            if (map_has(&including, str_or(ref->tip.id, "")) &&
                !map_has(&including, str_or(remote_id_of(decider, ref), "")) &&
                (blocked->rejected ||
                 !release_was_given(workspace->ledger, ref->tip.ref, ref->tip.id, ref->tip.push)))
                map_add(arena, &carriers, ref->tip.ref, blocked);
    }
    return carriers;
}

/* The refs that no cluster follows. A tag among them goes only with the deploy tags, since a source could
 * select it while those are missing. */
static bool decide_others(Decider *decider, const MirroredRefs *refs) {
    Arena *arena = decider->arena;
    if (refs->len > 0 && !block_rejected(decider))
        return false;
    Map carriers = find_carriers(decider, refs);
    vec_each_ref (ref, refs) {
        const BlockedCommit *blocked = map_get(&carriers, ref->tip.ref);
        TagsOutcome tags = ref_is_tag(ref->tip.ref) && ref->tip.id ? decider->tags : TAGS_GO;
        if (blocked)
            hold(decider, ref,
                 str_format(arena, "it contains %s, which %s %s", short_id(arena, blocked->commit.id),
                            blocked->rejected ? "was rejected for" : "is held back on", blocked->commit.name),
                 blocked->rejected ? "it goes out once that commit is accepted, or is no longer part of it"
                                   : "it goes out with that commit",
                 0);
        else if (tags == TAGS_HELD)
            hold(decider, ref, "a source could select it in place of a tag that is held back",
                 "it goes out with that tag", 0);
        else if (tags == TAGS_GO)
            vec_push(arena, &decider->decision->sends, step_of(decider, ref, STEP_SENDING));
    }
    return true;
}

static int by_push(const void *a, const void *b) {
    int64_t left = ((const MirroredRef *)a)->tip.push, right = ((const MirroredRef *)b)->tip.push;
    return (left > right) - (left < right);
}

/* Deploy refs come first, in the order of their pushes: what they hold back is kept from the others too. */
bool mirror_decide(Arena *arena, const DecisionInput *input, MirrorDecision *decision, Error *err) {
    *decision = (MirrorDecision){0};
    Decider decider = {.arena = arena, .input = input, .decision = decision, .err = err};
    MirroredRefs deploying = {0}, tags = {0}, others = {0};
    vec_each_ref (ref, &input->state->refs) {
        const Landing *tip = &ref->tip;
        if (str_eq(remote_id_of(&decider, ref), tip->id) || map_has(&input->stuck, tip->ref) ||
            hold_for_tip(&decider, ref))
            continue;
        bool deploys = landing_deploys(tip) && (tip->id || ref_is_tag(tip->ref));
        vec_push(arena, deploys ? &deploying : &others, *ref);
        if (deploys && ref_is_tag(tip->ref))
            vec_push(arena, &tags, *ref);
    }
    vec_sort(&deploying, by_push);
    vec_each_ref (ref, &deploying) {
        bool is_tag = ref_is_tag(ref->tip.ref);
        MirroredRefs queue = is_tag ? tags : (MirroredRefs){ref, 1, 1};
        if (queue.len > 0 && !decide_queue(&decider, &queue))
            return false;
        tags.len = is_tag ? 0 : tags.len;
    }
    return decide_others(&decider, &others) && ledger_ok(input->workspace->ledger, err);
}

bool mirror_waits_for_pin(const MirroredRef *ref) {
    return ref->last.kind == STEP_HELD && str_starts(ref->last.reason, PIN_FAILURE);
}

static bool needs_no_pin(void *context, const Plan *plan, Error *err) {
    (void)context;
    (void)err;
    vec_each_ref (change, &plan->changes)
        if (change->pins.len > 0)
            return false;
    return true;
}

/* A hold for want of a pin passes on to a later tip, unless that no longer needs the pin. */
static const char *last_pin_failure(void *context, const MirroredRefs *refs, const Barrier *barrier) {
    const Workspace *workspace = context;
    const Landing *newest = barrier->newest;
    if (!config_has_kubeconfig(workspace->config) ||
        release_was_given(workspace->ledger, newest->ref, newest->id, newest->push))
        return NULL;
    vec_each_ref (ref, refs)
        if (mirror_waits_for_pin(ref) &&
            (ref->condition == CONDITION_HELD ||
             !barrier_each_plan(barrier, needs_no_pin, NULL, &(Error){.arena = workspace->arena})))
            return ref->last.reason;
    return NULL;
}

/* Whether the daemon stopped for something that it saw on the mirror, and the ledger does not show. */
static bool is_stuck(const MirroredRef *ref) {
    return ref->condition > CONDITION_HELD || (ref->condition == CONDITION_HELD && ref->last.remote_id &&
                                               !str_eq(ref->last.remote_id, ref->shown.id));
}

bool mirror_forecast(Arena *arena, Workspace *workspace, MirrorState *state, Error *err) {
    DecisionInput input = {
        .workspace = workspace, .state = state, .clear = last_pin_failure, .context = workspace};
    vec_each_ref (ref, &state->refs)
        if (is_stuck(ref))
            map_put(arena, &input.stuck, ref->tip.ref, NULL);
    MirrorDecision decision;
    if (!mirror_decide(arena, &input, &decision, err))
        return false;
    Map holds = {0};
    vec_each_ref (step, &decision.holds)
        map_put(arena, &holds, step->ref, step);
    vec_each_ref (ref, &state->refs) {
        const MirrorStep *step = map_get(&holds, ref->tip.ref);
        if (step) {
            ref->last = *step;
            ref->condition = CONDITION_HELD;
        } else if (ref->condition == CONDITION_HELD && !is_stuck(ref)) {
            ref->condition = CONDITION_PENDING;
        }
    }
    state->condition = mirror_condition(state);
    return true;
}
