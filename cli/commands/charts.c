#include "config/charts.h"
#include "base/file.h"
#include "charts/archive.h"
#include "charts/fetch.h"
#include "charts/store.h"
#include "cli/fleets.h"
#include "install/owner.h"
#include "ledger/judged_charts.h"
#include "report/json.h"
#include "report/table.h"

enum { FETCH_MINUTES = 10 };

/* Returns the charts that the fleet asks for, with those of the fleets that read the repository. */
static bool find_needed(Invocation *call, Workspace *workspace, RemoteCharts *needed) {
    if (!cli_fleet(call, workspace))
        return false;
    *needed = (RemoteCharts){0};
    vec_each (charts, &workspace->charts->linked)
        vec_each (entry, &charts->by_key) {
            Bytes archive;
            charts_read(charts, entry.value, &archive); /* which finds a damaged one */
            vec_push(call->arena, needed, entry.value);
        }
    return true;
}

static int by_name(const void *a, const void *b) {
    const RemoteChart *left = *(RemoteChart *const *)a, *right = *(RemoteChart *const *)b;
    int order = strcmp(left->ref.url, right->ref.url);
    return order ? order : strcmp(left->name, right->name);
}

static const char *shown_url(Arena *arena, const RemoteChart *chart) {
    return str_copy_n(arena, chart->ref.url, strcspn(chart->ref.url, "?"));
}

/* Returns what the last push was judged with, if the store has another archive by now; else no digest. */
static JudgedChart moved_from(Invocation *call, Ledger *ledger, const RemoteChart *chart) {
    JudgedChart last = {.version = chart->earlier.version, .digest = chart->earlier.digest};
    if (ledger)
        ledger_last_judged_chart(call->arena, ledger, chart->name, &last);
    return chart->answer.digest && !str_eq(last.digest, chart->answer.digest) ? last : (JudgedChart){0};
}

static void print_json(Invocation *call, Ledger *ledger, const RemoteCharts *needed) {
    json_t *list = json_array();
    vec_each (chart, needed) {
        const ChartAnswer *answer = &chart->answer;
        JudgedChart last = moved_from(call, ledger, chart);
        json_t *moved = last.digest ? json_pack("{so so}", "version", json_text(last.version), "digest",
                                                json_text(last.digest))
                                    : json_null();
        json_array_append_new(
            list, json_pack("{so so so so so ss sb sb so so so so}", "url",
                            json_text(shown_url(call->arena, chart)), "chart", json_text(chart->ref.name),
                            "version", json_text(chart_ref_selector(&chart->ref)), "resolved",
                            json_text(answer->version), "digest", json_text(answer->digest), "state",
                            chart_state_names[answer->state], "stored", answer->state == CHART_STORED,
                            "allowed", chart->allowed, "reason", json_text(answer->why), "time",
                            json_text(answer->time ? time_format(call->arena, answer->time) : NULL),
                            "moved_from", moved, "owners", json_strings(&chart->owners)));
    }
    json_print(&call->out, list);
}

static const char *shown_version(Arena *arena, const RemoteChart *chart) {
    const char *asked = chart_ref_selector(&chart->ref), *selected = chart->answer.version;
    if (chart->ref.digest)
        return str_format(arena, "%.19s", asked);
    return !selected || str_eq(asked, selected) ? asked : str_format(arena, "%s (%s)", selected, asked);
}

static void print_text(Invocation *call, const Workspace *workspace, const RemoteCharts *needed) {
    static const Column columns[] = {
        {.name = "url"}, {.name = "chart"}, {.name = "version"}, {.name = "digest"}, {.name = "state"}};
    Arena *arena = call->arena;
    Table table = TABLE_OF(columns);
    vec_each (chart, needed) {
        const ChartAnswer *answer = &chart->answer;
        const char *cells[] = {shown_url(arena, chart), chart->ref.name, shown_version(arena, chart),
                               answer->digest ? str_format(arena, "%.19s", answer->digest) : NULL,
                               answer->state == CHART_NOT_FETCHED ? "allowed"
                                                                  : chart_state_names[answer->state]};
        table_add(arena, &table, cells);
    }
    table_print(&call->out, &table, TABLE_TEXT);
    if (charts_prefixes_needed(arena, workspace->charts).len)
        buf_add_char(&call->out, '\n');
    charts_print_prefixes_needed(&call->out, workspace->charts);
    cli_flush(call);
    if (!needed->len)
        cli_say(call, "no release needs a remote chart");
    vec_each (chart, needed) {
        JudgedChart last = moved_from(call, workspace->ledger, chart);
        if (chart->answer.why)
            cli_say(call, "%s", chart_why_missing(arena, chart));
        if (chart->not_renewed)
            cli_say(call, "the chart %s stays as it was stored: %s", chart->name, chart->not_renewed);
        if (last.digest)
            cli_say(call, "the chart %s has moved upstream from %s (%.19s)", chart->name,
                    str_or(last.version, "an archive"), last.digest);
    }
}

static void print(Invocation *call, Workspace *workspace, RemoteCharts *needed) {
    if (workspace->state_dir && file_exists(workspace->state_dir))
        workspace_ledger(workspace, LEDGER_READ, &call->err);
    vec_sort(needed, by_name);
    if (cli_choice(call, "format"))
        print_json(call, workspace->ledger, needed);
    else
        print_text(call, workspace, needed);
}

