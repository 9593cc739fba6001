#include "reconcilers/helm/chart.h"

#include "base/path.h"
#include "base/semver.h"
#include "sources/sources.h"

/* These stand in for what Flux adds to a version and git cannot know: 12 digits of a commit or of a
 * manifest's digest, and the generation of a HelmChart. */
#define SOME_DIGITS "000000000000"
#define SOME_GENERATION "1"

typedef struct {
    Arena *arena;
    ClusterWalk *walk;
    const Owner *owner;
    Sources *sources;
    FoundChart found;
} ChartSearch;

static const Node *spec_of(const Object *object) {
    return node_get(object_manifest(object), "spec");
}

void helm_read_chart(Arena *arena, Owner *owner) {
    const Node *spec = spec_of(owner->definition), *template = node_at(spec, "chart.spec");
    owner->source =
        index_reference(arena, template ? node_get(template, "sourceRef") : node_get(spec, "chartRef"),
                        owner->definition->id.namespace);
    if (template && !str_starts(owner->source, "HelmRepository/"))
        owner->path = path_confine(arena, node_str(template, "chart"));
    const char *name =
        *owner->path ? str_concat(arena, WORDS("./", owner->path)) : node_str(template, "chart");
    owner->chart = *name ? str_concat(arena, WORDS(name, " of ", owner->source)) : owner->source;
}

static void set_unseen(ChartSearch *search, const char *subject, const char *message) {
    search->found.unseen = (Remark){REMARK_UNSEEN, search->found.place.at, subject, message};
}

static void set_unreadable(ChartSearch *search, const char *why) {
    const char *key = search->found.source_key;
    set_unseen(search, key, str_format(search->arena, "the source %s cannot be read: %s", key, why));
}

static bool lacks_variable(ChartSearch *search, const char *const *texts) {
    for (; *texts; texts++)
        if (strstr(*texts, "${") || strstr(*texts, "ENC[")) {
            set_unseen(search, *texts, "its chart is named by a variable that git does not hold");
            return true;
        }
    return false;
}

static Location first_of(const Node *spec, const char *const *paths, Location fallback) {
    for (; *paths; paths++)
        if (node_at(spec, *paths))
            return node_location(node_at(spec, *paths));
    return fallback;
}

static void find_remote(ChartSearch *search, const ChartRef *ref) {
    search->found.place.remote = charts_find(search->walk->fleet->renderer->charts, ref, search->owner->name);
}

static void find_in_repository(ChartSearch *search) {
    FoundChart *found = &search->found;
    ChartRef ref = {.url = node_str(spec_of(found->source), "url"),
                    .name = node_str(found->template, "chart"),
                    .version = str_or(node_str(found->template, "version"), "*")};
    found->place.at = first_of(found->template, WORDS("version"), found->place.at);
    if (!lacks_variable(search, WORDS(ref.url, ref.name, ref.version)))
        find_remote(search, &ref);
}

static void find_in_registry(ChartSearch *search) {
    FoundChart *found = &search->found;
    const Node *spec = spec_of(found->source);
    ChartRef ref = {.url = node_str(spec, "url"),
                    .version = node_str(spec, "ref.semver"),
                    .filter = node_str(spec, "ref.semverFilter"),
                    .tag = node_str(spec, "ref.tag"),
                    .digest = node_str(spec, "ref.digest"),
                    .media_type = node_str(spec, "layerSelector.mediaType")};
    found->place.at = first_of(spec, WORDS("ref.digest", "ref.semver", "ref.tag", "url"), found->source->at);
    if (lacks_variable(search, WORDS(ref.url, ref.version, ref.tag, ref.digest)))
        return;
    find_remote(search, &ref);
    const char *digest = str_or(found->place.remote->answer.manifest, found->place.remote->ref.digest);
    found->version_metadata =
        chart_is_digest(digest) ? str_copy_n(search->arena, str_after(digest, "sha256:"), strlen(SOME_DIGITS))
                                : SOME_DIGITS;
}

/* An artifact that is a chart has it at its top, or in its only directory. */
static const char *top_of_chart(const Snapshot *files) {
    const Entries *entries = snapshot_list(files, "");
    return entries->len == 1 ? entries->items[0]->name : "";
}

static bool is_in_submodule(Arena *arena, const Snapshot *files, const char *path) {
    const Entry *nearest = NULL;
    while (!(nearest = snapshot_find(files, path)))
        path = path_dir(arena, path);
    return nearest->kind == ENTRY_SUBMODULE;
}

