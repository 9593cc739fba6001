/* What Argo CD does with objects that leave, move or lose their Application.
 * docs/reference/move-table.md has the table. */
#include "checks/checks.h"
#include "tests/support/argo_sketch.h"
#include "tests/support/sketch.h"
#include "tests/support/unit.h"

typedef const char *Row[3];

static void expect_rows(const Row *rows, size_t count) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const char *got = plan_summary(argo_sketch_plan(rows[i][0], rows[i][1]));
        if (!str_eq(got, rows[i][2]) && ++wrong)
            print_error("%s -> %s\n  gives \"%s\", not \"%s\"\n", rows[i][0], rows[i][1], got, rows[i][2]);
    }
    assert_int_equal(wrong, 0);
}

#define DROP_SET(parent, set)                                                                                \
    "root: P(p" parent "); p: cm S(d/*" set "); d/a: x", "root: P(p" parent "); p: cm; d/a: x"
#define SET_AND_ALL "S removed deleted with a x; a removed deleted; x removed deleted"
#define SET_ALONE "S removed deleted; a removed orphaned; x removed orphaned"
#define MOVE(a, b, x)                                                                                        \
    "root: A(a" a ") B(b" b "); a: cm " x "; b: cm2", "root: A(a" a ") B(b" b "); a: cm; b: cm2 " x

TEST(an_object_moves_between_applications) {
    static const Row rows[] = {
        {MOVE("", "", "x"), "x moved race"},
        {MOVE("", ",manual", "x"), "x moved deleted"},
        {MOVE("", ",exclusive", "x"), "x moved deleted"},
        {MOVE(",manual", "", "x"), "x moved kept"},
        {MOVE(",noprune", "", "x"), "x moved kept"},
        {MOVE("", "", "x(noprune!)"), "x moved kept"},
        {MOVE("", "", "x(nodelete!)"), "x moved race"},
        {MOVE("", "", "crd"), "crd moved kept"},
        {"root: A(a); a: cm x", "root: A(a) B(b); a: cm; b: x", "x moved race"},
        {"root: A(a); a: cm x", "root: A(a); a: cm B(b); b: x", "x moved deleted"},
        {"root: A(a) B(b); a: cm x; b: cm2", "root: A(a,noprune) B(b); a: cm; b: cm2 x", "x moved race"},
        {"root: A(a,noprune) B(b); a: cm x; b: cm2", "root: A(a) B(b); a: cm; b: cm2 x", "x moved race"},
        {"root: A(a) B(b); a: x; b: cm", "root: A(a) B(b); a:; b: cm x", "x moved kept"},
        {"root: A(a,allowempty) B(b); a: x; b: cm", "root: A(a,allowempty) B(b); a:; b: cm x",
         "x moved race"},
        {"root: A(a) B(b); a: cm x; b: cm2", "root: A(a) B(b); a: cm; b: cm2 x(pin)", "x moved race"},
        {"root: A(a) B(b); a: cm x; b: x", "root: A(a) B(b); a: cm; b: x", "x moved race"},
    };
    expect_rows(rows, COUNT_OF(rows));
}

TEST(an_object_leaves_or_is_recreated) {
    static const Row rows[] = {
        {"root: A(a); a: cm x", "root: A(a); a: cm", "x removed deleted"},
        {"root: A(a,noprune); a: cm x", "root: A(a,noprune); a: cm", "x removed orphaned"},
        {"root: A(a,noprune); a: cm x", "root: A(a); a: cm", "x removed deleted"},
        {"root: A(a); a: x", "root: A(a); a:", "x removed orphaned"},
        {"root: A(a); a: x", "root: A(a)", ""},
        {"root: A(a); a: cm x(hook)", "root: A(a); a: cm", "x removed orphaned"},
        {"root: A(a); a: x", "root: A(a); a: x(hook)", "x updated deleted"},
        {"root: A(a); a: x", "root: A(a); a: x(replace)", "x updated deleted"},
        {"root: A(a); a: x(replace)", "root: A(a); a: x", ""},
        {"root: A(a); a: x", "root: A(a,otherns); a: x", "x removed deleted"},
        {"root: A(a); a: x", "root: A(a,remote); a: x", "x removed orphaned"},
        {"root: A(a); a: x", "root: A(b); b: x", ""},
        {"root: A(a); a: cm x", "root: A(b); a: cm; b: cm x", "x updated race"},
        {"root: A(a,foreign); a: cm x", "root: A(a,foreign); a: cm", ""},
    };
    expect_rows(rows, COUNT_OF(rows));
}

