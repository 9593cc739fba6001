#include "status/diagnose.h"

#include "base/url.h"
#include "git/ancestry.h"
#include "mirror/bypassed.h"
#include "mirror/signatures.h"
#include "mirror/wake.h"
#include "remote/remote.h"
#include "status/problem.h"
#include "status/receivers.h"

#define GROUP_FLUX_IMAGE "image.toolkit.fluxcd.io"
#define LFS_FILTER "filter=lfs"

static void examine_daemon(const Examination *exam, const Workspace *workspace) {
    if (mirror_daemon_running(workspace))
        exam_note(exam, HEALTH_OK, NULL, "custody-mirrord is running");
    else
        exam_note(exam, HEALTH_WARNING, "start its service, or run `custody-mirrord --once` after each push",
                  "custody-mirrord is not running, so nothing reaches the mirrors");
    BypassedRefs bypassed;
    Error err = error_in(exam->arena);
    if (!bypassed_find(exam->arena, workspace, &bypassed, &err))
        return;
    vec_each_ref (ref, &bypassed)
        if (ref->rejection)
            exam_note(exam, HEALTH_BROKEN, BYPASSED_ADVICE, "%s", bypassed_problem(exam->arena, ref));
}

/* The server's ref may be ahead of the ledger, as after a restore. */
static bool is_foreign(Arena *arena, const Repo *repo, const MirroredRef *ref, const char *remote_id) {
    return remote_id && !str_eq(remote_id, ref->shown.id) && ref->condition != CONDITION_DIVERGED &&
           !repo_includes(repo, ref->tip.id, remote_id) &&
           !repo_includes(repo, repo_ref(arena, repo, ref->tip.ref), remote_id);
}

static void compare_tips(const Examination *exam, const Workspace *workspace, const MirrorState *state,
                         const Refs *remote_refs) {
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
        if (is_foreign(exam->arena, workspace->repo, ref, remote_id) && !state->config->merge_inbound)
            exam_note(exam, HEALTH_BROKEN, "stop whatever else writes to it, or set `inbound: merge`",
                      "it has diverged: %s is at %s, which did not come from this server", ref->tip.ref,
                      short_id(exam->arena, remote_id));
    }
    if (differing == 0)
        exam_note(exam, HEALTH_OK, NULL, "it takes the credentials, and is up to date");
    else
        exam_note(exam, HEALTH_WARNING, "see `custody status`",
                  "it takes the credentials, but differs on %s%s", example,
                  differing > 1 ? str_format(exam->arena, " and %zu more", differing - 1) : "");
}

/* Gitea and Forgejo keep a push mirror as a remote of the repository, as does `git remote add --mirror`. */
static void examine_other_pushers(const Examination *exam, const Workspace *workspace,
                                  const MirrorConfig *mirror) {
    Arena *arena = exam->arena;
    const Repo *repo = workspace->repo;
    Strings names = repo_remotes(repo);
    vec_each (name, &names) {
        const char *url = repo_setting(repo, str_format(arena, "remote.%s.url", name));
        bool pushes = str_eq(repo_setting(repo, str_format(arena, "remote.%s.mirror", name)), "true") ||
                      repo_setting(repo, str_format(arena, "remote.%s.push", name));
        if (url && pushes && mirror_is_known_by(arena, mirror, url))
            exam_note(exam, HEALTH_WARNING,
                      "remove that push mirror: it sends held commits at once, and by force",
                      "the repository's own remote %s pushes to it too", name);
    }
}

static bool is_noted(const Examination *exam, const char *message) {
    vec_each_ref (diagnosis, exam->diagnoses)
        if (str_eq(diagnosis->subject, exam->subject) && str_eq(diagnosis->message, message))
            return true;
    return false;
}

static void examine_mirror(const Examination *exam, const Workspace *workspace, const MirrorState *state) {
    Arena *arena = exam->arena;
    remote_diagnose(arena, state->config, exam->diagnoses);
    Refs refs;
    Failure failure = {0};
    bool reached = remote_list(remote_new(arena, workspace->repo, state->config, NULL), &refs, &failure);
    if (reached)
        compare_tips(exam, workspace, state, &refs);
    else if (!is_noted(exam, failure.message))
        exam_note(exam, HEALTH_BROKEN, failure.advice, "%s", failure.message);
    MirrorProblems problems = mirror_problems(arena, workspace->ledger, state);
    vec_each_ref (problem, &problems) {
        bool own_failure = problem->condition == CONDITION_FAILING && !problem->receiver;
        if (reached || !own_failure)
            exam_note(exam,
                      problem->condition == CONDITION_HELD || own_failure ? HEALTH_WARNING : HEALTH_BROKEN,
                      own_failure ? "run `custody retry`" : problem->advice, "%s: %s", problem->summary,
                      problem->reason);
    }
    examine_other_pushers(exam, workspace, state->config);
}

