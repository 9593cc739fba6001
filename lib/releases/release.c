#include "releases/release.h"

#include "base/attempt.h"
#include "base/semver.h"
#include "releases/loading.h"
#include "releases/objects.h"
#include "render/clusters.h"
#include "snapshot/compose.h"

/* One answer can lead a render to further questions. */
enum { MOST_ROUNDS = 6 };

/* InventoryJob.spec */
typedef struct {
    Renderer *renderer;
    const ReleaseJob *job;
    Version kubernetes;
    ReleaseAnswers answers;
} ReleaseRun;

typedef struct {
    Arena *arena, *scratch;
    const ReleaseRun *run;
    Inventory *inventory;
    Remarks questions;
    const Snapshot *files;
    const LoadedChart *loaded;
    Error problem; /* has a message if it failed */
} ReleaseRender;

static HelmApiAnswer serves(void *context, const char *api) {
    ReleaseRender *render = context;
    const ReleaseRun *run = render->run;
    return question_api(render->scratch, &run->answers, run->kubernetes, api, &render->questions);
}

/* Only the minor release is known, so any patch release of it will do. */
static bool check_kubernetes(Arena *arena, const HelmChart *chart, Version kubernetes, Error *err) {
    const Node *range = node_get(chart->metadata, "kubeVersion");
    Semver first = {{(uint64_t)kubernetes.major, (uint64_t)kubernetes.minor, 0}, 3, ""}, last = first;
    bool has_first = true, has_last = true;
    last.parts[2] = UINT16_MAX;
    if (kubernetes.major && !str_empty(node_text(range))) {
        semver_within(arena, range->text, &first, &has_first);
        semver_within(arena, range->text, &last, &has_last);
    }
    return has_first || has_last ||
           fail_at(err, node_location(range), "the chart needs Kubernetes %s, and the cluster has %d.%d",
                   node_text(range), kubernetes.major, kubernetes.minor);
}

static const HelmChart *as_installed(Arena *arena, const ReleaseJob *job, const LoadedChart *loaded) {
    HelmChart *chart = arena_copy(arena, loaded->chart, sizeof *chart);
    Node *metadata = node_clone(arena, chart->metadata);
    node_remove(metadata, "kubeVersion");
    chart->metadata = metadata;
    if (loaded->values && job->replaces_defaults)
        chart->values = loaded->values;
    if (job->version_metadata) {
        const char *version = chart->version + (*chart->version == 'v');
        chart->version =
            str_format(arena, "%.*s+%s", (int)strcspn(version, "+"), version, job->version_metadata);
    }
    return chart;
}

static bool render_chart(ReleaseRender *render, const LoadedChart *loaded, Error *err) {
    Arena *scratch = render->scratch;
    const ReleaseJob *job = render->run->job;
    Version kubernetes = render->run->kubernetes;
    Node *values = loaded->values && !job->replaces_defaults ? node_clone(scratch, loaded->values)
                                                             : node_new(scratch, NODE_MAP, NOWHERE);
    HelmRequest request = {
        .release = job->name,
        .namespace = job->namespace,
        .values = values,
        .kube_version =
            kubernetes.major ? str_format(scratch, "v%d.%d.0", kubernetes.major, kubernetes.minor) : NULL,
        .serves = serves,
        .context = render,
        .no_cluster = job->no_cluster,
        .skip_schema = job->skip_schema};
    HelmRendering rendering;
    return check_kubernetes(scratch, loaded->chart, kubernetes, err) &&
           job->add_values(scratch, job, values, err) &&
           helm_render(scratch, as_installed(scratch, job, loaded), &request, &rendering, err) &&
           release_add_objects(render->arena, scratch, job, &rendering, render->inventory, err);
}

static void add_remarks(Arena *arena, Inventory *inventory, const Remarks *remarks) {
    vec_each (remark, remarks)
        vec_push(arena, &inventory->remarks,
                 (Remark){remark.kind, remark.at, str_copy(arena, remark.subject), remark.message});
}

