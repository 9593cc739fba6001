/* The move table, row by row. tests/support/sketch.h explains the notation. */
#include "tests/support/sketch.h"
#include "tests/support/unit.h"

typedef struct {
    const char *name;
    const char *before, *after, *expected;
    const char *held; /* the same as `before` unless given; "" if history does not show it */
} Row;

#define ROW(name, before, after, ...)                                                                        \
    { name, before, after, .expected = __VA_ARGS__ }
/* x moves from directory a to directory b, with the owners as they are or as they become. */
#define MOVE(name, owners, expected) MOVE_AND(name, owners, owners, expected)
#define MOVE_AND(name, old, new, expected)                                                                   \
    ROW(name, "root: " old "; a: x; b:; c:", "root: " new "; a:; b: x; c:", expected)

static void check_rows(const Row *rows, size_t count) {
    size_t wrong = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        const char *held = !row->held ? row->before : *row->held ? row->held : NULL;
        const char *summary = plan_summary(sketch_plan(held, row->before, row->after));
        if (!str_eq(summary, row->expected)) {
            print_error("%s: got \"%s\", wanted \"%s\"\n", row->name, summary, row->expected);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

TEST(depends_on_decides_who_comes_first) {
    static const Row rows[] = {
        MOVE("B waits for A", "A(a) B(b,waits=A)", "x moved deleted"),
        MOVE("B waits for A by way of C", "A(a) C(c,waits=A) B(b,waits=C)", "x moved deleted"),
        ROW("B waits for A, which drops it only by its spec", "root: A(a) B(b,waits=A); a: x; b:; c:",
            "root: A(c) B(b,waits=A); a: x; b: x; c:", "x moved race"),
        MOVE("A waits for B", "A(a,waits=B) B(b)", "x moved kept"),
        MOVE("A waits for B by way of C", "A(a,waits=C) C(c,waits=B) B(b)", "x moved kept"),
        MOVE("a link of the chain has another source", "A(a,waits=C) C(c,other,waits=B) B(b)",
             "x moved race"),
        MOVE_AND("a link of the chain is cut", "A(a,waits=C) C(c,waits=B) B(b)", "A(a,waits=C) C(c) B(b)",
                 "x moved race"),
        MOVE("A waits for B by a readyExpr", "A(a,expr=B) B(b)", "x moved race"),
        MOVE_AND("A waits for B, which gains it only by its spec", "A(a,waits=B) B(c)", "A(a,waits=B) B(b)",
                 "x moved race"),
        ROW("A waits for B, but its old spec takes it back", "root: A(a,waits=B) B(b); a: x; b:; c:",
            "root: A(c,waits=B) B(b); a: x; b: x; c:", "x moved race"),
        MOVE_AND("the wait comes with the move", "A(a) B(b)", "A(a,waits=B) B(b)", "x moved race"),
        MOVE_AND("the wait goes with the move", "A(a,waits=B) B(b)", "A(a) B(b)", "x moved race"),
        ROW("the wait is new, but the old spec no longer builds",
            "root: A(a) B(b); a: x; b:", "root: A(c,waits=B) B(b); b: x; c:", "x moved kept"),
        MOVE("unrelated", "A(a) B(b)", "x moved race"),
        MOVE("two source objects with one URL", "A(a,waits=B) B(b,other)", "x moved race"),
        MOVE("a cycle ends the search", "A(a,waits=C) C(c,waits=A) B(b)", "x moved race"),
    };
    check_rows(rows, COUNT_OF(rows));
}

TEST(parents_and_children_do_not_wait_for_each_other) {
    static const Row rows[] = {
        ROW("to a new child", "root: A(a); a: x", "root: A(a); a: B(b); b: x", "x moved deleted"),
        ROW("to a child", "root: A(a); a: x B(b); b:", "root: A(a); a: B(b); b: x", "x moved race"),
        ROW("to the parent", "root: B(b); b: A(a); a: x", "root: B(b); b: A(a) x; a:", "x moved race"),
        ROW("to the parent, by the child's spec", "root: B(b); b: A(a); a: x",
            "root: B(b); b: A(c) x; c:", "x moved race"),
        ROW("to the parent, which drops the child", "root: B(b); b: A(a); a: x", "root: B(b); b: x",
            "A removed deleted; x moved kept"),
        ROW("the same, but the child still builds", "root: B(b); b: A(a); a: x",
            "root: B(b); b: x; a:", "A removed deleted; x moved race"),
        ROW("the same, but the child still renders it", "root: B(b); b: A(a); a: x", "root: B(b); b: x; a: x",
            "A removed deleted; x moved race"),
        ROW("a Kustomization moves between parents", "root: A(a) B(b); a: C(c); b:; c: x y(pin)",
            "root: A(a) B(b); a:; b: C(c); c: x y(pin)", "C moved race with x"),
        ROW("the same, with nothing for its finalizer to do", "root: A(a) B(b); a: C(c,orphan); b:; c: x",
            "root: A(a) B(b); a:; b: C(c,orphan); c: x", "C moved race"),
        ROW("the same, safely", "root: A(a,waits=B) B(b); a: C(c); b:; c: x",
            "root: A(a,waits=B) B(b); a:; b: C(c); c: x", "C moved kept"),
    };
    check_rows(rows, COUNT_OF(rows));
}

TEST(a_deleted_owner_takes_what_its_policy_says) {
    static const Row rows[] = {
        ROW("renamed", "root: A(a); a: x", "root: B(a); a: x", "A removed deleted; x moved deleted"),
        ROW("renamed, Orphan live", "root: A(a,orphan); a: x", "root: B(a); a: x",
            "A removed deleted; x moved kept"),
        ROW("renamed, Orphan only on the new one", "root: A(a); a: x", "root: B(a,orphan); a: x",
            "A removed deleted; x moved deleted"),
        ROW("renamed, not pruning", "root: A(a,noprune); a: x", "root: B(a); a: x",
            "A removed deleted; x moved kept"),
        ROW("renamed, Delete overrides prune", "root: A(a,noprune,delete); a: x", "root: B(a); a: x",
            "A removed deleted; x moved deleted"),
        ROW("renamed while suspended", "root: A(a,suspend,delete); a: x", "root: B(a); a: x",
            "A removed deleted; x moved kept"),
        ROW("deleted, B existing", "root: A(a,waits=B) B(b); a: x; b:", "root: B(b); b: x",
            "A removed deleted; x moved race"),
        ROW("Orphan, but its old spec still builds",
            "root: A(a,orphan) B(b); a: x; b:", "root: B(b); a:; b: x", "A removed deleted; x moved race"),
        ROW("deleted", "root: A(a); a: x y(pin)",
            "root:", "A removed deleted with x; x removed deleted; y removed orphaned"),
        ROW("deleted, Orphan", "root: A(a,orphan); a: x", "root:", "A removed deleted; x removed orphaned"),
        ROW("deleted, with a child", "root: A(a); a: B(b); b: x", "root:; a: B(b); b: x",
            "A removed deleted with B x; B removed deleted; x removed deleted"),
        ROW("deleted, foreign", "root: A(a,foreign)", "root:", "A removed deleted with ?"),
        ROW("left running", "root: A(a,pin); a: x y", "root:; a: x",
            "A removed orphaned; x removed orphaned; y removed deleted"),
        ROW("dropped by a suspended parent", "root: A(a,suspend); a: B(b); b: x",
            "root: A(a,suspend); a:", "B removed deleted with x; x removed deleted"),
    };
    check_rows(rows, COUNT_OF(rows));
}

TEST(protection_counts_once_it_is_live) {
    static const Row rows[] = {
        MOVE("A does not prune", "A(a,noprune) B(b,waits=A)", "x moved kept"),
        MOVE_AND("A stops pruning", "A(a) B(b)", "A(a,noprune) B(b)", "x moved race"),
        MOVE_AND("A starts pruning", "A(a,noprune) B(b)", "A(a) B(b)", "x moved race"),
        ROW("pinned", "root: A(a) B(b,waits=A); a: x(pin); b:", "root: A(a) B(b,waits=A); a:; b: x",
            "x moved kept"),
        ROW("pinned with the move",
            "root: A(a) B(b,waits=A); a: x; b:", "root: A(a) B(b,waits=A); a:; b: x(pin)", "x moved deleted"),
        ROW("unpinned by the old spec's last apply",
            "root: A(a); a: x(pin); c:", "root: A(c); a: x; c:", "x removed deleted"),
        ROW("B does not apply it", "root: A(a,waits=B) B(b); a: x(once); b:",
            "root: A(a,waits=B) B(b); a:; b: x(once)", "x moved deleted"),
        ROW("a pin that may never have been applied", "root: A(a); a: x(once,pin)",
            "root: A(a); a:", "x doubtful; x removed orphaned"),
        ROW("a mark that stops its own apply", "root: A(a); a: x(off)", "root: A(a); a:", "x removed race"),
        ROW("removed", "root: A(a); a: x", "root: A(a); a:", "x removed deleted"),
        ROW("removed without pruning", "root: A(a,noprune); a: x",
            "root: A(a,noprune); a:", "x removed orphaned"),
        ROW("removed as pruning stops", "root: A(a); a: x", "root: A(a,noprune); a:", "x removed race"),
        ROW("the same, but A waits for its parent", "root: B(b); b: A(a,waits=B); a: x",
            "root: B(b); b: A(a,noprune,waits=B); a:", "x removed orphaned"),
        ROW("a root stops pruning", "root: x", "root: self(noprune)", "x removed deleted"),
        ROW("a root starts pruning", "root: self(noprune) x", "root:", "x removed orphaned"),
    };
    check_rows(rows, COUNT_OF(rows));
}

TEST(a_dormant_owner_keeps_what_it_last_applied) {
    static const Row rows[] = {
        MOVE("A stays suspended", "A(a,suspend) B(b)", "x moved kept"),
        MOVE_AND("A is suspended with the move", "A(a) B(b)", "A(a,suspend) B(b)", "x moved race"),
        MOVE_AND("A is resumed with the move", "A(a,suspend) B(b)", "A(a) B(b)", "x moved race"),
        MOVE("B is suspended", "A(a) B(b,suspend)", "x moved deleted"),
        MOVE("B is suspended and A waits for it", "A(a,waits=B) B(b,suspend)", "x moved kept"),
        ROW("B fails", "root: A(a) B(b); a: x; b:", "root: A(a) B(b); a:; b: x broken", "x removed deleted"),
        ROW("removed while suspended", "root: A(a,suspend); a: x",
            "root: A(a,suspend); a:", "x removed kept"),
        ROW("resumed after a removal", "root: A(a,suspend); a:", "root: A(a); a:", "x removed deleted",
            "root: A(a); a: x"),
        ROW("resumed after B took it", "root: A(a,suspend) B(b); a:; b: x", "root: A(a) B(b); a:; b: x", "",
            "root: A(a) B(b); a: x; b:"),
        ROW("both resumed after a move", "root: A(a,suspend) B(b,suspend); a:; b: x",
            "root: A(a) B(b); a:; b: x", "x moved race", "root: A(a) B(b); a: x; b:"),
        ROW("added and removed while suspended", "root: A(a,suspend); a: x",
            "root: A(a); a:", "x removed kept", "root: A(a); a:"),
        ROW("resumed with no history", "root: A(a,suspend); a: x", "root: A(a); a: x", "A doubtful", ""),
        ROW("repaired", "root: A(a); a: y broken", "root: A(a); a: y", "x removed deleted",
            "root: A(a); a: x y"),
        ROW("repaired with no history", "root: A(a); a: y broken", "root: A(a); a: y", "A doubtful", ""),
        ROW("repaired without its child", "root: A(a); a: broken; b: x y", "root: A(a); a:; b: x y",
            "B removed deleted with x y; x removed deleted; y removed deleted",
            "root: A(a); a: B(b); b: x z"),
        ROW("repaired after its child moved on", "root: A(a); a: broken; b: x", "root: A(a); a: B(b); b: x",
            "", "root: A(a); a: B(b); b: x z"),
        ROW("the child of a failing root prunes on", "root: A(a) broken; a: x",
            "root: A(a) broken; a:", "x removed deleted", "root: A(a); a: x"),
        ROW("deleted while failing", "root: A(a); a: broken",
            "root:", "A removed deleted with x; x removed deleted", "root: A(a); a: x"),
    };
    check_rows(rows, COUNT_OF(rows));
}

TEST(absence_is_evidence_only_where_it_could_be_seen) {
    static const Row rows[] = {
        ROW("A fails", "root: A(a); a: x", "root: A(a); a: broken", ""),
        ROW("its path is gone", "root: A(a); a: x", "root: A(a)", ""),
        ROW("its parent fails", "root: A(a); a: B(b); b: x", "root: A(a); a: broken; b: x", ""),
        ROW("its parent fails, and it prunes on", "root: A(a); a: B(b); b: x",
            "root: A(a); a: broken; b:", "x removed deleted"),
        ROW("A turns to another repository", "root: A(a); a: x", "root: A(a,foreign)", "x doubtful"),
        ROW("the same, leaving an empty directory", "root: A(a); a: x",
            "root: A(a,foreign); a:", "x removed race"),
    };
    check_rows(rows, COUNT_OF(rows));
}

TEST(the_old_spec_meets_the_new_files) {
    static const Row rows[] = {
        ROW("the directory moves whole", "root: A(a); a: x", "root: A(b); b: x", ""),
        ROW("the old directory stays", "root: A(a); a: x", "root: A(b); a:; b: x", "x updated race"),
        ROW("the same, pinned", "root: A(a); a: x(pin)", "root: A(b); a:; b: x(pin)", ""),
        ROW("it finds another's object",
            "root: A(a) B(b); a:; b: x; c:", "root: A(c) B(a); a: x; c:", "x updated race"),
    };
    check_rows(rows, COUNT_OF(rows));
}

TEST(the_cluster_is_part_of_identity) {
    static const Row rows[] = {
        MOVE("both apply to another cluster", "A(a,remote,waits=B) B(b,remote)", "x moved kept"),
        MOVE("to another cluster", "A(a,waits=B) B(b,remote)", "x removed deleted"),
        ROW("A gains a kubeConfig", "root: A(a); a: x", "root: A(a,remote); a: x", "x removed orphaned"),
    };
    check_rows(rows, COUNT_OF(rows));
}

TEST(dropping_one_of_two_claims_is_a_race) {
    static const Row rows[] = {
        ROW("a second claim", "root: A(a) B(b); a: x; b:", "root: A(a) B(b); a: x; b: x", ""),
        ROW("one is dropped", "root: A(a) B(b); a: x; b: x", "root: A(a) B(b); a:; b: x", "x moved race"),
        ROW("one copy pinned", "root: A(a) B(b); a: x(pin); b: x", "root: A(a) B(b); a:; b: x",
            "x moved race"),
        ROW("both pinned", "root: A(a) B(b); a: x(pin); b: x(pin)", "root: A(a) B(b); a:; b: x",
            "x moved kept"),
    };
    check_rows(rows, COUNT_OF(rows));
}

TEST(no_pin_stops_a_namespace_or_a_definition) {
    static const Row rows[] = {
        ROW("a Namespace", "root: ns A(a); a: x(pin)", "root: A(a); a: x(pin)", "ns removed deleted with x"),
        ROW("a definition", "root: crd A(a); a: widget(pin) x", "root: A(a); a: widget(pin) x",
            "crd removed deleted with widget"),
        ROW("a safe move in a Namespace that moves", "root: A(a) B(b); a: ns x(pin); b:",
            "root: A(a) B(b); a:; b: ns x", "ns moved race with x; x moved race"),
        ROW("through a Kustomization", "root: A(a) B(b); a: ns; b: x", "root: B(b); b: x",
            "A removed deleted with ns x; ns removed deleted"),
    };
    check_rows(rows, COUNT_OF(rows));
}

static const Change *change_of(const Plan *plan, const char *name) {
    for (size_t i = 0; i < plan->changes.len; i++)
        if (str_eq(plan->changes.items[i].id.name, name))
            return &plan->changes.items[i];
    fail_test("no change of %s", name);
}

TEST(pins_name_what_would_save_a_move) {
    const Plan *plan = sketch_plan(NULL, "root: A(a) B(b); a: ns x(pin); b:", "root: A(a) B(b); a:; b: ns x");
    assert_int_equal(change_of(plan, "x")->pins.len, 1);
    assert_string_equal(change_of(plan, "x")->pins.items[0]->id.kind, "Namespace");

    plan = sketch_plan(NULL, "root: A(a) B(b); a: ns x; b:", "root: A(a) B(b); a:; b: x");
    assert_int_equal(change_of(plan, "x")->pins.len, 0);

    plan = sketch_plan(NULL,
                       "root: A(a,remote) B(b,remote); a: x; b:", "root: A(a,remote) B(b,remote); a:; b: x");
    assert_int_equal(change_of(plan, "x")->pins.len, 0);
}

TEST(a_kustomization_that_only_an_old_spec_applies_can_delete) {
    const Plan *plan = sketch_plan(
        NULL, "root: B(b) C(old); b: x; old: A(a); a:; new:", "root: B(b) C(new); b: x; old: A(b); a:; new:");
    assert_string_equal(plan_summary(plan), "A removed deleted; x updated race");

    plan = sketch_plan(
        NULL, "root: B(b) C(old); b: x; old:; a:; new:", "root: B(b) C(new); b: x; old: B(a); a:; new:");
    assert_int_equal(change_of(plan, "x")->reason, REASON_TRANSIENT);

    plan = sketch_plan(NULL, "root: B(b) C(old); b: x(pin); old: A(a); a:; new:",
                       "root: B(b) C(new); b: x(pin); old: A(b); a:; new:");
    assert_string_equal(plan_summary(plan), "A removed deleted");
}

TEST(a_cluster_whose_root_is_gone_retires) {
    const Plan *plan = sketch_plan(NULL, "root: A(a); a: x", "b:");
    assert_true(plan->changes.len > 2);
    vec_each (change, &plan->changes)
        assert_int_equal(change.reason, REASON_RETIRED);
}

TEST(regressions_are_what_only_the_earlier_commit_loses) {
    const char *after = "root: A(a) B(b); a:; b: x y";
    const Plan *accepted = sketch_plan(NULL, "root: A(a) B(b); a: x(pin) y; b:", after);
    Plan regressions = {.changes = plan_regressions(arena, accepted,
                                                    sketch_plan(NULL, "root: A(a) B(b); a: x y; b:", after))};
    assert_string_equal(plan_summary(&regressions), "x moved race");

    after = "root: A(a) B(b); a:; b: C(c,orphan); c: x";
    accepted = sketch_plan(NULL, "root: A(a) B(b); a: C(c,orphan); b:; c: x", after);
    regressions.changes =
        plan_regressions(arena, accepted, sketch_plan(NULL, "root: A(a) B(b); a: C(c); b:; c: x", after));
    assert_string_equal(plan_summary(&regressions), "C moved race with x");
}

RUN_TESTS(UNIT_TEST(depends_on_decides_who_comes_first),
          UNIT_TEST(parents_and_children_do_not_wait_for_each_other),
          UNIT_TEST(a_deleted_owner_takes_what_its_policy_says), UNIT_TEST(protection_counts_once_it_is_live),
          UNIT_TEST(a_dormant_owner_keeps_what_it_last_applied),
          UNIT_TEST(absence_is_evidence_only_where_it_could_be_seen),
          UNIT_TEST(the_old_spec_meets_the_new_files), UNIT_TEST(the_cluster_is_part_of_identity),
          UNIT_TEST(dropping_one_of_two_claims_is_a_race),
          UNIT_TEST(no_pin_stops_a_namespace_or_a_definition), UNIT_TEST(pins_name_what_would_save_a_move),
          UNIT_TEST(a_kustomization_that_only_an_old_spec_applies_can_delete),
          UNIT_TEST(a_cluster_whose_root_is_gone_retires),
          UNIT_TEST(regressions_are_what_only_the_earlier_commit_loses))