static void find_in_files(ChartSearch *search) {
    Arena *arena = search->arena;
    FoundChart *found = &search->found;
    ChartPlace *place = &found->place;
    Artifact artifact = sources_artifact(search->sources, found->source_key);
    place->path = path_confine(arena, node_str(found->template, "chart"));
    /* A release whose source is suspended still gets new values. */
    found->source_state = artifact.state == SOURCE_SUSPENDED ? SOURCE_FETCHES : artifact.state;
    found->failure = artifact.failure;
    if (!artifact.files) {
        if (!artifact.failure)
            set_unreadable(search, artifact.unseen);
        return;
    }
    place->files = artifact.files;
    place->path = found->template ? place->path : top_of_chart(artifact.files);
    if (!found->template || str_eq(node_str(found->template, "reconcileStrategy"), "Revision"))
        found->version_metadata = SOME_DIGITS;
    if (!lacks_variable(search, WORDS(place->path)) && is_in_submodule(arena, artifact.files, place->path))
        set_unseen(search, place->path,
                   str_format(arena, "%s comes from another repository, which is not here", place->path));
}

static void read_values_files(ChartSearch *search) {
    FoundChart *found = &search->found;
    Strings *files = &found->place.values_files;
    if (*node_str(found->template, "valuesFile"))
        vec_push(search->arena, files, node_str(found->template, "valuesFile"));
    vec_each (item, node_items(node_get(found->template, "valuesFiles")))
        if (!lacks_variable(search, WORDS(node_str(item, ""))))
            vec_push(search->arena, files, node_str(item, ""));
    found->place.values_files_optional = node_true(found->template, "ignoreMissingValuesFiles");
    if (files->len)
        found->version_metadata = found->version_metadata ? SOME_DIGITS "." SOME_GENERATION : SOME_GENERATION;
}

static const Object *find_object(ChartSearch *search) {
    const Object *object = index_find(search->sources->index, search->found.source_key);
    if (!object) {
        set_unreadable(search, "no inventory holds it");
        search->found.source_state = SOURCE_UNDEFINED;
    }
    return object;
}

/* False if chartRef names a HelmChart that is not in git. */
static bool find_template(ChartSearch *search) {
    FoundChart *found = &search->found;
    const Object *holder = search->owner->definition;
    const Node *reference = node_get(spec_of(holder), "chartRef");
    found->template = node_at(spec_of(holder), "chart.spec");
    found->place.at = first_of(reference, WORDS("name"), holder->at);
    found->source_key = index_reference(search->arena, reference, holder->id.namespace);
    if (str_starts(found->source_key, "HelmChart/")) {
        if (!(holder = find_object(search)))
            return false;
        found->template = spec_of(holder);
    }
    if (found->template) {
        found->place.at = first_of(found->template, WORDS("chart"), holder->at);
        found->source_key =
            index_reference(search->arena, node_get(found->template, "sourceRef"), holder->id.namespace);
    }
    return true;
}

FoundChart helm_find_chart(ClusterWalk *walk, const Owner *owner, const Object *source) {
    ChartSearch search = {walk->fleet->renderer->arena,
                          walk,
                          owner,
                          sources_of(walk, owner_controller_cluster(owner)),
                          {.source = NULL}};
    FoundChart *found = &search.found;
    if (!find_template(&search))
        return *found;
    bool in_repository = str_starts(found->source_key, "HelmRepository/");
    if (!in_repository && !str_starts(found->source_key, "OCIRepository/")) {
        find_in_files(&search);
    } else if ((found->source = source ? source : find_object(&search))) {
        const Node *spec = spec_of(found->source);
        if (in_repository)
            find_in_repository(&search);
        else if (layout_artifact_dir(search.arena, &walk->fleet->layout, node_str(spec, "url")))
            find_in_files(&search);
        else
            find_in_registry(&search);
    }
    read_values_files(&search);
    return *found;
}

const Inventory *helm_check_tag(Arena *arena, const FoundChart *found, const Inventory *inventory) {
    const Remark *chart = release_chart(inventory);
    const char *tag = found->place.remote && !found->template ? found->place.remote->ref.tag : NULL;
    Semver tagged, own;
    if (!chart || !tag || !chart_is_version(arena, tag) || !semver_parse(arena, tag, &tagged) ||
        !semver_parse(arena, chart->message, &own) || semver_compare(&tagged, &own) == 0)
        return inventory;
    Error err = error_in(arena);
    error_set(&err, ERROR_INVALID, found->place.at,
              "the tag %s holds version %s of the chart, which Flux refuses", tag, chart->message);
    return inventory_failed(arena, &err);
}
