/* Judging the refs of a push: each one's role, what is live on it, and who may allow what. */
#include "base/attempt.h"
#include "config/charts.h"
#include "ledger/late_verdicts.h"
#include "ledger/pushes.h"
#include "push/judge.h"
#include "push/policy.h"
#include "push/push_charts.h"
#include "push/ref_check.h"
#include "workspace/tenancy.h"

/* A push of more branches than this is a bulk copy, and nobody reads advice on each. */
enum { MOST_ADVISED = 20 };

typedef struct {
    Roles *roles;
    const RefUpdate *update;
    RefCheck check;
} PushedRef;

static void refuse_ref(PushedRef *pushed, const char *message, const char *why, const char *fix) {
    vec_push(
        pushed->roles->arena, &pushed->check.verdict->findings,
        (Finding){.rule = RULE_REF, .severity = SEVERITY_ERROR, .message = message, .why = why, .fix = fix});
}

/* NULL for no id, and for a tag of something else than a commit. */
static const char *commit_of(const Roles *roles, const char *id) {
    Error err = error_in(roles->arena);
    const char *commit = id ? repo_resolve(roles->arena, roles->workspace->repo, id, &err) : NULL;
    if (id && !commit && err.kind == ERROR_SYSTEM)
        abandon(ERROR_SYSTEM, "%s", err.message);
    return commit;
}

/* Where the commit left the main branch, whose faults are not its own. */
static const char *fork_point(const PushedRef *pushed) {
    const Roles *roles = pushed->roles;
    Ref trunk = role_trunk(roles, pushed->update->ref);
    return repo_merge_base(roles->arena, roles->workspace->repo, trunk.id, pushed->check.verdict->commit);
}

