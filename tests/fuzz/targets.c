#define ZLIB_CONST

#include "tests/fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "base/attempt.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/json.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/semver.h"
#include "base/text.h"
#include "builder/envsubst.h"
#include "builder/in_place.h"
#include "builder/postbuild.h"
#include "cel/cel.h"
#include "checks/checks.h"
#include "fetcher/index.h"
#include "helm/helm.h"
#include "hooks/protocol.h"
#include "kustomize/kustomize.h"
#include "kustomize/label_selector.h"
#include "render/render.h"
#include "report/report.h"
#include "snapshot/compose.h"
#include "snapshot/ignore.h"
#include "snapshot/tarball.h"
#include "yaml/write.h"

#define ORIGIN ((Location){"input", 1})
#define FILE_MARK "\n=== "

static void require(bool holds, const char *promise) {
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

/* Adds the files of an input: each starts at a line "=== PATH", and `path` takes what is above. */
static const Snapshot *add_files(Arena *arena, const Snapshot *base, const char *path, Bytes input) {
    Draft *draft = draft_new(base);
    for (const char *at = input.data, *end = at + input.len;;) {
        const char *mark = memmem(at, (size_t)(end - at), FILE_MARK, strlen(FILE_MARK));
        if (*path)
            draft_put_text(draft, path, (Bytes){at, (size_t)((mark ? mark + 1 : end) - at)}, path);
        const char *name = mark ? mark + strlen(FILE_MARK) : end;
        const char *name_end = memchr(name, '\n', (size_t)(end - name));
        if (!name_end)
            return draft_snapshot(draft);
        path = path_confine(arena, str_copy_n(arena, name, (size_t)(name_end - name)));
        at = name_end + 1;
    }
}

static const Snapshot *files_of(Arena *arena, const char *first_path, Bytes input) {
    return add_files(arena, snapshot_empty(store_new(arena)), first_path, input);
}

static void write_both_ways(Arena *arena, const Node *node, Error *err) {
    if (!node_fits_json(node, err))
        return;
    Buf json = buf_new(arena), yaml = buf_new(arena);
    node_write_json(&json, node);
    int flags = JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    json_error_t fault;
    require(json_owned(arena, json_loadb(json.data, json.len, flags, &fault)), "what is written is JSON");
    node_write_yaml(&yaml, node);
    require(utf8_valid(buf_bytes(&yaml)), "YAML is written as UTF-8");
    require(node_equal(node, node_detach(arena, node)), "a copy equals its original");
}

static bool yaml(Arena *arena, Bytes input, Error *err) {
    Documents documents;
    documents_read(arena, input, ORIGIN, READ_KUBECTL | READ_LAST_KEY_WINS, &documents, err);
    if (!documents_read(arena, input, ORIGIN, 0, &documents, err)) {
        require(err->at.file && err->at.line > 0, "a YAML error names its line");
        return false;
    }
    vec_each (root, &documents.roots)
        write_both_ways(arena, root, err);
    return true;
}

static bool build(Arena *arena, const Snapshot *files, Error *err) {
    KustomizeRequest request = {.files = files, .dir = "", .legacy_order = true};
    KustomizeResult result;
    if (!kustomize_build(arena, &request, &result, err)) {
        require(err->message, "a failed build says why");
        return false;
    }
    vec_each (object, &result.objects)
        write_both_ways(arena, object, err);
    return true;
}

static bool kustomization(Arena *arena, Bytes input, Error *err) {
    return build(arena, files_of(arena, "kustomization.yaml", input), err);
}

static bool patches(Arena *arena, Bytes input, Error *err) {
    const Snapshot *files = files_of(arena, "patch", input);
    const char *by_name = "resources: [objects]\npatches: [{path: patch}]",
               *by_target = "resources: [objects]\npatches: [{path: patch, target: {name: '.*'}}]";
    bool valid = build(arena, add_files(arena, files, "kustomization.yaml", bytes_of(by_name)), err);
    return build(arena, add_files(arena, files, "kustomization.yaml", bytes_of(by_target)), err) || valid;
}

static const char *variable(void *context, const char *name, bool has_default) {
    (void)context, (void)has_default;
    return *name == 'U' ? NULL : *name == 'E' ? "" : "a.b/caf\xc3\xa9-[1]*";
}

/* The input as an object, whose `vars` are the variables. */
static void compare_short_cut(Arena *arena, Bytes input) {
    Error err = error_in(arena);
    Node *object = document_read(arena, input, ORIGIN, 0, &err);
    if (!node_is(object, NODE_MAP) || !node_fits_json(object, &err) || node_get(object, "metadata") ||
        node_get(object, "forced"))
        return;
    Variables variables = {.active = true, .open = node_true(object, "open")};
    vec_each (field, node_fields(node_get(object, "vars")))
        map_put(arena, &variables.values, field.key, node_str(field.value, ""));
    node_remove(object, "vars");
    const Node *direct = substitute_in_place(arena, object, &variables);
    /* An expression with an operator forces the long way. */
    node_set_string(arena, object, "forced", "${NOT_SET:=word}");
    Node *reread = postbuild_apply(arena, object, &variables, &(Remarks){0}, &err);
    require(!direct || err.kind == ERROR_LIMIT ||
                (node_remove(reread, "forced") && node_equal(direct, reread)),
            "substituting in place equals writing the object out and reading it again");
}

static bool substitution(Arena *arena, Bytes input, Error *err) {
    compare_short_cut(arena, input);
    Buf out = buf_new(arena);
    bool valid = envsubst(&out, input.data, &(Expansion){.value = variable, .at = ORIGIN}, err);
    require(strchr(input.data, '$') || str_eq(out.data, input.data), "text without variables stays");
    return valid;
}

static bool selectors(Arena *arena, Bytes input, Error *err) {
    const Node *labels = document_read(arena, bytes_of("{app: web, tier: '7', e: ''}"), ORIGIN, 0, err);
    const LabelSelector *selector = label_selector_parse(arena, input.data, ORIGIN, err);
    if (selector)
        label_selector_matches(selector, labels);
    const Regex *regex = regex_compile(arena, input.data, ORIGIN, err);
    if (regex)
        require(regex_matches(regex, "web-aaaa-\xff") == !!regex_capture(arena, regex, "web-aaaa-\xff").len,
                "both ways to match agree");
    Strings lines = str_split(arena, input.data, '\n');
    return semver_highest(arena, lines.items[0], &lines) || selector || regex;
}

static bool holds_variable(const CelView *view __attribute__((unused)), const char *text) {
    return strstr(text, "${");
}

/* An expression over `a`, `b` and `c`. What it gives while some values are unknown, it must give once they
 * are known. */
static bool cel(Arena *arena, Bytes input, Error *err) {
    const CelProgram *program = cel_compile(arena, input.data, WORDS("a", "b", "c"), CEL_ANY, ORIGIN, err);
    if (!program)
        return false;
    static const char *const documents[] = {
        "{s: é, n: 2, l: [x, '${L}', y], m: {k: '${M}', z: 0.5}, v: '${V}'}",
        "{s: é, n: 2, l: [x, x, y], m: {k: 1, z: 0.5}, v: [1Gi]}"};
    CelView view = {.is_unknown = holds_variable};
    CelValue results[2];
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        CelValue secret = cel_string("hunter\x7f");
        secret.secret = true;
        CelValue bindings[] = {cel_node(&view, document_read(arena, bytes_of(documents[i]), ORIGIN, 0, err)),
                               i ? cel_bool(true) : cel_unknown(), secret};
        CelValue result = results[i] = cel_eval(arena, program, bindings);
        bool text = result.kind == CEL_STRING || result.kind == CEL_ERROR;
        require(result.kind < CEL_ABSENT && (!text || !result.text.data[result.text.len]),
                "a result is well formed");
        if (text && strstr(result.text.data, secret.text.data) && !strcasestr(input.data, "hunter"))
            require(result.secret && result.kind == CEL_STRING, "a Secret is marked, and no error quotes it");
    }
    if (results[0].kind == CEL_BOOL && results[1].kind == CEL_BOOL)
        require(results[0].truth == results[1].truth, "an unknown value decides nothing");
    return true;
}