TEST(an_application_is_deleted_or_renamed) {
    static const Row rows[] = {
        {"root: cm A(a); a: x", "root: cm", "A removed deleted with x; x removed deleted"},
        {"root: cm A(a,manual); a: x", "root: cm", "A removed deleted with x; x removed deleted"},
        {"root: cm A(a); a: x(noprune!) crd", "root: cm",
         "A removed deleted with x; crd removed orphaned; x removed deleted"},
        {"root: cm A(a,nofinalizer); a: x", "root: cm", "A removed deleted; x removed orphaned"},
        {"root: cm A(a,foreign)", "root: cm", "A removed deleted with ?"},
        {"root: A(a); a: x", "root: B(a); a: x", "A removed deleted; x moved deleted"},
        {"root: A(a); a: x", "root: B(a,nofinalizer); a: x", "A removed deleted; x moved deleted"},
        {"root: A(a,nofinalizer); a: x", "root: B(a); a: x", "A removed deleted; x moved kept"},
        {"root: A(a); a: x(nodelete!)", "root: B(a); a: x(nodelete!)", "A removed deleted; x moved kept"},
        {"root: P(p,noprune); p: A(a); a: x", "root: P(p,noprune); p: B(a); a: x",
         "A removed orphaned; x moved kept"},
        {"root: A(a) B(b); a: x; b: cm", "root: B(b); b: cm x", "A removed deleted; x moved race"},
        {"root: cm A(a); a: x", "root: cm x", "A removed deleted; x moved race"},
        {"root: P(p) Q(q); p: cm A(a); q: cm2; a: x", "root: P(p) Q(q); p: cm; q: cm2 A(a); a: x",
         "A moved race with x"},
    };
    expect_rows(rows, COUNT_OF(rows));
}

TEST(an_application_set_changes) {
    static const Row rows[] = {
        {"root: S(d/*); d/a: x", "root: S(d/*); d/b: x", "a removed deleted; x moved deleted"},
        {"root: S(d/*,preserve); d/a: x", "root: S(d/*,preserve); d/b: x", "a removed deleted; x moved kept"},
        {"root: S(d/*); d/a: x", "root: S(d/*,preserve); d/b: x", "a removed deleted; x moved deleted"},
        {"root: S(d/*,nodelete); d/a: x", "root: S(d/*,nodelete); d/b: x",
         "a removed orphaned; x moved kept"},
        {"root: S(d/*); d/a: x", "root: S(e/*); d/a: x", "a removed deleted with x; x removed deleted"},
        {"root: S(d/*); d/a: x", "root: S(e/*); e/a: x", "a updated race with x"},
        {"root: S(*/a); d/a: x", "root: S(*/a); e/a: x", ""},
        {"root: S(d/*) T(e/*); d/a: x", "root: S(d/*) T(e/*); e/a: x", "a moved deleted with x"},
        {"root: cm S(d/*,nodelete); d/a: x", "root: cm; d/a: x", SET_AND_ALL},
        {DROP_SET("", ",nodelete,finalizer"), SET_AND_ALL},
        {DROP_SET(",background", ",nodelete"), SET_AND_ALL},
        {DROP_SET(",background", ",finalizer"), SET_AND_ALL},
        {DROP_SET(",background", ",nodelete,finalizer"), SET_ALONE},
        {DROP_SET(",orphan", ""), SET_ALONE},
        {"root: P(p); p: cm S(d/*); d/a: x", "root: P(p,orphan); p: cm; d/a: x", SET_AND_ALL},
        {"root: P(p,orphan); p: cm S(d/*); d/a: x", "root: P(p,orphan); p: cm", SET_AND_ALL},
        {"root: cm P(p,orphan); p: S(d/*); d/a: x", "root: cm; d/a: x",
         "P removed deleted with S a x; S removed deleted; a removed deleted; x removed deleted"},
    };
    expect_rows(rows, COUNT_OF(rows));
}

/* The first finding that is not about a sketch's bare manifests. */
static const char *finding_of(const char *before, const char *after) {
    static const Config config;
    const Plan *plan = argo_sketch_plan(before, after);
    Findings findings = checks_run(arena, &(CheckInput){.config = &config, .plan = plan}).findings;
    vec_each (finding, &findings)
        if (finding.rule != RULE_SCHEMA)
            return str_format(arena, "%s: %s. %s %s %s",
                              finding.severity == SEVERITY_ERROR ? "error" : "warning", finding.message,
                              finding.why, finding.fix, str_join(arena, &finding.fix_lines, " "));
    return "";
}

