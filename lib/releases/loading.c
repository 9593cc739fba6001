#include "releases/loading.h"

#include "base/attempt.h"
#include "base/path.h"
#include "base/semver.h"

/* It is the same for every version of a chart, so that an upgrade moves no object to another file. */
#define REMOTE_ORIGIN "chart:"

enum { MOST_TRIED = 4 };

typedef struct {
    Arena *arena;
    Renderer *renderer;
    const ChartPlace *place;
    const Snapshot *files;
    const ReleaseAnswers *answers;
    LoadedChart *result;
} ChartLoading;

bool is_in_remote_chart(Location at) {
    return at.file && str_starts(at.file, REMOTE_ORIGIN);
}

const char *chart_file_name(Arena *arena, const char *origin) {
    const char *inner = origin ? str_after(origin, REMOTE_ORIGIN "/") : NULL;
    return inner ? str_concat(arena, WORDS(REMOTE_ORIGIN, inner)) : origin;
}

static const HelmChart *load_stored(const ChartLoading *loading, const RemoteChart *remote) {
    Map *known = renderer_memo(loading->renderer, "stored charts");
    const HelmChart *chart = map_get(known, remote->answer.digest);
    Bytes archive;
    if (chart)
        return chart;
    if (!charts_read(loading->renderer->charts, remote, &archive)) {
        loading->result->damaged = true;
        return NULL;
    }
    chart =
        helm_chart_of_archive(loading->renderer->store, archive, REMOTE_ORIGIN, &loading->result->failure);
    map_put(loading->arena, known, remote->answer.digest, chart);
    return chart;
}

static const HelmChart *load_local_dependency(const ChartLoading *loading, const HelmDependency *needed) {
    Arena *arena = loading->arena;
    Error *err = &loading->result->failure;
    Location at = node_location(needed->entry);
    const char *relative =
        str_or(str_after(needed->repository, "file://"), path_append(arena, "charts", needed->name));
    const char *path = path_confine(arena, path_join(arena, loading->place->path, relative));
    if (!snapshot_find(loading->files, path)) {
        error_set(err, ERROR_INVALID, at, "the dependency %s is not at %s", needed->name, path);
        return NULL;
    }
    const HelmChart *chart = helm_chart_load(loading->files, path, err);
    Semver version;
    bool inside = true;
    if (chart && semver_parse(arena, chart->version, &version) &&
        semver_within(arena, needed->version, &version, &inside) && !inside) {
        error_set(err, ERROR_INVALID, at, "the dependency %s has to be %s, and the one at %s is %s",
                  needed->name, needed->version, path, chart->version);
        return NULL;
    }
    return chart;
}

static const HelmChart *load_dependency(const ChartLoading *loading, const HelmDependency *needed) {
    Arena *arena = loading->arena;
    Remarks *remarks = &loading->result->remarks;
    if (!*needed->repository || str_starts(needed->repository, "file://"))
        return load_local_dependency(loading, needed);
    if (!strstr(needed->repository, "://")) {
        vec_push(arena, remarks,
                 (Remark){REMARK_UNSEEN, node_location(needed->entry), needed->repository,
                          str_format(arena, "git does not show the URL of the repository %s, which has %s",
                                     needed->repository, needed->name)});
        return NULL;
    }
    const RemoteChart *remote = question_chart(arena, loading->answers, needed, remarks);
    return remote ? load_stored(loading, remote) : NULL;
}

/* Chart.lock outranks Chart.yaml. */
static HelmDependency as_locked(Arena *arena, const HelmChart *chart, HelmDependency needed) {
    vec_each (entry, node_items(node_get(chart->lock, "dependencies"))) {
        Semver version;
        bool inside = false;
        if (str_eq(node_str(entry, "name"), needed.name) &&
            semver_parse(arena, node_str(entry, "version"), &version) &&
            semver_within(arena, str_or(needed.version, "*"), &version, &inside) && inside) {
            needed.version = node_str(entry, "version");
            needed.repository = node_str(entry, "repository");
            break;
        }
    }
    return needed;
}