/* Renders with values of which one is unknown and one secret. */
static bool render_chart(Arena *arena, const Snapshot *files, Bytes input, Error *err) {
    const char *text = "{s: é, n: 2, l: [x, {k: 0.5}], m: {a: {b: null}}, u: '?', p: \"hunter\\x7f\"}";
    Node *values = document_read(arena, bytes_of(text), ORIGIN, 0, err);
    node_get(values, "u")->marks = NODE_UNKNOWN;
    node_get(values, "p")->marks = NODE_SECRET;
    const HelmChart *chart = helm_chart_load(files, "", err);
    HelmRendering rendering;
    bool names_secret = strcasestr(input.data, "hunter") || strlen(input.data) < input.len;
    if (!chart || !helm_render(arena, chart, &(HelmRequest){"r", "n", .values = values}, &rendering, err)) {
        require(err->message, "a failed render says why");
        require(names_secret || !strstr(err->message, "hunter"), "no error quotes a secret");
        return false;
    }
    vec_each_ref (manifest, &rendering.manifests)
        vec_each (field, node_fields(manifest->object))
            require(names_secret || !strstr(str_or(node_text(field.value), ""), "hunter") ||
                        (field.value->marks | manifest->object->marks) & NODE_SECRET,
                    "a secret stays marked");
    Buf out = buf_new(arena);
    helm_print(&out, &rendering);
    return true;
}

