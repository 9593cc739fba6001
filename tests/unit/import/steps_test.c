#include "import/steps.h"
#include "tests/support/unit.h"

static const Owner core = {.name = "core"}, infra = {.name = "infra"};

static Change change(const char *name, ChangeKind kind, Outcome outcome) {
    return (Change){kind,
                    outcome,
                    "home",
                    {"", "Namespace", "", name},
                    .from = kind == CHANGE_CREATED ? NULL : &core,
                    .to = kind == CHANGE_REMOVED ? NULL : &infra};
}

/* Three steps, with one change in the first and one in the second, mended by one across them. */
static const char *mended(Change first, Change second, Change across) {
    ImportSteps steps = {NEW_ARRAY(arena, ImportStep, 3), 3, 3};
    vec_push(arena, &steps.items[0].changes, first);
    vec_push(arena, &steps.items[1].changes, second);
    steps_complete(arena, &steps, &(Changes){&across, 1, 1});
    Strings words = {0};
    vec_each (step, &steps)
        vec_each (it, &step.changes)
            vec_push(arena, &words,
                     str_format(arena, "%zu:%s:%s:%s", step_index, it.id.name, change_names[it.kind],
                                outcome_names[it.outcome]));
    return str_join(arena, &words, " ");
}

TEST(a_removal_and_a_later_creation_become_one_move_with_the_worse_outcome) {
    assert_string_equal(mended(change("a", CHANGE_REMOVED, OUTCOME_DELETED),
                               change("a", CHANGE_CREATED, OUTCOME_NONE),
                               change("a", CHANGE_MOVED, OUTCOME_KEPT)),
                        "0:a:moved:deleted");
}

TEST(what_no_step_shows_counts_for_the_last) {
    assert_string_equal(mended(change("a", CHANGE_UPDATED, OUTCOME_NONE),
                               change("b", CHANGE_CREATED, OUTCOME_NONE),
                               change("c", CHANGE_MOVED, OUTCOME_RACE)),
                        "0:a:updated: 1:b:created: 2:c:moved:race");
}

TEST(what_the_steps_show_is_left_alone) {
    assert_string_equal(mended(change("a", CHANGE_MOVED, OUTCOME_KEPT),
                               change("a", CHANGE_MOVED, OUTCOME_RACE),
                               change("a", CHANGE_UPDATED, OUTCOME_NONE)),
                        "0:a:moved:kept 1:a:moved:race");
    assert_string_equal(mended(change("a", CHANGE_REMOVED, OUTCOME_DELETED),
                               change("a", CHANGE_CREATED, OUTCOME_NONE),
                               change("a", CHANGE_UPDATED, OUTCOME_NONE)),
                        "0:a:removed:deleted 1:a:created:");
}

RUN_TESTS(UNIT_TEST(a_removal_and_a_later_creation_become_one_move_with_the_worse_outcome),
          UNIT_TEST(what_no_step_shows_counts_for_the_last), UNIT_TEST(what_the_steps_show_is_left_alone))