/* It goes on past a dependency that is not here, so that all of them are asked for at once. */
static const HelmChart *with_dependencies(const ChartLoading *loading, const HelmChart *chart) {
    Arena *arena = loading->arena;
    HelmDependencies lacking = helm_chart_lacks(arena, chart);
    Map added = {0};
    bool whole = true;
    vec_each (dependency, &lacking) {
        HelmDependency needed = as_locked(arena, chart, dependency);
        if (!map_add(arena, &added, str_concat(arena, WORDS(needed.name, "\n", needed.version)), NULL))
            continue;
        const HelmChart *subchart = load_dependency(loading, &needed);
        if (loading->result->failure.message)
            return NULL;
        whole &= subchart != NULL;
        chart = subchart ? helm_chart_with(arena, chart, subchart) : chart;
    }
    return whole ? chart : NULL;
}

static bool add_values_file(const ChartLoading *loading, const HelmChart *chart, const char *name,
                            Node *values) {
    Error *err = &loading->result->failure;
    const char *path = path_confine(loading->arena, name);
    Bytes text;
    if (loading->place->files && snapshot_read(loading->files, path, &text))
        return helm_values_add(loading->arena, values, text, snapshot_find(loading->files, path)->origin,
                               err);
    if (!loading->place->files && helm_chart_file(chart, path, &text))
        return helm_values_add(loading->arena, values, text,
                               str_concat(loading->arena, WORDS(REMOTE_ORIGIN, chart->name, "/", path)), err);
    if (!loading->place->files && str_eq(path, "values.yaml")) {
        helm_values_merge(loading->arena, values, chart->values);
        return true;
    }
    return loading->place->values_files_optional ||
           fail_at(err, NOWHERE, "there is no file of values at %s", name);
}

static void load(void *context) {
    const ChartLoading *loading = context;
    const ChartPlace *place = loading->place;
    LoadedChart *result = loading->result;
    const HelmChart *chart = place->remote ? load_stored(loading, place->remote)
                                           : helm_chart_load(loading->files, place->path, &result->failure);
    /* An archive has to hold its dependencies. */
    if (chart && !place->remote && snapshot_list(loading->files, place->path))
        chart = with_dependencies(loading, chart);
    Node *values = node_new(loading->arena, NODE_MAP, NOWHERE);
    vec_each (name, &place->values_files)
        if (chart && !add_values_file(loading, chart, name, values))
            return;
    result->chart = chart;
    result->values = place->values_files.len ? values : NULL;
}

Digest chart_place_digest(const ChartPlace *place) {
    Digest digest = digest_of(bytes_of(place->remote ? place->remote->answer.digest : place->path));
    vec_each (name, &place->values_files)
        digest = digest_with(digest_with(digest, name), place->values_files_optional ? "optional" : "");
    return digest;
}

const LoadedChart *chart_load(Renderer *renderer, const ChartPlace *place, const Snapshot *files,
                              const ReleaseAnswers *answers) {
    typedef VEC(const LoadedChart *) Versions;
    Arena *arena = renderer->arena;
    Digest key = chart_place_digest(place);
    vec_each (entry, &answers->charts)
        key = digest_with(key, str_or(((const RemoteChart *)entry.value)->answer.digest, ""));
    Versions *known = MAP_ENSURE(arena, renderer_memo(renderer, "charts"), digest_hex(arena, key), Versions);
    for (size_t age = 1; age <= known->len && age <= MOST_TRIED; age++)
        if (readset_holds(known->items[known->len - age]->reads, files))
            return known->items[known->len - age];

    LoadedChart *result = NEW(arena, LoadedChart);
    result->failure = error_in(arena);
    ChartLoading loading = {arena, renderer, place, snapshot_recording(arena, files), answers, result};
    if (!attempt(load, &loading, &result->failure) && result->failure.kind != ERROR_LIMIT)
        abandon(result->failure.kind, "%s", result->failure.message);
    result->reads = readset_finish(arena, loading.files, str_or(place->path, ""));
    if (!result->damaged)
        vec_push(arena, known, result);
    return result;
}
