#include "mirror/diagnose.h"

#include "git/url.h"
#include "mirror/problem.h"
#include "mirror/stray.h"
#include "mirror/timeline.h"
#include "mirror/wake.h"
#include "remote/remote.h"

#define GROUP_FLUX_IMAGE "image.toolkit.fluxcd.io"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    Diagnoses *diagnoses;
    const char *subject;
} Examination;

static void note(Examination *exam, Health health, const char *fix, const char *format, ...)
    PRINTF_LIKE(4, 5);

static void note(Examination *exam, Health health, const char *fix, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = str_vformat(exam->arena, format, args);
    va_end(args);
    vec_push(exam->arena, exam->diagnoses, (Diagnosis){health, exam->subject, message, fix});
}

static void examine_daemon(Examination *exam) {
    if (mirror_daemon_running(exam->workspace))
        note(exam, HEALTH_OK, NULL, "custody-mirrord is running");
    else
        note(exam, HEALTH_WARNING, "start its service, or run `custody-mirrord --once` after each push",
             "custody-mirrord is not running, so nothing reaches the mirrors");
    Strays strays;
    Error err = error_in(exam->arena);
    if (!strays_find(exam->arena, exam->workspace, &strays, &err))
        return;
    vec_each_ref (stray, &strays)
        if (stray->rejected_at)
            note(exam, HEALTH_BROKEN, STRAY_ADVICE, "%s", stray_problem(exam->arena, stray));
}

static bool is_foreign(const Examination *exam, const MirroredRef *ref, const char *remote_id) {
    return remote_id && !str_eq(remote_id, ref->shown.id) && ref->condition != CONDITION_DIVERGED &&
           !history_includes(exam->workspace->repo, ref->tip.id, remote_id);
}

static void compare_tips(Examination *exam, const MirrorState *state, const Refs *remote_refs) {
    Map remote_ids = {0};
    vec_each (ref, remote_refs)
        map_put(exam->arena, &remote_ids, ref.name, ref.id);
    size_t differing = 0;
    const char *example = NULL;
    vec_each_ref (ref, &state->refs) {
        const char *remote_id = map_get(&remote_ids, ref->tip.ref);
        if (str_eq(remote_id, ref->tip.id))
            continue;
        differing++;
        example = str_or(example, ref->tip.ref);
        if (is_foreign(exam, ref, remote_id) && !state->config->merge_inbound)
            note(exam, HEALTH_BROKEN, "stop whatever else writes to it, or set `inbound: merge`",
                 "it has diverged: %s is at %s, which did not come from this server", ref->tip.ref,
                 short_id(exam->arena, remote_id));
    }
    if (differing == 0)
        note(exam, HEALTH_OK, NULL, "it takes our credentials, and holds every accepted tip");
    else
        note(exam, HEALTH_WARNING, "see `custody status`", "it takes our credentials, but differs on %s%s",
             example, differing > 1 ? str_format(exam->arena, " and %zu more", differing - 1) : "");
}

/* Gitea and Forgejo keep a push mirror as a remote of the repository, as does `git remote add --mirror`. */
static void examine_other_pushers(Examination *exam, const MirrorConfig *mirror) {
    Arena *arena = exam->arena;
    const Repo *repo = exam->workspace->repo;
    Strings names = repo_remotes(repo);
    vec_each (name, &names) {
        const char *url = repo_setting(repo, str_format(arena, "remote.%s.url", name));
        bool pushes = str_eq(repo_setting(repo, str_format(arena, "remote.%s.mirror", name)), "true") ||
                      repo_setting(repo, str_format(arena, "remote.%s.push", name));
        if (url && pushes && mirror_is_known_by(arena, mirror, url))
            note(exam, HEALTH_WARNING, "remove that push mirror: it knows no barrier, and it forces",
                 "the repository's own remote %s pushes to it too", name);
    }
}