/* The last accepted tip, which is not the ref's value if something bypassed the hook. */
static const char *live_commit(PushedRef *pushed) {
    const Roles *roles = pushed->roles;
    Workspace *workspace = roles->workspace;
    Landings landings = {0};
    Error err = error_in(roles->arena);
    if (workspace->ledger &&
        !ledger_landings(roles->arena, workspace->ledger, pushed->update->ref, INT64_MAX, &landings, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    const char *old_id = pushed->update->old_id;
    const char *accepted = landings.len ? landings.items[0].id : NULL;
    const char *live = commit_of(roles, accepted);
    if (live && !str_eq(accepted, old_id))
        vec_push(
            roles->arena, &pushed->check.verdict->notes,
            str_format(
                roles->arena,
                "%s has moved without the hook; this push is judged against %.12s, the last accepted commit",
                pushed->update->ref, live));
    return live ? live : commit_of(roles, old_id);
}

/* A cluster that reads no mirror has the ref's real value, though that was never accepted. So what the
 * push deletes from there counts too. Behind a mirror the daemon sees to it. */
static void add_losses_from_real_tip(PushedRef *pushed, RefContext ref_context, const char *real) {
    Verdict *verdict = pushed->check.verdict;
    Verdict from_real = {
        .ref = verdict->ref, .base = real, .commit = verdict->commit, .enforcement = REF_ADVISED};
    ref_check_run(&(RefCheck){.ref_context = ref_context, .verdict = &from_real});
    vec_each_ref (finding, &from_real.findings) {
        if ((finding->rule != RULE_STATEFUL_DELETE && finding->rule != RULE_UNSAFE_MOVE) ||
            !finding->object || verdict_has_finding_like(verdict, finding))
            continue;
        const Cluster *cluster = fleet_cluster(from_real.plan->before, finding->cluster);
        if (!cluster || !tenancy_reads_any_mirror(ref_context.workspace, cluster))
            vec_push(ref_context.arena, &verdict->findings, *finding);
    }
}

/* The commit before the oldest push that a late verdict keeps from the mirrors; or NULL. */
static const char *base_of_held(const PushedRef *pushed) {
    Workspace *workspace = pushed->roles->workspace;
    LatePushes all =
        workspace->ledger ? late_pushes(pushed->roles->arena, workspace->ledger) : (LatePushes){0};
    vec_each_ref (late, &all)
        if (late_push_is_held(late) && str_eq(late->ref, pushed->update->ref))
            return commit_of(pushed->roles, late->base);
    return NULL;
}

/* A held push has reached no cluster that reads a mirror, so taking it back deletes nothing there. Such a
 * cluster's findings stand only if the step from before the held push has them too. */
static void spare_undoing_of_held(PushedRef *pushed, RefContext ref_context) {
    Verdict *verdict = pushed->check.verdict;
    Verdict from_before = {.ref = verdict->ref, .commit = verdict->commit, .enforcement = REF_ADVISED};
    if (!verdict->findings.len || !(from_before.base = base_of_held(pushed)))
        return;
    ref_check_run(
        &(RefCheck){.ref_context = ref_context, .verdict = &from_before, .pusher = pushed->update->pusher});
    for (size_t i = verdict->findings.len; i--;) {
        const Finding *finding = &verdict->findings.items[i];
        const Cluster *cluster =
            finding->cluster ? fleet_cluster(verdict->plan->before, finding->cluster) : NULL;
        if (cluster && tenancy_reads_any_mirror(ref_context.workspace, cluster) &&
            !verdict_has_finding_like(&from_before, finding))
            vec_remove(&verdict->findings, i);
    }
}

static void check_deployed(PushedRef *pushed) {
    Arena *arena = pushed->roles->arena;
    const RefUpdate *update = pushed->update;
    Verdict *verdict = pushed->check.verdict;
    if (!update->new_id && ref_is_branch(update->ref)) {
        if (update->old_id)
            refuse_ref(pushed, str_format(arena, "%s is a deploy branch and cannot be deleted", update->ref),
                       "A cluster follows it, and would stop getting updates.",
                       "point every source, HEAD and the config's `branches` at another branch first");
        return;
    }
    verdict->base = update->past ? commit_of(pushed->roles, update->old_id) : live_commit(pushed);
    bool is_main = strings_contain(&pushed->roles->main_branches, update->ref);
    if (!verdict->base && !pushed->check.ref_context.root_branch.name && !is_main)
        verdict->base = fork_point(pushed);
    ref_check_run(&pushed->check);
    if (!update->past)
        spare_undoing_of_held(pushed, pushed->check.ref_context);
    const char *real = commit_of(pushed->roles, update->old_id);
    if (real && !str_eq(real, verdict->base))
        add_losses_from_real_tip(pushed, pushed->check.ref_context, real);
}

static void check_advised(PushedRef *pushed) {
    Verdict *verdict = pushed->check.verdict;
    if (!verdict->commit || pushed->roles->updates->len > MOST_ADVISED || pushed->roles->overspent)
        return;
    ref_context_set_ref(&pushed->check.ref_context, NULL);
    pushed->check.ref_context.pushed_ref = role_trunk(pushed->roles, pushed->update->ref).name;
    verdict->base = fork_point(pushed);
    ref_check_run(&pushed->check);
}

static void check_pushed_ref(void *context) {
    PushedRef *pushed = context;
    const RefUpdate *update = pushed->update;
    Verdict *verdict = pushed->check.verdict;
    if (str_starts(update->ref, "refs/replace/") && update->new_id) {
        refuse_ref(pushed, "replace refs are refused",
                   "They make git show other content than the commits that were judged.",
                   "push without refs/replace/*, or make the replacement permanent by rewriting the history");
        return;
    }
    verdict->commit = commit_of(pushed->roles, update->new_id);
    if (update->new_id && !verdict->commit && ref_is_branch(update->ref))
        abandon(ERROR_SYSTEM, "%s is no commit in this repository", update->new_id);
    role_find(pushed->roles, update, &pushed->check.ref_context, &verdict->enforcement);
    if (verdict->enforcement == REF_ENFORCED)
        check_deployed(pushed);
    else if (verdict->enforcement == REF_ADVISED)
        check_advised(pushed);
}

static bool offer_allowances(Arena *arena, Workspace *workspace, const RefUpdate *update, Verdict *verdict,
                             Error *err) {
    if (verdict->enforcement == REF_IGNORED)
        return true;
    vec_each (text, &update->allow) {
        Allowance allowance;
        if (policy_read(arena, verdict, text, VIA_PUSH_OPTION, &allowance))
            vec_push(arena, &verdict->allowances, allowance);
    }
    /* The option speaks for the pusher's own trailers too. */
    vec_each_ref (allowance, &verdict->allowances)
        if (!allowance->reason && !allowance->branch &&
            (allowance->givers.len == 0 || str_eq(allowance->givers.items[0], update->pusher)))
            allowance->reason = update->reason;
    if (update->past)
        vec_append(arena, &verdict->allowances, &update->past->allowances);
    return !workspace->ledger || policy_offer_grants(arena, workspace->ledger, update->pusher, verdict, err);
}

static bool judge_ref(Roles *roles, const RefUpdate *update, Refs moved, Verdict *verdict, Error *err) {
    Arena *arena = roles->arena;
    *verdict = (Verdict){.ref = update->ref, .enforcement = REF_ENFORCED};
    PushedRef *pushed = NEW(arena, PushedRef);
    if (update->past)
        moved = update->past->refs;
    *pushed = (PushedRef){roles,
                          update,
                          {.ref_context = {.arena = arena, .workspace = roles->workspace, .moved = moved},
                           .verdict = verdict,
                           .pusher = update->pusher}};
    if (!ref_check_attempt(&pushed->check, check_pushed_ref, pushed, err) ||
        !offer_allowances(arena, roles->workspace, update, verdict, err))
        return false;
    vec_each_ref (finding, &verdict->findings)
        roles->overspent |= finding->rule == RULE_LIMIT && finding->severity == SEVERITY_ERROR;
    policy_decide(arena, roles->workspace->config, update->pusher, verdict);
    return true;
}

/* Refs are judged as if they moved in turn, so that each change belongs to one of them. A main
 * branch comes last, as it may start to follow the others; a new one first, as they need a root branch. */
typedef enum { TURN_NEW_MAIN, TURN_OTHERS, TURN_MAIN, TURN_COUNT } Turn;

static Turn turn_of(const Roles *roles, const RefUpdate *update) {
    if (!strings_contain(&roles->main_branches, update->ref))
        return TURN_OTHERS;
    return update->old_id ? TURN_MAIN : TURN_NEW_MAIN;
}

/* An allowance that served one ref of the push has not "matched nothing" on another. */
static void forget_unused_twins(Arena *arena, Verdict *verdicts, size_t count) {
    Map used = {0};
    for (size_t i = 0; i < count; i++)
        vec_each_ref (allowance, &verdicts[i].allowances)
            if (allowance->uses)
                map_add(arena, &used, allowance->text, NULL);
    for (size_t i = 0; i < count; i++) {
        Allowances *allowances = &verdicts[i].allowances;
        for (size_t j = allowances->len; j--;)
            if (!allowances->items[j].uses && map_has(&used, allowances->items[j].text))
                vec_remove(allowances, j);
    }
}

/* The line to paste has to carry the whole push: the options that served, and every ref's needs. */
static void share_needs(Arena *arena, Verdict *verdicts, size_t count) {
    Strings needs = {0};
    for (size_t i = 0; i < count; i++) {
        if (verdicts[i].enforcement != REF_ENFORCED)
            continue;
        vec_each_ref (allowance, &verdicts[i].allowances)
            if (allowance->uses && allowance->via == VIA_PUSH_OPTION)
                strings_add(arena, &needs, allowance->text);
        Strings missing = allowances_to_cover(arena, &verdicts[i].findings);
        vec_each (text, &missing)
            strings_add(arena, &needs, text);
    }
    for (size_t i = 0; i < count; i++)
        verdicts[i].push_needs = needs;
}

static const Verdict *judge_with_store(Arena *arena, Workspace *workspace, const RefUpdates *updates,
                                       Error *err) {
    Verdict *verdicts = NEW_ARRAY(arena, Verdict, updates->len);
    Roles *roles = NEW(arena, Roles);
    *roles = roles_of(arena, workspace, updates);
    /* Of several new tags, only the one that ends up selected is a step for the cluster. */
    Refs deployed = {0}, all = {0};
    for (Turn turn = 0; turn < TURN_COUNT; turn++) {
        for (size_t i = 0; i < updates->len; i++) {
            const RefUpdate *update = &updates->items[i];
            if (turn_of(roles, update) != turn)
                continue;
            if (!judge_ref(roles, update, turn == TURN_MAIN ? all : deployed, &verdicts[i], err))
                return NULL;
            vec_push(arena, &all, (Ref){update->ref, update->new_id});
            if (enforcement_deploys(verdicts[i].enforcement))
                vec_push(arena, &deployed, (Ref){update->ref, update->new_id});
        }
    }
    forget_unused_twins(arena, verdicts, updates->len);
    share_needs(arena, verdicts, updates->len);
    return verdicts;
}

const Verdict *judge_push(Arena *arena, Workspace *workspace, const RefUpdates *updates, Error *err) {
    const Verdict *verdicts = judge_with_store(arena, workspace, updates, err);
    const PastPush *past = updates->len ? updates->items[0].past : NULL;
    Millis wait = past ? past->wait : workspace->config->charts->wait;
    while (verdicts && push_charts_fetch(workspace, &wait))
        verdicts = judge_with_store(arena, workspace, updates, err);
    return verdicts;
}

const Verdict *judge_update(Arena *arena, Workspace *workspace, const RefUpdate *update, Error *err) {
    RefUpdates *updates = NEW(arena, RefUpdates);
    vec_push(arena, updates, *update);
    return judge_push(arena, workspace, updates, err);
}