TEST(findings_use_argo_cds_words) {
    static const char *const rows[][4] = {
        {MOVE("", "", "x"), "error: PersistentVolumeClaim/argocd/x may be",
         "sync-options: Prune=false,Delete=false"},
        {MOVE("", "", "x(nodelete!)"), "error:", "Delete=false alone does not stop a prune"},
        {MOVE("", ",manual", "x"), "error:", "waits for someone to sync it"},
        {"root: A(a); a: x", "root: A(a); a:", "warning:", "lacks allowEmpty"},
        {"root: A(a); a: x", "root: A(a); a: x(hook)", "error:", "take the hook annotation off"},
        {"root: cm A(a); a: x", "root: cm", "error:", "out of its metadata.finalizers first"},
        {"root: S(d/*); d/a: x", "root: S(d/*)", "error:", "preserveResourcesOnDeletion: true"},
        {"root: cm A(a,foreign)", "root: cm", "warning:", "with objects that git does not show"},
        {"root: A(a,foreign)", "root: B(a,foreign)", "warning:", "would be deleted, not renamed"},
        {"root: S(d/*); d/a: cm", "root: S(d/[*); d/a: cm", "error:", "d/[* is no valid glob"},
        {"root: S(*/a); d/a: cm", "root: S(*/a); d/a: cm; e/a: cm", "error:", "made twice here"},
        {"root: A(a); a: cm", "root: A(a) A(b); a: cm; b: cm", "error:", "defined twice"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *finding = finding_of(rows[i][0], rows[i][1]);
        assert_contains(finding, rows[i][2]);
        assert_contains(finding, rows[i][3]);
    }
}

TEST(applications_that_leave_their_objects_behind_may_all_be_renamed) {
    assert_string_equal(finding_of("root: S(d/*,preserve); d/a: u; d/b: v; d/c: w; d/d: x; d/e: z",
                                   "root: S(d/*,preserve); d/f: u; d/g: v; d/h: w; d/i: x; d/j: z"),
                        "");
    assert_contains(finding_of("root: S(d/*); d/a: cm1; d/b: cm2; d/c: cm3; d/d: cm4; d/e: cm5",
                               "root: S(e/*); d/a: cm1; d/b: cm2; d/c: cm3; d/d: cm4; d/e: cm5"),
                    "A mistyped glob or selector");
}

#define OWNER(name, path, rest)                                                                              \
    "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " name "}, spec: {destination: " \
    "{namespace: ns}, source: {repoURL: '" ARGO_URL "', path: " path "}, " rest "}}"
#define CLAIM(class)                                                                                         \
    "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: x}, spec: {accessModes: "                \
    "[ReadWriteOnce], "                                                                                      \
    "resources: {requests: {storage: 1Gi}}, storageClassName: " class "}}"
#define RESPECTS "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}, "

TEST(an_immutable_field_may_change_if_the_sync_leaves_it_alone) {
    static const Config config;
    static const struct {
        const char *owner;
        size_t findings;
    } rows[] = {
        {OWNER("a", "a", RESPECTS "ignoreDifferences: [{kind: '*', jsonPointers: [/spec/storageClassName]}]"),
         0},
        {OWNER("a", "a",
               RESPECTS "ignoreDifferences: [{kind: PersistentVolumeClaim, jqPathExpressions: [.spec]}]"),
         0},
        {OWNER("a", "a", RESPECTS "ignoreDifferences: [{kind: '*', jsonPointers: [/spec/storage]}]"), 1},
        {OWNER("a", "a", RESPECTS "ignoreDifferences: [{kind: '*', name: other, jsonPointers: [/spec]}]"), 1},
        {OWNER("a", "a", "ignoreDifferences: [{kind: '*', jsonPointers: [/spec]}]"), 1},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const Plan *plan = argo_plan(WORDS("by-hand/a.yaml", rows[i].owner, "a/x.yaml", CLAIM("slow")),
                                     WORDS("by-hand/a.yaml", rows[i].owner, "a/x.yaml", CLAIM("fast")));
        assert_int_equal(checks_run(arena, &(CheckInput){.config = &config, .plan = plan}).findings.len,
                         rows[i].findings);
    }
}

RUN_TESTS(UNIT_TEST(applications_that_leave_their_objects_behind_may_all_be_renamed),
          UNIT_TEST(an_immutable_field_may_change_if_the_sync_leaves_it_alone),
          UNIT_TEST(an_object_moves_between_applications), UNIT_TEST(an_object_leaves_or_is_recreated),
          UNIT_TEST(an_application_is_deleted_or_renamed), UNIT_TEST(an_application_set_changes),
          UNIT_TEST(findings_use_argo_cds_words))
