#include "base/attempt.h"
#include "base/file.h"
#include "base/limits.h"
#include "helm/helm.h"
#include "tests/support/unit.h"

#define CHART_FILE "{apiVersion: v2, name: web, version: 1.0.0}\n"

typedef struct {
    const Snapshot *files;
    HelmRequest request;
    HelmRendering rendering;
    bool rendered;
} Trial;

static void render(void *context) {
    Trial *trial = context;
    const HelmChart *chart = helm_chart_load(trial->files, "", &err);
    trial->rendered = chart && helm_render(arena, chart, &trial->request, &trial->rendering, &err);
}

/* Returns what it prints, or NULL with `err` set. */
static const char *printed(Trial *trial) {
    trial->request.release = "trial";
    trial->request.namespace = "demo";
    trial->request.kube_version = "1.34.0";
    attempt_start_clock();
    bool done = attempt(render, trial, &err) && trial->rendered;
    attempt_stop_clock();
    Buf out = buf_new(arena);
    if (done)
        helm_print(&out, &trial->rendering);
    return done ? str_trim(arena, out.data) : NULL;
}

static Strings split_at(const char *text, const char *mark) {
    return str_split(arena, str_replace(arena, text, mark, "\n\1"), '\1');
}

static void try_case(const char *text) {
    Strings parts = split_at(text, "\n=== ");
    Draft *draft = draft_new(files(WORDS("Chart.yaml", CHART_FILE)));
    Node *values = node_new(arena, NODE_MAP, NOWHERE);
    for (size_t i = 1; i + 1 < parts.len; i++) {
        const char *path = str_copy_n(arena, parts.items[i], strcspn(parts.items[i], "\n"));
        Bytes content = bytes_of(parts.items[i] + strlen(path) + 1);
        if (str_eq(path, "given"))
            assert_ok(helm_values_add(arena, values, content, path, &err));
        else
            draft_put_text(draft, path, content, path);
    }
    const char *last = parts.items[parts.len - 1], *wanted = str_trim(arena, strchr(last, '\n'));
    const char *got =
        printed(&(Trial){draft_snapshot(draft), .request = {.values = values, .no_cluster = true}});
    if (str_starts(last, "prints") ? !str_eq(got, wanted) : got || !strstr(error_format(&err), wanted))
        fail_test("%sgives:\n%s", parts.items[0], got ? got : error_format(&err));
}

TEST(each_written_case_gives_what_helm_gives) {
    Bytes text;
    assert_ok(file_read(arena, "tests/helm/cases.txt", &text, &err));
    Strings cases = split_at(text.data, "\n##### ");
    assert_true(cases.len > 20);
    for (size_t i = 1; i < cases.len; i++)
        try_case(cases.items[i]);
}

/* With the values `known`, `unknown` and `secret`, as in a cluster. */
static Trial trial_of(const char *template) {
    Node *values = yaml("{known: k, unknown: u, secret: hunter2}");
    node_get(values, "unknown")->marks = NODE_UNKNOWN;
    node_get(values, "secret")->marks = NODE_SECRET;
    return (Trial){files(WORDS("Chart.yaml", CHART_FILE, "templates/a.yaml", template)),
                   .request = {.values = values}};
}

static const char *doubts_of(const char *template) {
    Trial trial = trial_of(template);
    assert_ok(printed(&trial));
    Buf out = buf_new(arena);
    vec_each_ref (manifest, &trial.rendering.manifests) {
        buf_add_str(&out, manifest->may_not_exist ? "existence " : "");
        buf_add_str(&out, manifest->identity_unknown ? "identity " : "");
        vec_each (field, node_fields(node_get(manifest->object, "data")))
            if (field.value->marks & (NODE_UNKNOWN | NODE_SECRET))
                buf_printf(&out, "%s=%s ", field.key,
                           field.value->marks & NODE_SECRET ? "secret" : "unknown");
    }
    return str_trim(arena,
                    str_format(arena, "%s%s", out.data, trial.rendering.incomplete.len ? "incomplete" : ""));
}

#define HEAD "kind: ConfigMap\nmetadata:\n  name: a\ndata:\n  plain: {{ .Values.known }}\n"

