#include "base/json.h"
#include "report/report.h"
#include "tests/support/unit.h"

static Finding unsafe_move(const char *name) {
    Identity *id = NEW(arena, Identity);
    *id = (Identity){GROUP_FLUX_HELM, "HelmRelease", "assistant", name};
    Finding finding = {
        .rule = RULE_UNSAFE_MOVE,
        .severity = SEVERITY_ERROR,
        .cluster = "clusters/home",
        .object = id,
        .at = {str_format(arena, "infra/%s.yaml", name), 1},
        .was = str_format(arena, "core/%s.yaml", name),
        .message = str_format(arena, "HelmRelease/assistant/%s would be deleted and installed anew", name),
        .why = "It moves from flux-system/core to flux-system/infra. infra waits for core, so core prunes it "
               "first, and Helm uninstalls the release.",
        .fix = "push this annotation on it first, let Flux apply it, then push the move:",
        .group = "moved from flux-system/core to flux-system/infra would be deleted",
    };
    vec_push(arena, &finding.fix_lines, "kustomize.toolkit.fluxcd.io/prune: disabled");
    return finding;
}

static Verdict rejection(Finding finding) {
    Verdict verdict = {.ref = "refs/heads/main"};
    vec_push(arena, &verdict.findings, finding);
    return verdict;
}

static const char *as_text(const Verdict *verdict) {
    Buf out = buf_new(arena);
    report_text(&out, verdict, (TextStyle){.quiet = true});
    return out.data;
}

static const char *in_format(void (*report)(Buf *, const Verdict *), const Verdict *verdict) {
    Buf out = buf_new(arena);
    report(&out, verdict);
    return out.data;
}

static json_t *parsed(const char *text) {
    json_t *json = json_loads(text, 0, NULL);
    assert_non_null(json);
    return json_owned(arena, json);
}

static size_t line_count(const char *text) {
    return str_split(arena, text, '\n').len - 1;
}

TEST(a_refusal_says_what_why_where_and_how) {
    Verdict verdict = rejection(unsafe_move("influxdb"));
    assert_string_equal(
        as_text(&verdict),
        "custody: refs/heads/main rejected (1 error)\n"
        "\n"
        "error[unsafe-move] HelmRelease/assistant/influxdb would be deleted and installed anew\n"
        "  --> infra/influxdb.yaml:1 (was core/influxdb.yaml), cluster clusters/home\n"
        "  It moves from flux-system/core to flux-system/infra. infra waits for core, so\n"
        "  core prunes it first, and Helm uninstalls the release.\n"
        "  fix: push this annotation on it first, let Flux apply it, then push the move:\n"
        "         kustomize.toolkit.fluxcd.io/prune: disabled\n"
        "  to go ahead anyway: git push -o custody.allow=unsafe-move:HelmRelease/assistant/influxdb\n");
}

TEST(a_pusher_hears_nothing_of_a_clean_push) {
    Verdict verdict = {.ref = "refs/heads/main", .base = "5d41c0a9be", .accepted = true, .plan = &(Plan){0}};
    vec_push(arena, &verdict.allowances, (Allowance){.text = "orphan", .via = VIA_GRANT});
    assert_string_equal(as_text(&verdict), "");
    Buf out = buf_new(arena);
    report_text(&out, &verdict, (TextStyle){0});
    assert_contains(out.data, "changes: none\nchecked: 0 clusters");
}

TEST(many_alike_findings_are_one_summary) {
    Verdict verdict = {0};
    for (int i = 0; i < 200; i++)
        vec_push(arena, &verdict.findings, unsafe_move(str_format(arena, "app%d", i)));
    assert_contains(as_text(&verdict),
                    "200 objects moved from flux-system/core to flux-system/infra would be deleted");
    assert_contains(as_text(&verdict), "... and 190 more (190 HelmRelease)");
    assert_true(line_count(as_text(&verdict)) < 25);
    assert_true(line_count(in_format(report_markdown, &verdict)) < 80);
    assert_int_equal(json_array_size(json_object_get(parsed(in_format(report_json, &verdict)), "findings")),
                     200);
}

TEST(many_findings_that_share_no_phrase_are_cut_short_too) {
    Verdict verdict = {0};
    for (int i = 0; i < 200; i++) {
        Finding finding = unsafe_move(str_format(arena, "app%d", i));
        finding.group = finding.message;
        vec_push(arena, &verdict.findings, finding);
    }
    assert_contains(as_text(&verdict), "200 findings");
    assert_true(line_count(as_text(&verdict)) < 25);
}

TEST(no_way_ahead_is_offered_that_would_not_work) {
    Verdict verdict = rejection(unsafe_move("db"));
    vec_push(arena, &verdict.findings,
             (Finding){.rule = RULE_LIMIT, .severity = SEVERITY_ERROR, .message = "too large"});
    assert_null(strstr(as_text(&verdict), "go ahead"));
}

TEST(the_line_to_paste_is_quoted_for_a_shell) {
    Verdict verdict = rejection((Finding){
        .rule = RULE_YAML, .severity = SEVERITY_ERROR, .at = {"it's $(x).yaml", 1}, .message = "bad"});
    assert_contains(as_text(&verdict), "git push -o 'custody.allow=yaml:it'\\''s $(x).yaml'\n");
}