static bool helm_template(Arena *arena, Bytes input, Error *err) {
    const Snapshot *files = files_of(arena, "Chart.yaml", bytes_of("{name: a, version: 1.0.0}"));
    return render_chart(arena, add_files(arena, files, "templates/a.yaml", input), input, err);
}

static bool helm_chart(Arena *arena, Bytes input, Error *err) {
    return render_chart(arena, files_of(arena, "Chart.yaml", input), input, err);
}

static bool chart_index(Arena *arena, Bytes input, Error *err) {
    ChartIndex index;
    return index_read(arena, input, &(Strings){(const char *[]){"web"}, 1, 1}, &index, err);
}

/* Each line is a rule, and a path to test. */
static bool ignore(Arena *arena, Bytes input, Error *err) {
    (void)err;
    IgnoreRules rules = {0};
    ignore_add(arena, &rules, input.data, "", ORIGIN);
    Strings lines = str_split(arena, input.data, '\n');
    vec_each (line, &lines) {
        const IgnoreRule *rule = ignore_match(&rules, path_confine(arena, line), line_index % 2);
        require(!rule || !rule->negated, "a rule with '!' excludes nothing");
        glob_matches_path(arena, lines.items[0], line);
    }
    return rules.len > 0;
}

static bool config(Arena *arena, Bytes input, Error *err) {
    int fd = memfd_create("config", 0);
    require(fd >= 0 && file_write_all(fd, input), "the input can be stored");
    setenv("CUSTODY_CONFIG", str_format(arena, "/proc/self/fd/%d", fd), true);
    bool valid = config_load(arena, NULL, err);
    close(fd);
    require(valid || err->at.file, "a config error names its file");
    return layout_load(arena, files_of(arena, ".custody.yaml", input), &(Layout){0}, err) || valid;
}

static Bytes gzipped(Arena *arena, Bytes input) {
    enum { GZIP = 16, SMALL_WINDOW = 9, SMALL_MEMORY = 1 };
    z_stream stream = {.next_in = (const Bytef *)input.data, .avail_in = (uInt)input.len};
    deflateInit2(&stream, Z_NO_COMPRESSION, Z_DEFLATED, GZIP + SMALL_WINDOW, SMALL_MEMORY,
                 Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, input.len);
    Bytef *out = stream.next_out = arena_alloc(arena, stream.avail_out);
    require(deflate(&stream, Z_FINISH) == Z_STREAM_END && deflateEnd(&stream) == Z_OK,
            "the input can be packed");
    return (Bytes){(const char *)out, stream.total_out};
}

static bool require_sound(void *members, const char *path, const Entry *entry) {
    require(str_index(entry->name, WORDS("", ".", "..")) < 0 && !strchr(entry->name, '/'),
            "an archive's members have plain names");
    require(snapshot_find(members, path) == entry, "what is listed is found");
    entry_id(entry);
    return true;
}

static bool unpack(Arena *arena, Bytes archive, Error *err) {
    Draft *draft = draft_new(snapshot_empty(store_new(arena)));
    draft_put_text(draft, "a.tgz", archive, "a.tgz");
    const Snapshot *members = snapshot_of_tarball(snapshot_find(draft_snapshot(draft), "a.tgz"), err);
    require(members || err->at.file, "a bad archive is named");
    if (members)
        snapshot_walk(members, "", require_sound, (void *)members);
    return members != NULL;
}

/* Hardly a changed gzip stream passes its checksum, so the input is also tried as the bare tar. */
static bool tarball(Arena *arena, Bytes input, Error *err) {
    return unpack(arena, input, err) || unpack(arena, gzipped(arena, input), err);
}

static void require_inert(Bytes shown) {
    require(utf8_valid(shown), "a report is UTF-8");
    for (size_t i = 0; i < shown.len; i++)
        require((unsigned char)shown.data[i] >= ' ' || shown.data[i] == '\n', "a report has no controls");
}

static bool hook_input(Arena *arena, Bytes input, Error *err) {
    require_inert(bytes_of(text_line(arena, input.data)));
    setenv("GIT_PUSH_OPTION_COUNT", "1", true);
    setenv("GIT_PUSH_OPTION_0", input.data, true);
    PushOptions options = protocol_push_options(arena);
    if (options.allow.len)
        return allowance_parse(arena, options.allow.items[0], VIA_PUSH_OPTION, &(Allowance){0}, err);
    return protocol_read_updates(arena, input, &(RefUpdates){0}, err);
}

