#include "charts/charts.h"

#include "base/file.h"
#include "base/path.h"
#include "charts/store.h"
#include "config/charts.h"

static const char *default_store(Arena *arena, const char *git_dir) {
    if (git_dir) {
        /* Making the directory `custody` would make a clone look guarded. */
        const char *apart = path_join(arena, git_dir, "custody-charts");
        bool is_guarded = file_exists(path_join(arena, git_dir, "custody"));
        return is_guarded && !file_exists(apart) ? path_join(arena, git_dir, "custody/charts") : apart;
    }
    if (!str_empty(getenv("XDG_CACHE_HOME")))
        return path_join(arena, getenv("XDG_CACHE_HOME"), "custody/charts");
    return str_empty(getenv("HOME")) ? NULL : path_join(arena, getenv("HOME"), ".cache/custody/charts");
}

ChartSet *charts_open(Arena *arena, const ChartsConfig *config, const char *git_dir) {
    static const ChartsConfig none = {0};
    ChartSet *charts = NEW(arena, ChartSet);
    charts->arena = arena;
    charts->config = config ? config : &none;
    charts->git_dir = git_dir;
    charts->store = config ? str_or(config->store, default_store(arena, git_dir)) : NULL;
    vec_append(arena, &charts->allow, &charts->config->allow);
    vec_push(arena, &charts->linked, charts);
    return charts;
}

void charts_look_back(ChartSet *charts, bool looks_back) {
    vec_each (linked, &charts->linked)
        linked->looks_back = looks_back;
}

static ChartAnswer never_fetched(const RemoteChart *chart) {
    return (ChartAnswer){.state = chart->allowed ? CHART_NOT_FETCHED : CHART_NOT_ALLOWED};
}

static ChartAnswer recall(const ChartSet *charts, const RemoteChart *chart) {
    ChartAnswer answer;
    if (!charts->store || !chart_store_find(charts->arena, charts->store, &chart->ref, &answer) ||
        (answer.state != CHART_STORED && !chart->allowed))
        return never_fetched(chart);
    if (answer.prefix && chart_prefixes_cover(&charts->allow, answer.prefix))
        return never_fetched(chart);
    /* It may have been published since. */
    if (answer.state == CHART_ABSENT)
        answer.state = CHART_NOT_FETCHED;
    return answer;
}

static RemoteChart *find_by_normal_form(Arena *scratch, ChartSet *charts, const ChartRef *ref) {
    Arena *arena = charts->arena;
    ChartRef normal = *ref;
    const char *fault = chart_ref_normalise(scratch, &normal);
    const char *key = str_concat(scratch, WORDS(chart_ref_key(scratch, &normal), str_or(fault, "")));
    RemoteChart *chart = map_get(&charts->by_key, key);
    if (!chart) {
        chart = NEW(arena, RemoteChart);
        chart->ref = *ref;
        fault = chart_ref_normalise(arena, &chart->ref);
        chart->name = chart_ref_format(arena, &chart->ref);
        chart->allowed = !fault && chart_prefixes_cover(&charts->allow, chart->ref.url);
        chart->answer = fault ? (ChartAnswer){CHART_NOT_ALLOWED, .why = fault} : recall(charts, chart);
        map_put(arena, &charts->by_key, str_copy(arena, key), chart);
    }
    return chart;
}

const RemoteChart *charts_find(ChartSet *charts, const ChartRef *ref, const char *owner) {
    Arena *arena = charts->arena, *scratch = arena_new(NULL, "look-up");
    const char *written = chart_ref_key(scratch, ref);
    RemoteChart *chart = map_get(&charts->as_written, written);
    if (!chart) {
        chart = find_by_normal_form(scratch, charts, ref);
        map_put(arena, &charts->as_written, str_copy(arena, written), chart);
    }
    if (!charts->looks_back && chart->need == CHART_OF_PAST)
        chart->need = CHART_OF_SIDE;
    if (!map_has(&chart->has_owner, owner)) {
        vec_push(arena, &chart->owners, owner = str_copy(arena, owner));
        map_put(arena, &chart->has_owner, owner, NULL);
    }
    arena_free(scratch);
    return chart;
}

bool charts_read(ChartSet *charts, const RemoteChart *chart, Bytes *archive) {
    RemoteChart *own = (RemoteChart *)chart;
    if (chart->answer.state == CHART_STORED && !chart->archive.data &&
        !chart_store_read(charts->arena, charts->store, chart->answer.digest, &own->archive)) {
        own->archive = (Bytes){0};
        own->answer = never_fetched(chart);
        own->answer.why = "its archive in the store is damaged";
    }
    *archive = chart->archive;
    return archive->data != NULL;
}

const char *chart_why_missing(Arena *arena, const RemoteChart *chart) {
    static const char *const clauses[] = {
        [CHART_STORED] = "is stored",
        [CHART_NOT_ALLOWED] = "may not be fetched",
        [CHART_NOT_FETCHED] = "is not fetched yet",
        [CHART_UNREACHABLE] = "could not be fetched",
        [CHART_DENIED] = "could not be fetched",
        [CHART_ABSENT] = "does not exist",
    };
    const ChartAnswer *answer = &chart->answer;
    if (answer->why)
        return str_format(arena, "the chart %s %s: %s", chart->name, clauses[answer->state], answer->why);
    return str_format(arena, "the chart %s %s", chart->name,
                      answer->state == CHART_NOT_ALLOWED ? "is not under charts.allow"
                                                         : clauses[answer->state]);
}