/* A template that writes bad YAML is no file that fails to parse. */
static void keep_failure(Arena *arena, Inventory *inventory, const Error *problem) {
    error_copy(&inventory->failure, problem);
    inventory->failure.kind = problem->kind == ERROR_LIMIT ? ERROR_LIMIT : ERROR_INVALID;
    inventory->failure.at.file = chart_file_name(arena, inventory->failure.at.file);
    inventory->state = INVENTORY_FAILED;
    inventory->objects = (Objects){0};
    inventory->remarks = (Remarks){0};
}

static void load_and_render(void *context) {
    ReleaseRender *render = context;
    const ReleaseRun *run = render->run;
    const LoadedChart *loaded = render->loaded =
        chart_load(run->renderer, &run->job->chart, render->files, &run->answers);
    Error problem = error_in(render->scratch);
    /* It fails only so that nothing caches it: release_inventory finds the chart missing. */
    if (loaded->damaged)
        error_set(&render->problem, ERROR_SYSTEM, NOWHERE, "an archive in the chart store is damaged");
    else if (loaded->failure.message)
        error_copy(&render->problem, &loaded->failure);
    else if (!loaded->chart)
        render->inventory->state = INVENTORY_FOREIGN;
    else if (!render_chart(render, loaded, &problem))
        error_copy(&render->problem, &problem);
}

static void add_chart(Arena *arena, Inventory *inventory, const HelmChart *chart) {
    Location at = node_location(node_get(chart->metadata, "name"));
    at.file = chart_file_name(arena, at.file);
    vec_push(arena, &inventory->remarks, (Remark){REMARK_CHART, at, chart->name, chart->version});
}

/* A chart that passes a limit fails its own releases, and not each push to their repository. */
static const Inventory *run_release(Arena *parent, const void *spec, const Snapshot *files,
                                    const Inventory *earlier) {
    (void)earlier;
    Arena *arena = arena_new(parent, "release"), *scratch = arena_new(arena, "release");
    Inventory *inventory = NEW(arena, Inventory);
    inventory->failure = error_in(arena);
    ReleaseRender *render = NEW(scratch, ReleaseRender);
    *render = (ReleaseRender){arena, scratch, spec, inventory, .files = files, .problem = error_in(scratch)};
    if (!attempt(load_and_render, render, &render->problem) &&
        (render->problem.kind != ERROR_LIMIT || !render->loaded))
        abandon(render->problem.kind, "%s", render->problem.message);
    if (render->problem.message)
        keep_failure(arena, inventory, &render->problem);
    inventory->reads = render->loaded->reads;
    add_remarks(arena, inventory, &render->loaded->remarks);
    add_remarks(arena, inventory, &render->questions);
    if (render->loaded->chart)
        add_chart(arena, inventory, render->loaded->chart);
    arena_free(scratch);
    inventory_seal(inventory);
    return inventory;
}

Version release_kubernetes(const Owner *owner) {
    return owner_is_local(owner) ? owner->cluster->kubernetes : (Version){0};
}

static Digest digest_job(Arena *arena, const ReleaseJob *job, Version kubernetes) {
    return digest_join(job->key, chart_place_digest(&job->chart),
                       str_format(arena, "release %s %s %s %d%d %d.%d", job->name, job->namespace,
                                  str_or(job->version_metadata, ""), job->replaces_defaults, job->skip_schema,
                                  kubernetes.major, kubernetes.minor));
}

/* Two fleets get the same inventory for the same reason, and so compare equal at once. */
const Inventory *release_unseen(Renderer *renderer, Digest key, Remark reason) {
    Arena *arena = renderer->arena;
    Digest digest = digest_with(key, reason.subject);
    const char *name = str_concat(
        arena, WORDS(digest_hex(arena, digest), location_format(arena, reason.at), reason.message));
    Inventory *inventory = MAP_ENSURE(arena, renderer_memo(renderer, "unseen releases"), name, Inventory);
    if (inventory->state == INVENTORY_FOREIGN)
        return inventory;
    *inventory = (Inventory){.state = INVENTORY_FOREIGN, .digest = digest};
    if (reason.kind != REMARK_UNSEEN)
        vec_push(arena, &inventory->remarks, reason);
    reason.kind = REMARK_UNSEEN;
    vec_push(arena, &inventory->remarks, reason);
    return inventory;
}