TEST(marks_reach_what_derives_from_a_value_and_nothing_else) {
    static const char *const rows[][2] = {
        {HEAD, ""},
        {HEAD "  a: {{ .Values.unknown | upper | quote }}\n  b: {{ randAlpha 4 }}\n  c: x\n",
         "a=unknown b=unknown"},
        {HEAD "  a: {{ .Values.secret | b64enc }}\n  b: {{ .Values.secret | sha256sum }}\n",
         "a=secret b=secret"},
        {HEAD "{{- dict \"a\" .Values.secret \"b\" 1 | toYaml | fromYaml | toYaml | nindent 2 }}",
         "a=secret"},
        {HEAD "  a: {{ dict \"k\" .Values.secret | toToml | quote }}\n", "a=secret"},
        {HEAD "  a: {{ now | date \"2006\" | quote }}\n  b: {{ someNewFunction 1 }}\n",
         "a=unknown b=unknown"},
        {"{{ $v := 1 }}{{ if not .Values.unknown }}{{ $v = 2 }}{{ end }}\n" HEAD "  a: {{ $v }}\n",
         "a=unknown"},
        {HEAD "  a: {{ (lookup \"v1\" \"Secret\" \"a\" \"b\").data.key | required \"needed\" }}\n",
         "a=unknown"},
        {"{{ if .Values.unknown }}{{ fail \"no\" }}{{ end }}\n" HEAD, ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!str_eq(doubts_of(rows[i][0]), rows[i][1]))
            fail_test("%s\ngives '%s'", rows[i][0], doubts_of(rows[i][0]));
}

TEST(an_unknown_name_or_condition_puts_the_object_in_doubt) {
    assert_string_equal(doubts_of("kind: A\nmetadata:\n  name: a-{{ randAlpha 4 }}\n"), "identity");
    assert_contains(doubts_of("{{ if .Values.unknown }}\n" HEAD "{{ end }}"), "existence");
    assert_string_equal(doubts_of("{{ if lookup \"v1\" \"A\" \"\" \"a\" }}\n" HEAD "{{ end }}"),
                        "incomplete");
}

TEST(no_error_quotes_a_secret) {
    for (const char *const *template = WORDS(
             "{{ fail .Values.secret }}", "{{ fail (.Values.secret | b64enc) }}",
             "{{ semver .Values.secret }}", "{{ include .Values.secret . }}", "a: [{{ .Values.secret }}",
             "{{ required .Values.secret nil }}", "{{ tpl (printf \"{{ %s ) }}\" .Values.secret) . }}",
             "{{ mustRegexMatch (print \"(\" .Values.secret) \"\" }}");
         *template; template ++) {
        Trial trial = trial_of(*template);
        if (printed(&trial) || strstr(err.message, "hunter2") || strstr(err.message, "aHVudGVyMg"))
            fail_test("%s gives %s", *template, error_format(&err));
    }
}

/* Under a sanitizer, the stack reaches its bound before the calls reach theirs. */
TEST(a_template_that_runs_away_is_stopped_by_a_limit_that_is_named) {
    static const char *const rows[][2] = {
        {"{{ range 1000000000000 }}{{ end }}", "limits.steps"},
        {"{{ range until 9999 }}{{ range 9999 }}{{ range 9999 }}{{ end }}{{ end }}{{ end }}", "limits.steps"},
        {"{{ define \"a\" }}{{ include \"a\" . }}{{ end }}{{ include \"a\" . }}", " deep"},
        {"{{ $t := \"{{ tpl .t . }}\" }}{{ tpl $t (dict \"t\" $t) }}", " deep"},
        {"{{ $s := \"x\" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}", "limits."},
        {"{{ repeat 1000000000000 \"x\" }}", "limits."},
        {"{{ until 1000000000000 }}", "limits."},
        {"{{ randAlpha 1000000000000 }}", "limits."},
        {"{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}", "limits."},
        {"{{ $m := dict }}{{ $_ := set $m \"a\" $m }}{{ toYamlPretty $m }}", "limits.nesting"},
        {"{{ $m := dict }}{{ $_ := set $m \"a\" $m }}{{ toToml $m }}", "limits.nesting"},
        {"{{ regexMatch \"(a+)+$\" (print (repeat 99 \"a\") \"b\") }}", "limits.regex_steps"},
    };
    limits.steps = limits.regex_steps = 200000;
    limits.expansion = 4 << 20;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Trial trial = trial_of(rows[i][0]);
        if (printed(&trial) || err.kind != ERROR_LIMIT || !strstr(err.message, rows[i][1]) ||
            !str_eq(err.at.file, "templates/a.yaml"))
            fail_test("%s gives %s", rows[i][0], error_format(&err));
    }
    limits = default_limits;
}

TEST(a_reference_that_leaves_the_chart_is_not_followed) {
    Trial trial = {files(WORDS("Chart.yaml", CHART_FILE, "values.schema.json",
                               "{\"$ref\": \"file:///etc/schema.json\"}")),
                   .rendered = false};
    assert_ok(printed(&trial));
    assert_string_equal(str_join(arena, &trial.rendering.unfollowed, " "), "file:///etc/schema.json");
}

RUN_TESTS(UNIT_TEST(each_written_case_gives_what_helm_gives),
          UNIT_TEST(marks_reach_what_derives_from_a_value_and_nothing_else),
          UNIT_TEST(an_unknown_name_or_condition_puts_the_object_in_doubt),
          UNIT_TEST(no_error_quotes_a_secret),
          UNIT_TEST(a_template_that_runs_away_is_stopped_by_a_limit_that_is_named),
          UNIT_TEST(a_reference_that_leaves_the_chart_is_not_followed))
