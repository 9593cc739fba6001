#include "push/push_charts.h"

#include "base/attempt.h"
#include "charts/archive.h"
#include "charts/fetch.h"
#include "ledger/judged_charts.h"

/* While a repository is down, a push that leaves its releases alone waits for it only once in so long. */
enum { RETRY_MINUTES = 10 };

static Map changed_owners(Arena *arena, const Verdict *verdict) {
    Map names = {0};
    vec_each (pair, &verdict->plan->owners)
        map_put(arena, &names, (pair.after ? pair.after : pair.before)->name, NULL);
    vec_each (unseen, &verdict->unseen)
        map_put(arena, &names, unseen.owner, NULL);
    return names;
}

static bool serves_any(const RemoteChart *chart, const Map *owners) {
    vec_each (owner, &chart->owners)
        if (map_has(owners, owner))
            return true;
    return false;
}

/* A digest, or a tag such as "latest", does not say. */
static const char *version_of(Arena *arena, ChartSet *charts, const RemoteChart *chart) {
    Bytes archive;
    ChartLabel label;
    bool is_told = chart->ref.version || (chart->ref.tag && !chart_ref_floats(arena, &chart->ref));
    if (chart->answer.state != CHART_STORED || is_told || !charts_read(charts, chart, &archive) ||
        !chart_archive_label(arena, archive, chart->name, &label, &(Error){.arena = arena}))
        return chart->answer.version;
    return label.version;
}

static const char *with_digest(Arena *arena, const char *version, const char *digest) {
    return str_format(arena, "%s (%.19s)", str_or(version, "an archive"), digest);
}

static const char *note_on(Arena *arena, Ledger *ledger, const RemoteChart *chart,
                           const JudgedChart *judged) {
    JudgedChart last = {.version = chart->earlier.version, .digest = chart->earlier.digest};
    if (ledger)
        ledger_last_judged_chart(arena, ledger, chart->name, &last);
    const char *now = with_digest(arena, judged->version, judged->digest);
    if (last.digest && !str_eq(last.digest, judged->digest))
        return str_format(arena,
                          "the chart %s has moved upstream from %s to %s; the cluster follows that without a "
                          "push, so what it changes is not judged here",
                          chart->name, with_digest(arena, last.version, last.digest), now);
    if (!chart_ref_floats(arena, &chart->ref))
        return NULL;
    if (chart->asked && !chart->not_renewed)
        return str_format(arena, "the chart %s was judged as %s", chart->name, now);
    return str_format(arena, "the chart %s was judged as %s, which it selected at %s%s%s", chart->name, now,
                      time_format(arena, chart->answer.time), chart->not_renewed ? "; since then " : "",
                      str_or(chart->not_renewed, ""));
}

static void describe(Arena *arena, Ledger *ledger, ChartSet *charts, RemoteChart *chart, Verdict *verdict) {
    const char *version = version_of(arena, charts, chart);
    ChartState state = chart->answer.state;
    JudgedChart judged = {.reference = chart->name,
                          .state = chart_state_names[state],
                          .version = version,
                          .digest = chart->answer.digest,
                          .is_late = state == CHART_NOT_FETCHED || state == CHART_UNREACHABLE ||
                                     state == CHART_DENIED};
    judged.why_missing = judged.digest ? NULL : chart_why_missing(arena, chart);
    chart->need = CHART_OF_CHANGE;
    vec_push(arena, &verdict->charts, judged);
    const char *note = judged.digest ? note_on(arena, ledger, chart, &judged) : NULL;
    if (note)
        vec_push(arena, &verdict->notes, note);
}

/* One cause tends to stand for all, as when a registry is down. */
static void note_first_failure(Arena *arena, Verdict *verdict) {
    const char *first = NULL;
    size_t others = 0;
    vec_each_ref (chart, &verdict->charts) {
        if (!chart->is_late || str_eq(chart->state, chart_state_names[CHART_NOT_FETCHED]))
            continue;
        others += first != NULL;
        first = str_or(first, chart->why_missing);
    }
    if (first)
        vec_push(arena, &verdict->notes,
                 others ? str_format(arena, "%s (and %zu more)", first, others) : first);
}

void push_charts_describe(Arena *arena, Workspace *workspace, Verdict *verdict) {
    Map changed = changed_owners(arena, verdict);
    vec_each (charts, &workspace->charts->linked)
        vec_each (entry, &charts->by_key) {
            RemoteChart *chart = entry.value;
            if (chart->need != CHART_OF_PAST && serves_any(chart, &changed))
                describe(arena, workspace->ledger, charts, chart, verdict);
        }
    note_first_failure(arena, verdict);
}

static bool is_due(Arena *arena, const RemoteChart *chart) {
    if (!chart->allowed || chart->asked)
        return false;
    if (chart->answer.state == CHART_STORED)
        return chart->need == CHART_OF_CHANGE && chart_ref_floats(arena, &chart->ref);
    Millis age = clock_now() - chart->answer.time;
    return chart->need == CHART_OF_CHANGE || age < 0 || age > MINUTES(RETRY_MINUTES);
}

static void add_due(const ChartSet *charts, ChartNeed need, RemoteCharts *due) {
    vec_each (entry, &charts->by_key) {
        RemoteChart *chart = entry.value;
        if (chart->need == need && is_due(charts->arena, chart))
            vec_push(charts->arena, due, chart);
    }
}

bool push_charts_fetch(Workspace *workspace, Millis *wait) {
    bool changed = false;
    vec_each (charts, &workspace->charts->linked) {
        RemoteCharts due = {0};
        add_due(charts, CHART_OF_CHANGE, &due);
        add_due(charts, CHART_OF_SIDE, &due);
        if (!due.len || *wait <= 0)
            continue;
        Millis start = clock_monotonic();
        charts_fetch(charts, &due, *wait);
        Millis spent = clock_monotonic() - start;
        *wait -= spent;
        attempt_extend_shared_clock(spent);
        changed = true;
    }
    if (changed)
        workspace_recover(workspace);
    return changed;
}
