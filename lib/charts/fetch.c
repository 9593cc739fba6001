#include "charts/fetch.h"

#include <limits.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "base/url.h"
#include "config/charts.h"

/* The fetcher keeps to `wait` itself, and then needs a moment to write down what it did not get. */
enum { GRACE_MILLIS = 500, LARGEST_OUTPUT = 16 << 20 };

/* Git's variables hold pushed text, and the fetcher starts in another directory. */
static Strings fetcher_environment(Arena *arena) {
    Strings kept = {0};
    char config[PATH_MAX];
    for (char **entry = environ; *entry; entry++) {
        const char *path = str_after(*entry, "CUSTODY_CONFIG=");
        if (path && realpath(path, config))
            vec_push(arena, &kept, str_format(arena, "CUSTODY_CONFIG=%s", config));
        else if (!str_starts(*entry, "GIT_"))
            vec_push(arena, &kept, *entry);
    }
    return kept;
}

static void add_option(Arena *arena, Strings *command, const char *name, const char *value) {
    vec_push(arena, command, name);
    vec_push(arena, command, value);
}

SandboxResult charts_run_fetcher(Arena *arena, const ChartSet *charts, Bytes input, Millis wait) {
    SandboxJob job = {.environment = fetcher_environment(arena),
                      .input = input,
                      .timeout = wait + GRACE_MILLIS,
                      .output = LARGEST_OUTPUT};
    vec_push(arena, &job.command, process_sibling(arena, FETCHER_PROGRAM));
    add_option(arena, &job.command, "--wait", str_format(arena, "%lldms", (long long)wait));
    if (charts->git_dir)
        add_option(arena, &job.command, "--git-dir", charts->git_dir);
    vec_each (prefix, &charts->allow)
        if (!strings_contain(&charts->config->allow, prefix))
            add_option(arena, &job.command, "--allow", prefix);
    return sandbox_run(arena, &job);
}

static const char *why_unanswered(Arena *arena, const SandboxResult *result, Millis wait) {
    if (result->end == SANDBOX_NOT_STARTED)
        return str_format(arena, "the server cannot start " FETCHER_PROGRAM " (%s)", strerror(result->code));
    if (result->end == SANDBOX_TIMED_OUT)
        return str_format(arena, "there was no answer within %s", duration_format(arena, wait));
    const char *complaint = str_or(result->errors.data, FETCHER_PROGRAM " ended without an answer");
    return str_copy_n(arena, complaint, strcspn(complaint, "\n"));
}

/* Returns an answer for each of `count` references. */
static ChartAnswer *read_answers(Arena *arena, const SandboxResult *result, size_t count, Millis wait) {
    ChartAnswer *answers = NEW_ARRAY(arena, ChartAnswer, count), answer;
    ChartAnswer none = {CHART_UNREACHABLE, .why = why_unanswered(arena, result, wait), .time = clock_now()};
    for (size_t i = 0; i < count; i++)
        answers[i] = none;
    Strings lines = str_split(arena, str_or(result->output.data, ""), '\n');
    vec_each (line, &lines) {
        json_t *record = json_loads(line, 0, NULL);
        size_t index = (size_t)json_integer_value(json_object_get(record, "index"));
        if (index < count && chart_answer_from_json(arena, json_object_get(record, "answer"), &answer))
            answers[index] = answer;
        json_decref(record);
    }
    return answers;
}

static void take_answer(RemoteChart *chart, ChartAnswer answer) {
    bool was_stored = chart->answer.state == CHART_STORED;
    chart->asked = true;
    if (was_stored && answer.state != CHART_STORED) {
        chart->not_renewed = answer.why;
        return;
    }
    if (was_stored && !str_eq(chart->answer.digest, answer.digest)) {
        chart->earlier = chart->answer;
        chart->archive = (Bytes){0};
    }
    chart->answer = answer;
}

void charts_fetch(ChartSet *charts, const RemoteCharts *wanted, Millis wait) {
    if (!wanted->len)
        return;
    Arena *arena = charts->arena;
    json_t *refs = json_array();
    vec_each (chart, wanted)
        json_array_append_new(refs, chart_ref_to_json(&chart->ref));
    Buf input = buf_new(arena);
    json_print(&input, refs);
    LaunchRequest request = {LAUNCH_FETCHER, charts->git_dir, .wait = wait, .input = buf_bytes(&input)};
    SandboxResult result = launcher_is_running() ? launcher_run(arena, &request)
                                                 : charts_run_fetcher(arena, charts, request.input, wait);
    const ChartAnswer *answers = read_answers(arena, &result, wanted->len, wait);
    vec_each (chart, wanted)
        take_answer(chart, answers[chart_index]);
}

/* For a registry it is the chart's directory, as the rest may belong to strangers. A repository on
 * GitHub Pages usually has its archives among the releases of the same account. */
static void add_prefixes_of(Arena *arena, const ChartRef *ref, Strings *prefixes) {
    const char *plain = str_copy_n(arena, ref->url, strcspn(ref->url, "?"));
    Url url = url_split(arena, plain, URL_STRICT);
    if (chart_ref_is_oci(ref) && strchr(url.path + 1, '/')) {
        plain = str_copy_n(arena, plain, strrchr(plain, '/') - plain);
    } else if (str_ends(url.host, ".github.io")) {
        plain = str_format(arena, "%s://%s%s", url.scheme, url.host, url.port);
        strings_add(arena, prefixes,
                    str_format(arena, "https://github.com/%.*s/", (int)strcspn(url.host, "."), url.host));
    }
    strings_add(arena, prefixes, url_join(arena, plain, ""));
}

Strings charts_prefixes_needed(Arena *arena, const ChartSet *charts) {
    Strings all = {0}, needed = {0};
    vec_each (entry, &charts->by_key) {
        const RemoteChart *chart = entry.value;
        if (chart->answer.state != CHART_NOT_ALLOWED)
            continue;
        if (chart->answer.prefix)
            strings_add(arena, &all, chart->answer.prefix);
        else if (!chart->answer.why)
            add_prefixes_of(arena, &chart->ref, &all);
    }
    strings_sort(&all);
    const char *fault;
    vec_each (prefix, &all)
        if (chart_prefix_normalise(arena, prefix, &fault) && !chart_prefixes_cover(&charts->allow, prefix) &&
            !chart_prefixes_cover(&needed, prefix))
            vec_push(arena, &needed, prefix);
    return needed;
}

void charts_print_prefixes_needed(Buf *out, const ChartSet *charts) {
    Strings needed = charts_prefixes_needed(out->arena, charts), all = {0};
    if (!needed.len)
        return;
    buf_add_str(out, "To see inside the remote Helm charts, check this list, put it in the config,\n"
                     "and run `custody charts fetch`:\n\ncharts:\n  allow:\n");
    vec_append(out->arena, &all, &charts->allow);
    vec_append(out->arena, &all, &needed);
    vec_each (prefix, &all) {
        buf_add_str(out, "    - ");
        text_add_json(out, bytes_of(prefix));
        buf_add_char(out, '\n');
    }
}