static void print_every_way(Arena *arena, const Verdict *verdict) {
    Buf shown = buf_new(arena), json = buf_new(arena), sarif = buf_new(arena);
    report_text(&shown, verdict, (TextStyle){0});
    report_markdown(&shown, verdict);
    require_inert(buf_bytes(&shown));
    report_json(&json, verdict);
    report_sarif(&sarif, verdict);
    require(json_owned(arena, json_loads(json.data, 0, NULL)), "the JSON report parses");
    require(json_owned(arena, json_loads(sarif.data, 0, NULL)), "the SARIF report parses");
}

/* History shows nothing. */
static const Plan *plan_of(Arena *arena, Renderer *renderer, const Fleet *before, const Fleet *after) {
    PlanInput input = {
        .before = before, .after = after, .files = snapshot_diff(before->snapshot, after->snapshot)};
    const Plan *plan;
    for (PlanQuestions questions; !(plan = plan_make(arena, &input, &questions));)
        vec_each (question, &questions) {
            PlanAnswer answer = {0};
            if (question.kind == QUESTION_OLD_SPEC)
                answer.inventory = render_old_spec(renderer, question.owner, after);
            else if (question.kind == QUESTION_OLD_SOURCES)
                answer.owner = render_old_sources(renderer, question.owner, &question.sources, after);
            else if (question.kind == QUESTION_TRANSIENT_OWNER)
                answer.owner = render_transient(renderer, question.owner, question.definition, after);
            plan_answer(arena, &input, question, answer);
        }
    return plan;
}

/* A whole push. The files after a line "=== ." replace those before it. */
static bool push(Arena *arena, Bytes input, Error *err) {
    (void)err;
    static const Config defaults;
    const char *mark = memmem(input.data, input.len, FILE_MARK ".\n", strlen(FILE_MARK) + 2);
    size_t live_len = mark ? (size_t)(mark - input.data) : 0;
    const Snapshot *live = files_of(arena, "", (Bytes){input.data, live_len});
    const Snapshot *pushed = add_files(arena, live, "", (Bytes){input.data + live_len, input.len - live_len});
    Renderer *renderer = renderer_new(live->store, &defaults, NULL);
    const Fleet *before = render_fleet(renderer, &(RenderRequest){.tree = live});
    const Fleet *after = render_fleet(renderer, &(RenderRequest){.tree = pushed, .previous = before});
    CheckInput check = {.config = &defaults, .plan = plan_of(arena, renderer, before, after)};
    Verdict verdict = {.plan = check.plan, .findings = checks_run(arena, &check).findings};
    print_every_way(arena, &verdict);
    return fleet_coverage(after).objects > 0;
}

struct FuzzTarget {
    const char *name;
    bool (*run)(Arena *arena, Bytes input, Error *err); /* `input` is NUL-terminated */
};

const FuzzTarget *fuzz_target(const char *name) {
    static const FuzzTarget targets[] = {
        {"cel", cel},
        {"template", helm_template},
        {"chart", helm_chart},
        {"chart-index", chart_index},
        {"yaml", yaml},
        {"kustomization", kustomization},
        {"patches", patches},
        {"substitution", substitution},
        {"selectors", selectors},
        {"ignore", ignore},
        {"config", config},
        {"hook-input", hook_input},
        {"push", push},
        {"tarball", tarball},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (str_eq(targets[i].name, name))
            return &targets[i];
    fputs("name a target: one of the directories in tests/fuzz/seeds\n", stderr);
    exit(2);
}

typedef struct {
    const FuzzTarget *target;
    Bytes input;
    Error err;
    bool valid;
} Trial;

static void run(void *context) {
    Trial *trial = context;
    trial->valid = trial->target->run(trial->err.arena, trial->input, &trial->err);
}

bool fuzz_run(const FuzzTarget *target, Bytes input) {
    /* Low, so that a bomb costs a moment and the refusals get fuzzed too. */
    limits.alias_nodes = limits.regex_steps = 10000;
    limits.includes = limits.objects = 500;
    limits.memory = 8 << 20;
    limits.steps = 200000;
    Arena *arena = arena_new(NULL, "trial");
    Trial trial = {target, {str_copy_n(arena, input.data, input.len), input.len}, error_in(arena), false};
    attempt_start_clock();
    attempt(run, &trial, &trial.err);
    arena_free(arena);
    return trial.valid;
}