static void examine_mirror(Examination *exam, const MirrorState *state) {
    Arena *arena = exam->arena;
    exam->subject = str_format(arena, "mirror %s", state->config->name);
    remote_diagnose(arena, state->config, exam->diagnoses);
    Refs refs;
    Failure failure = {0};
    bool reached = remote_list(remote_new(arena, exam->workspace->repo, state->config), &refs, &failure);
    if (reached)
        compare_tips(exam, state, &refs);
    else
        note(exam, HEALTH_BROKEN, failure.advice, "%s", failure.message);
    Problems problems = mirror_problems(arena, exam->workspace->ledger, state);
    vec_each_ref (problem, &problems) {
        bool own_failure = problem->condition == CONDITION_FAILING && !problem->receiver;
        if (reached || !own_failure)
            note(exam, problem->condition == CONDITION_HELD || own_failure ? HEALTH_WARNING : HEALTH_BROKEN,
                 own_failure ? "run `custody retry`" : problem->advice, "%s: %s", problem->summary,
                 problem->reason);
    }
    examine_other_pushers(exam, state->config);
}

/* One that pushes to a branch of its own is no trouble: that branch is the mirror's alone. */
static const Object *image_automation_of(Arena *arena, const Cluster *cluster) {
    vec_each (owner, &cluster->owners)
        vec_each (object, &owner->inventory->objects) {
            if (!identity_is(object->id, GROUP_FLUX_IMAGE, "ImageUpdateAutomation"))
                continue;
            const Node *manifest = object_manifest(object);
            const char *branch = str_or(node_str(manifest, "spec.git.push.branch"),
                                        node_str(manifest, "spec.git.checkout.ref.branch"));
            if (!*branch || !cluster->source_ref ||
                str_eq(str_format(arena, "refs/heads/%s", branch), cluster->source_ref))
                return object;
        }
    return NULL;
}

static void examine_cluster(Examination *exam, const Cluster *cluster) {
    Arena *arena = exam->arena;
    const MirrorConfig *mirror = config_mirror_of(exam->workspace->config, cluster);
    exam->subject = str_format(arena, "cluster %s", cluster->name);
    if (!mirror) {
        note(exam, HEALTH_WARNING,
             "if Flux does read a mirror, add the URL that it uses to that mirror's known_as",
             "%s, so no barrier or hand-over can excuse a push",
             cluster->source_url ? str_format(arena, "Flux reads %s, which is not one of the mirrors",
                                              url_identity(arena, cluster->source_url))
                                 : "git does not show where Flux reads this repository");
        return;
    }
    if (cluster->source_ref && !mirror_takes(mirror, cluster->source_ref))
        note(exam, HEALTH_BROKEN, "add it to the mirror's refs",
             "Flux follows %s, which mirror %s leaves out", cluster->source_ref, mirror->name);
    else
        note(exam, HEALTH_OK, NULL, "Flux reads mirror %s", mirror->name);
    const Object *automation = mirror->merge_inbound ? NULL : image_automation_of(arena, cluster);
    if (automation)
        note(exam, HEALTH_WARNING, "set `inbound: merge` on that mirror",
             "%s (%s) commits to mirror %s, which will then diverge", identity_format(arena, automation->id),
             location_format(arena, automation->at), mirror->name);
}

void mirror_diagnose(Arena *arena, Workspace *workspace, const Fleet *fleet, Diagnoses *diagnoses) {
    Examination exam = {arena, workspace, diagnoses, "daemon"};
    if (workspace->config->mirrors.len == 0)
        return;
    Error err = error_in(arena);
    MirrorStates states;
    if (!workspace_ledger(workspace, LEDGER_READ, &err) || !mirror_states(arena, workspace, &states, &err)) {
        note(&exam, HEALTH_BROKEN, NULL, "cannot examine the mirrors: %s", error_format(&err));
        return;
    }
    examine_daemon(&exam);
    vec_each_ref (state, &states)
        examine_mirror(&exam, state);
    if (fleet)
        vec_each (cluster, &fleet->clusters)
            examine_cluster(&exam, cluster);
}