static int list(Invocation *call, Workspace *workspace) {
    RemoteCharts needed;
    if (!find_needed(call, workspace, &needed))
        return cli_failed(call);
    print(call, workspace, &needed);
    return EXIT_DONE;
}

/* Returns whether any chart was due. */
static bool fetch_due(Invocation *call, ChartSet *charts) {
    RemoteCharts due = {0};
    vec_each (entry, &charts->by_key) {
        RemoteChart *chart = entry.value;
        if (chart->allowed && !chart->asked &&
            (chart->answer.state != CHART_STORED || chart_ref_floats(call->arena, &chart->ref) ||
             cli_flag(call, "again")))
            vec_push(call->arena, &due, chart);
    }
    charts_fetch(charts, &due, MINUTES(FETCH_MINUTES));
    return due.len > 0;
}

/* A chart may define further releases, so the fleet is rendered until it asks for nothing new. */
static int fetch(Invocation *call, Workspace *workspace) {
    vec_each (text, cli_option_all(call, "allow")) {
        const char *fault, *prefix = chart_prefix_normalise(call->arena, text, &fault);
        if (!prefix)
            return cli_refuse(call, "--allow %s", fault);
        vec_push(call->arena, &workspace->charts->allow, prefix);
    }
    RemoteCharts needed;
    for (bool asked = true; asked; workspace_forget(workspace)) {
        if (!find_needed(call, workspace, &needed))
            return cli_failed(call);
        asked = false;
        vec_each (charts, &workspace->charts->linked)
            asked |= fetch_due(call, charts);
    }
    print(call, workspace, &needed);
    vec_each (chart, &needed)
        if (chart->allowed && chart->answer.state != CHART_STORED)
            return EXIT_REJECTED;
    return EXIT_DONE;
}

static int add(Invocation *call, Workspace *workspace) {
    if (call->args.len < 2 || !cli_flag(call, "url"))
        return cli_refuse(call, "charts add needs FILE and --url URL");
    const char *file = call->args.items[1], *store = workspace->charts->store;
    ChartRef from = {
        .url = cli_option(call, "url"), .tag = cli_option(call, "tag"), .digest = cli_option(call, "digest")};
    Bytes archive;
    ChartLabel label;
    ChartAnswer answer;
    if (!store)
        return cli_refuse(call, CHART_NO_STORE);
    if (!file_read(call->arena, file, &archive, &call->err) ||
        !chart_archive_label(call->arena, archive, file, &label, &call->err) ||
        !chart_archive_add(store, archive, label, &from, &answer, &call->err))
        return cli_failed(call);
    chart_store_prune(call->arena, store);
    cli_say(call, "stored %s %s as %s", label.name, label.version, answer.digest);
    return EXIT_DONE;
}

static const char *misplaced_option(Invocation *call, const char *action) {
    for (const char *const *name = WORDS("url", "tag", "digest", "allow", "again"); *name; name++)
        if (cli_flag(call, *name) &&
            !str_eq(action, words_contain(WORDS("allow", "again"), *name) ? "fetch" : "add"))
            return *name;
    return NULL;
}

static int run(Invocation *call) {
    const char *action = call->args.len ? call->args.items[0] : NULL,
               *option = misplaced_option(call, action);
    bool adds = str_eq(action, "add"), fetches = str_eq(action, "fetch");
    if (action && !adds && !fetches)
        return cli_refuse(call, "charts takes fetch or add, not '%s'", action);
    if (option)
        return cli_refuse(call, "--%s does not go with `charts%s%s`", option, action ? " " : "",
                          str_or(action, ""));
    if (fetches && call->args.len > 1)
        return cli_refuse(call, "charts fetch takes no argument");
    /* Root could read any file that the repository's config names as a password. */
    const char *owner = fetches ? stand_in_for_owner(call->arena, cli_directory(call)) : NULL;
    Workspace *workspace = cli_workspace(call);
    int status = workspace ? (adds ? add : fetches ? fetch : list)(call, workspace) : cli_failed(call);
    if (owner)
        act_as_owner_of(call->arena, NULL);
    return status;
}

const Command charts_command = {
    .name = "charts",
    .summary = "list, fetch and store the remote Helm charts that are in use",
    .arguments = "[fetch | add FILE --url URL]",
    .max_args = 2,
    .description = "Lists each remote chart that the clusters need, with its version and digest. It says "
                   "whether custody has the chart, and whether charts.allow in the config lets custody fetch "
                   "it. `fetch` first gets those that are allowed and missing, and asks which version each "
                   "range or tag selects today; it exits with 1 if an allowed chart stays missing. `add` "
                   "stores an archive by hand, for a server with no internet access.",
    .example = "custody charts -C /srv/git/fleet.git\n"
               "custody charts fetch --allow oci://ghcr.io/bjw-s-labs/\n"
               "custody charts add grafana-8.5.1.tgz --url https://grafana.github.io/helm-charts",
    .options = (const Option[]){{"format", "text|json", "how to print the list"},
                                {"allow", "PREFIX", "with fetch, allow this too; may be repeated"},
                                {"again", NULL, "with fetch, also ask whether stored versions have changed"},
                                {"url", "URL", "with add, the URL of the chart's repository"},
                                {"tag", "TAG", "with add, an OCI tag besides the chart's version"},
                                {"digest", "DIGEST", "with add, the digest of its OCI manifest"},
                                {0}},
    .run = run,
};