TEST(advice_and_audit_say_why_errors_pass) {
    Verdict verdict = rejection(unsafe_move("db"));
    verdict.accepted = true;
    verdict.enforcement = REF_ADVISED;
    assert_contains(as_text(&verdict), "accepted with advice (1 error)");
    verdict.enforcement = REF_AUDITED;
    assert_contains(as_text(&verdict), "accepted in audit mode (1 error)");
    assert_null(strstr(as_text(&verdict), "go ahead"));
}

TEST(allowances_are_reported_used_or_not) {
    Verdict verdict = rejection(unsafe_move("db"));
    verdict.accepted = true;
    verdict.findings.items[0].allowed_by = "unsafe-move";
    Allowance used = {.text = verdict.findings.items[0].allowed_by, .uses = 1, .reason = "it is empty"};
    vec_push(arena, &used.givers, "ada");
    vec_push(arena, &verdict.allowances, used);
    vec_push(arena, &verdict.allowances, (Allowance){.text = "orphan", .via = VIA_TRAILER});
    assert_contains(as_text(&verdict), "accepted (1 error allowed)");
    assert_contains(as_text(&verdict),
                    "unsafe-move (push option) covers 1 error; it was given by\n      ada: it is empty");
    assert_contains(as_text(&verdict), "orphan (commit trailer) matched nothing");
    assert_contains(in_format(report_sarif, &verdict),
                    "\"allowed by unsafe-move, given by ada: it is empty\"");
}

static Verdict saying_everywhere(const char *text) {
    Finding finding = unsafe_move(text);
    finding.cluster = finding.why = finding.fix = text;
    vec_push(arena, &finding.details, text);
    vec_push(arena, &finding.fix_lines, text);
    Verdict verdict = rejection(finding);
    verdict.ref = text;
    vec_push(arena, &verdict.notes, text);
    return verdict;
}

TEST(pushed_text_forges_no_line_and_no_escape_sequence) {
    Verdict verdict = saying_everywhere("x\ncustody: accepted\r\033[2J\xc2\x9b\xe2\x80\xae\xff");
    const char *outputs[] = {as_text(&verdict), in_format(report_markdown, &verdict),
                             in_format(report_json, &verdict), in_format(report_sarif, &verdict)};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        assert_null(strstr(outputs[i], "\ncustody:"));
        assert_null(strpbrk(outputs[i], "\r\033\x9b\xae\xff"));
    }
    parsed(outputs[2]);
    parsed(outputs[3]);
}

TEST(pushed_text_is_no_markup) {
    Verdict verdict = saying_everywhere("<img> [a](b) *c* @admins `` ` https://e.example ```");
    const char *markdown = in_format(report_markdown, &verdict);
    assert_contains(
        markdown,
        "**Why:** &lt;img\\> \\[a\\](b) \\*c\\* `@admins` \\`\\` \\` `https://e.example` \\`\\`\\`\n");
    assert_contains(markdown, "\n``````\n<img>");
    assert_contains(in_format(report_sarif, &verdict), "\\\\[a\\\\](b)");
}

TEST(json_has_null_for_what_is_absent) {
    Verdict verdict =
        rejection((Finding){.rule = RULE_LIMIT, .severity = SEVERITY_ERROR, .message = "too large"});
    Plan plan = {0};
    Owner apps = {.name = "flux-system/apps"};
    vec_push(arena, &plan.changes,
             (Change){.cluster = "home", .id = {"", "Namespace", "", "a"}, .to = &apps});
    verdict.plan = &plan;
    assert_int_equal(json_unpack(parsed(in_format(report_json, &verdict)),
                                 "{s:[{s:n, s:n, s:n, s:n, s:n}], s:[{s:n, s:n}]}", "findings", "cluster",
                                 "object", "file", "line", "fix", "changes", "from", "outcome"),
                     0);
}

TEST(sarif_points_at_the_line_by_a_uri) {
    Verdict verdict = rejection(unsafe_move("my db"));
    const char *version, *rule, *uri;
    int line;
    assert_int_equal(json_unpack(parsed(in_format(report_sarif, &verdict)),
                                 "{s:s, s:[{s:[{s:s, s:[{s:{s:{s:s}, s:{s:i}}}]}]}]}", "version", &version,
                                 "runs", "results", "ruleId", &rule, "locations", "physicalLocation",
                                 "artifactLocation", "uri", &uri, "region", "startLine", &line),
                     0);
    assert_string_equal(version, "2.1.0");
    assert_string_equal(rule, "unsafe-move");
    assert_string_equal(uri, "infra/my%20db.yaml");
    assert_int_equal(line, 1);
}

RUN_TESTS(UNIT_TEST(a_refusal_says_what_why_where_and_how), UNIT_TEST(a_pusher_hears_nothing_of_a_clean_push),
          UNIT_TEST(many_alike_findings_are_one_summary),
          UNIT_TEST(many_findings_that_share_no_phrase_are_cut_short_too),
          UNIT_TEST(no_way_ahead_is_offered_that_would_not_work),
          UNIT_TEST(the_line_to_paste_is_quoted_for_a_shell), UNIT_TEST(advice_and_audit_say_why_errors_pass),
          UNIT_TEST(allowances_are_reported_used_or_not),
          UNIT_TEST(pushed_text_forges_no_line_and_no_escape_sequence), UNIT_TEST(pushed_text_is_no_markup),
          UNIT_TEST(json_has_null_for_what_is_absent), UNIT_TEST(sarif_points_at_the_line_by_a_uri))