/* One that pushes to a branch of its own does no harm: that branch is the mirror's alone. */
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

static void examine_cluster(const Examination *exam, const Workspace *workspace, const Cluster *cluster) {
    Arena *arena = exam->arena;
    const MirrorConfig *mirror = config_mirror_of(workspace->config, cluster);
    const char *tool = cluster->roots.items[0]->reconciler->has_written_roots
                           ? cluster->roots.items[0]->reconciler->tool
                           : "Flux";
    if (!mirror) {
        exam_note(exam, HEALTH_WARNING,
                  str_format(arena,
                             "if %s does read a mirror, add the URL that it uses to that mirror's known_as",
                             tool),
                  "%s, so custody cannot delay a commit for it, and refuses a move that comes too soon after "
                  "its protection",
                  cluster->source_url
                      ? str_format(arena, "%s reads %s, which is not one of the mirrors", tool,
                                   url_identity(arena, cluster->source_url))
                      : str_format(arena, "git does not show where %s reads this repository", tool));
        return;
    }
    if (cluster->source_ref && !mirror_takes(mirror, cluster->source_ref))
        exam_note(exam, HEALTH_BROKEN, "add it to the mirror's refs",
                  "%s follows %s, which mirror %s leaves out", tool, cluster->source_ref, mirror->name);
    else
        exam_note(exam, HEALTH_OK, NULL, "%s reads mirror %s", tool, mirror->name);
    const Object *automation = mirror->merge_inbound ? NULL : image_automation_of(arena, cluster);
    if (automation)
        exam_note(exam, HEALTH_WARNING, "set `inbound: merge` on that mirror",
                  "%s (%s) commits to mirror %s, which will then diverge",
                  identity_format(arena, automation->id), location_format(arena, automation->at),
                  mirror->name);
}

/* What the repository's content means for one mirror. */
static void examine_content(const Examination *exam, const Workspace *workspace, const MirrorConfig *mirror,
                            const Fleet *fleet) {
    Arena *arena = exam->arena;
    const Object *source =
        mirror->merge_inbound ? source_verifying(arena, workspace->config, fleet, NULL) : NULL;
    if (source)
        exam_note(exam, HEALTH_WARNING, "when both sides have moved, merge in a clone, sign that and push it",
                  "%s (%s) verifies signatures, so `inbound: merge` only fast-forwards its branch",
                  identity_format(arena, source->id), location_format(arena, source->at));
    Bytes attributes;
    if (fleet->snapshot && snapshot_read(fleet->snapshot, ".gitattributes", &attributes) &&
        memmem(attributes.data, attributes.len, LFS_FILTER, strlen(LFS_FILTER)))
        exam_note(
            exam, HEALTH_WARNING, "if the mirror needs them, run `git lfs push --all MIRROR_URL` in a clone",
            ".gitattributes stores files in Git LFS: their pointers are mirrored, their content is not");
    receivers_diagnose(arena, mirror, fleet, exam->diagnoses);
}

void mirror_diagnose(Arena *arena, Workspace *workspace, const Fleet *fleet, Diagnoses *diagnoses) {
    Examination exam = {arena, diagnoses, "daemon"};
    if (workspace->config->mirrors.len == 0)
        return;
    Error err = error_in(arena);
    MirrorStates states;
    if (!workspace_ledger(workspace, LEDGER_READ, &err) || !mirror_states(arena, workspace, &states, &err)) {
        exam_note(&exam, HEALTH_BROKEN, NULL, "cannot examine the mirrors: %s", error_format(&err));
        return;
    }
    examine_daemon(&exam, workspace);
    vec_each_ref (state, &states) {
        exam.subject = str_format(arena, "mirror %s", state->config->name);
        examine_mirror(&exam, workspace, state);
        if (fleet)
            examine_content(&exam, workspace, state->config, fleet);
    }
    if (!fleet)
        return;
    vec_each (cluster, &fleet->clusters) {
        exam.subject = str_format(arena, "cluster %s", cluster->name);
        examine_cluster(&exam, workspace, cluster);
    }
}