/* `asking` is the inventory of a chart in git that depends on the missing one, or NULL. */
static const Inventory *for_missing_chart(Renderer *renderer, const ReleaseJob *job,
                                          const RemoteChart *missing, const Inventory *asking) {
    Arena *arena = renderer->arena;
    Remark reason = {missing->answer.state == CHART_ABSENT ? REMARK_NO_SUCH_CHART : REMARK_UNSEEN,
                     job->chart.at, missing->name, chart_why_missing(arena, missing)};
    if (!asking)
        return release_unseen(renderer, job->key, reason);
    Digest key = job->key;
    vec_each_ref (read, &asking->reads->all)
        key = digest_join(key, read->content, read->path);
    Inventory *inventory = (Inventory *)release_unseen(renderer, key, reason);
    inventory->reads = asking->reads;
    return inventory;
}

static const Inventory *with_place_of_failure(Arena *arena, const Inventory *inventory, Location at) {
    if (inventory->state != INVENTORY_FAILED || inventory->failure.at.file)
        return inventory;
    Inventory *placed = arena_copy(arena, inventory, sizeof *inventory);
    placed->failure.at = at;
    return placed;
}

static const RemoteChart *damaged_dependency(const ReleaseAnswers *answers) {
    vec_each (entry, &answers->charts)
        if (((const RemoteChart *)entry.value)->answer.state != CHART_STORED)
            return entry.value;
    return NULL;
}

static const Snapshot *files_of(Renderer *renderer, const ChartPlace *place) {
    Map *memo = renderer_memo(renderer, "no files");
    if (!place->files && !map_has(memo, ""))
        map_put(renderer->arena, memo, "", snapshot_empty(renderer->store));
    return place->files ? place->files : map_get(memo, "");
}

const Inventory *release_inventory(ClusterWalk *walk, const Owner *owner, const ReleaseJob *job) {
    Renderer *renderer = walk->fleet->renderer;
    Arena *arena = renderer->arena;
    const RemoteChart *remote = job->chart.remote;
    if (remote && remote->answer.state != CHART_STORED)
        return for_missing_chart(renderer, job, remote, NULL);
    ReleaseRun run = {renderer, job, release_kubernetes(owner), .answers = {.apis = {0}}};
    Digest key = digest_job(arena, job, run.kubernetes);
    for (int round = 1;; round++) {
        InventoryJob work = {.spec = arena_copy(arena, &run, sizeof run),
                             .key = digest_join(key, run.answers.digest, ""),
                             .path = str_or(job->chart.path, job->name),
                             .has_secrets = job->has_secrets,
                             .run = run_release};
        const Inventory *inventory = renderer_inventory(renderer, &work, files_of(renderer, &job->chart));
        if (remote && remote->answer.state != CHART_STORED)
            return for_missing_chart(renderer, job, remote, NULL);
        const RemoteChart *missing = damaged_dependency(&run.answers);
        run.answers.apis = map_copy(arena, &run.answers.apis);
        run.answers.charts = map_copy(arena, &run.answers.charts);
        bool answered = questions_answer(walk, owner, inventory, &run.answers, &missing);
        if (missing)
            return for_missing_chart(renderer, job, missing, inventory);
        if (!answered || round == MOST_ROUNDS)
            return with_place_of_failure(arena, inventory, job->chart.at);
    }
}

const Remark *release_chart(const Inventory *inventory) {
    vec_each_ref (remark, &inventory->remarks)
        if (remark->kind == REMARK_CHART)
            return remark;
    return NULL;
}

static bool mentions(const char *text, const Strings *names) {
    for (const char *at = text; (at = strstr(at, "${")); at++) {
        if (!names || str_starts(at, UNKNOWN_TEXT))
            return true;
        vec_each (name, names)
            if (str_starts(at + strlen("${"), name))
                return true;
    }
    return false;
}

void values_mark_unknown(Node *values, const Strings *names) {
    if (node_is(values, NODE_STRING) && str_starts(values->text, "ENC[AES256_GCM,"))
        values->marks |= NODE_UNKNOWN;
    else if (node_is(values, NODE_STRING) && mentions(values->text, names))
        values->marks |= NODE_VARIABLES;
    vec_each (item, node_items(values))
        values_mark_unknown(item, names);
    vec_each (field, node_fields(values))
        values_mark_unknown(field.value, names);
}
