#include "kube/flux.h"

#include "tests/support/unit.h"

#include "kube/document.h"

#define COMMIT "0123456789abcdef0123456789abcdef01234567"

/* At generation 2. */
static const LiveOwner *owner_with(const char *status) {
    return live_owner_of(arena, yaml(str_format(arena, "{metadata: {generation: 2}, status: {%s}}", status)));
}

static const LiveOwner *attempting(const char *applied, int observed, const char *conditions) {
    return owner_with(str_format(
        arena,
        "lastAttemptedRevision: new, lastAppliedRevision: %s, observedGeneration: %d, conditions: [%s]",
        applied, observed, conditions));
}

#define READY(status, reason, generation)                                                                    \
    "{type: Ready, status: '" status "', reason: " reason ", message: why, observedGeneration: " generation  \
    "}"
#define RECONCILING(message) ", {type: Reconciling, message: " message ", observedGeneration: 2}"

TEST(applied_means_past_pruning_with_the_present_spec) {
    assert_true(attempting("new", 2, READY("True", "ReconciliationSucceeded", "2"))->applied);
    assert_true(attempting("old", 1, READY("False", "HealthCheckFailed", "2"))->applied);
    assert_true(
        attempting("old", 1, READY("Unknown", "Progressing", "2") RECONCILING("Running health checks"))
            ->applied);

    assert_false(owner_with("observedGeneration: -1")->applied);
    assert_false(attempting("new", 1, READY("True", "ReconciliationSucceeded", "1"))->applied);
    assert_false(attempting("new", 1, READY("False", "DependencyNotReady", "2"))->applied);
    assert_false(attempting("old", 1, READY("False", "HealthCheckFailed", "1"))->applied);
    assert_false(attempting("old", 2, READY("False", "PruneFailed", "2"))->applied);
    assert_false(
        attempting("old", 2, READY("Unknown", "Progressing", "2") RECONCILING("Detecting drift"))->applied);
}

TEST(waiting_for_a_dependency_is_no_failure) {
    assert_null(attempting("old", 2, READY("False", "DependencyNotReady", "2"))->failure);
    assert_string_equal(attempting("old", 2, READY("False", "BuildFailed", "2"))->failure, "why");
}

TEST(inventory_entries_become_identities) {
    const LiveOwner *owner =
        owner_with("inventory: {entries: [{id: _system__a_b_rbac.authorization.k8s.io_ClusterRole},"
                   " {id: default_data__Secret}, {id: junk}]}");
    Identity role = {"rbac.authorization.k8s.io", "ClusterRole", "", "system:a_b"};
    assert_int_equal(owner->inventory.len, 2);
    assert_true(map_has(&owner->inventory, identity_key(arena, role)));
    assert_true(map_has(&owner->inventory, identity_key(arena, (Identity){"", "Secret", "default", "data"})));
}

TEST(revisions_name_a_commit_and_a_ref) {
    assert_string_equal(revision_commit("main@sha1:" COMMIT), COMMIT);
    assert_string_equal(revision_commit("sha1:" COMMIT), COMMIT);
    assert_null(revision_commit("latest@sha256:" COMMIT COMMIT));
    assert_null(revision_commit("main@sha1:HEAD"));
    assert_true(revision_follows(arena, "main@sha1:" COMMIT, "refs/heads/main"));
    assert_true(revision_follows(arena, "refs/heads/main@sha1:" COMMIT, "refs/heads/main"));
    assert_true(revision_follows(arena, "v1@sha1:" COMMIT, "refs/tags/v1"));
    assert_false(revision_follows(arena, "main2@sha1:" COMMIT, "refs/heads/main"));
}

TEST(json_that_is_no_yaml_is_read) {
    const Node *document =
        kube_document(arena, bytes_of("{\"a\": \"\\ud83d\\ude00\", \"n\": 12, \"b\": [true, null]}"));
    assert_string_equal(as_json(document), "{\"a\":\"\xf0\x9f\x98\x80\",\"b\":[true,null],\"n\":12}");
    assert_null(kube_document(arena, bytes_of("<html>")));
    assert_null(kube_document(arena, bytes_of("[]")));
}

RUN_TESTS(UNIT_TEST(applied_means_past_pruning_with_the_present_spec),
          UNIT_TEST(waiting_for_a_dependency_is_no_failure), UNIT_TEST(inventory_entries_become_identities),
          UNIT_TEST(revisions_name_a_commit_and_a_ref), UNIT_TEST(json_that_is_no_yaml_is_read))
