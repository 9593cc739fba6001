#include "ledger/grants.h"
#include "tests/support/scratch_ledger.h"
#include "tests/support/unit.h"

#define MAIN "refs/heads/main"

static ScratchLedger s;
/* B and X are rival children of A, and C follows B. */
static const char *A, *B, *C, *X;

static int64_t record(Push push, Verdict verdict) {
    push.ref = str_or(push.ref, MAIN);
    push.verdict = &verdict;
    int64_t id = ledger_record(s.ledger, &push, &err);
    assert_ok(id);
    return id;
}

/* Each push creates one object, named after its pusher, so that history shows who landed. */
static void accept_push(const char *pusher, const char *old_id, const char *new_id) {
    Plan plan = {0};
    Owner owner = {.name = "flux-system/apps"};
    vec_push(arena, &plan.changes,
             (Change){.cluster = "home", .id = {"", "Namespace", "", pusher}, .to = &owner});
    record((Push){.old_id = old_id, .new_id = new_id, .pusher = pusher, .time = clock_now()},
           (Verdict){.accepted = true, .base = old_id, .plan = &plan});
}

static void start(void) {
    s = scratch_ledger();
    A = scratch_commit(s.repo, NULL, "a");
    B = scratch_commit(s.repo, A, "b");
    C = scratch_commit(s.repo, B, "c");
    X = scratch_commit(s.repo, A, "x");
    scratch_set_ref(s.repo, MAIN, A);
    record((Push){.new_id = A, .origin = ORIGIN_IMPORT, .time = 1000}, (Verdict){.accepted = true});
}

static void post_receive(const char *pusher, const char *old_id, const char *new_id) {
    assert_ok(ledger_mark_landed(s.ledger, MAIN, old_id, new_id, pusher, &err));
}

static void confirm_at(const char *id) {
    scratch_set_ref(s.repo, MAIN, id);
    assert_ok(ledger_confirm(s.ledger, s.repo, &err));
}

static const char *live(void) {
    Landings landings;
    assert_ok(ledger_landings(arena, s.ledger, MAIN, INT64_MAX, &landings, &err));
    assert_int_equal(landings.len, 1);
    return landings.items[0].id;
}

#define assert_history(names)                                                                                \
    assert_string_equal(ledger_column(s.ledger, "SELECT name FROM changes ORDER BY sequence"), names)
#define assert_states(states)                                                                                \
    assert_string_equal(ledger_column(s.ledger, "SELECT state FROM pushes WHERE push > 1"), states)

TEST(an_accepted_push_is_pending_until_the_ref_moves) {
    start();
    accept_push("ada", A, B);
    confirm_at(A);
    assert_history("");
    assert_states("pending");
    confirm_at(B);
    assert_history("ada");
    assert_string_equal(live(), B);
}

TEST(the_loser_of_a_race_never_lands) {
    start();
    accept_push("early", A, X);
    accept_push("winner", A, B);
    accept_push("late", A, X);
    post_receive("winner", A, B);
    accept_push("slow", A, X);
    confirm_at(X);
    assert_history("winner");
    assert_states("superseded landed superseded pending");
    assert_string_equal(live(), B);
}

TEST(the_same_commit_pushed_twice_lands_once_for_the_pusher_that_git_names) {
    start();
    accept_push("ada", A, B);
    accept_push("bob", A, B);
    post_receive("ada", A, B);
    confirm_at(B);
    assert_history("ada");
}

TEST(post_receive_after_a_confirmation_adds_nothing) {
    start();
    accept_push("ada", A, B);
    confirm_at(B);
    accept_push("bob", A, B);
    post_receive("ada", A, B);
    assert_history("ada");
}

TEST(a_push_on_top_of_an_unconfirmed_one_lands_both_in_order) {
    start();
    accept_push("ada", A, B);
    accept_push("bob", B, C);
    post_receive("bob", B, C);
    post_receive("ada", A, B);
    assert_history("ada bob");
    assert_string_equal(live(), C);
}

TEST(the_refs_alone_confirm_a_chain) {
    start();
    accept_push("ada", A, B);
    accept_push("lost", A, X);
    accept_push("bob", B, C);
    confirm_at(C);
    assert_history("ada bob");
    assert_states("landed superseded landed");
}

TEST(a_push_and_its_forced_undoing_both_keep_their_record) {
    start();
    accept_push("ada", A, B);
    accept_push("bob", B, A);
    post_receive("bob", B, A);
    assert_history("ada bob");
    assert_string_equal(live(), A);
}

TEST(a_commit_added_around_the_hook_confirms_the_push_below_it) {
    start();
    accept_push("ada", A, B);
    confirm_at(C);
    assert_string_equal(live(), B);
}

TEST(a_rewind_that_git_refused_is_not_confirmed_by_later_commits) {
    start();
    accept_push("ada", A, B);
    confirm_at(B);
    accept_push("rewinder", B, A);
    confirm_at(C);
    assert_history("ada");
}

TEST(a_push_on_top_of_a_bypass_lands_if_it_was_judged_against_the_live_tip) {
    start();
    record((Push){.old_id = B, .new_id = C}, (Verdict){.accepted = true, .base = A});
    confirm_at(C);
    assert_string_equal(live(), C);
}

TEST(a_rejected_commit_never_becomes_live) {
    start();
    record((Push){.old_id = A, .new_id = B}, (Verdict){.base = A});
    record((Push){.old_id = A, .new_id = B, .origin = ORIGIN_BYPASSED}, (Verdict){.base = A});
    post_receive("ada", A, B);
    confirm_at(B);
    assert_string_equal(live(), A);
}

TEST(a_deletion_lands_whatever_old_value_was_claimed) {
    start();
    accept_push("ada", A, NULL);
    post_receive("ada", X, NULL);
    assert_null(live());
}

TEST(advice_leaves_no_changes_but_has_a_tip) {
    start();
    Plan plan = {0};
    vec_push(arena, &plan.changes, (Change){.cluster = "home", .id = {"", "Namespace", "", "a"}});
    record((Push){.ref = "refs/heads/idea", .new_id = X},
           (Verdict){.accepted = true, .enforcement = REF_ADVISED, .plan = &plan});
    scratch_set_ref(s.repo, "refs/heads/idea", X);
    confirm_at(A);
    assert_string_equal(ledger_column(s.ledger, "SELECT count(*) FROM change"), "0");
    Landings tips;
    assert_ok(ledger_tips(arena, s.ledger, &tips, &err));
    assert_int_equal(tips.len, 2);
    assert_string_equal(tips.items[0].id, X);
    assert_int_equal(tips.items[0].enforcement, REF_ADVISED);
    assert_string_equal(tips.items[1].id, A);
}

TEST(landings_start_with_the_last_one_before_the_time_asked) {
    start();
    record((Push){.old_id = A, .new_id = B, .time = 2000}, (Verdict){.accepted = true});
    record((Push){.old_id = B, .new_id = C, .time = 3000}, (Verdict){.accepted = true});
    record((Push){.new_id = X, .time = 2900, .origin = ORIGIN_IMPORT, .past = true},
           (Verdict){.accepted = true});
    confirm_at(C);
    Landings landings;
    assert_ok(ledger_landings(arena, s.ledger, MAIN, 2500, &landings, &err));
    assert_int_equal(landings.len, 2);
    assert_string_equal(landings.items[0].id, B);
    assert_int_equal(landings.items[1].landed_at, 3000);
}

static Allowances grants_for(const char *pusher, Millis now) {
    Allowances grants;
    assert_ok(ledger_grants(arena, s.ledger, pusher, now, &grants, &err));
    return grants;
}

TEST(a_grant_is_spent_only_by_an_enforced_push_that_lands) {
    start();
    assert_ok(ledger_grant(s.ledger, &(Grant){"orphan", "root", .pusher = "ada", .expires = 5000}, &err));
    assert_int_equal(grants_for("bob", 0).len, 0);
    assert_int_equal(grants_for("ada", 5000).len, 0);
    Allowances used = grants_for("ada", 4999);
    used.items[0].uses = 1;
    record((Push){.ref = "refs/heads/idea", .new_id = B, .origin = ORIGIN_BYPASSED},
           (Verdict){.accepted = true, .enforcement = REF_ADVISED, .allowances = used});
    record((Push){.old_id = A, .new_id = B}, (Verdict){.accepted = true, .allowances = used});
    assert_int_equal(grants_for("ada", 0).len, 1);
    confirm_at(B);
    assert_int_equal(grants_for("ada", 0).len, 0);
}

/* Pushers read the ref, are judged, race for it, and may die at any step. */
TEST(history_is_exactly_the_pushes_that_moved_the_ref) {
    enum { PUSHERS = 4, STEPS = 400 };
    struct {
        const char *name, *old_id, *new_id;
        int stage;
    } pushers[PUSHERS] = {0};
    start();
    const char *tip = A;
    Strings moved = {0};
    uint64_t seed = 7;
    for (int step = 0; step < STEPS; step++) {
        __typeof__(&pushers[0]) p = &pushers[random_below(&seed, PUSHERS)];
        int stage = random_below(&seed, 6) == 0 ? 0 : p->stage;
        p->stage = (stage + 1) % 4;
        if (stage == 0) {
            p->name = str_format(arena, "p%d", step);
            p->old_id = tip;
            p->new_id = scratch_commit(s.repo, random_below(&seed, 5) ? tip : A, p->name);
            if (random_below(&seed, 2))
                confirm_at(tip);
        } else if (stage == 1) {
            accept_push(p->name, p->old_id, p->new_id);
        } else if (stage == 2 && str_eq(tip, p->old_id)) {
            tip = p->new_id;
            vec_push(arena, &moved, p->name);
        } else if (stage == 2) {
            p->stage = 0;
        } else {
            post_receive(p->name, p->old_id, p->new_id);
        }
    }
    confirm_at(tip);
    assert_true(moved.len > 20);
    assert_history(str_join(arena, &moved, " "));
    assert_string_equal(live(), tip);
}

RUN_TESTS(UNIT_TEST(an_accepted_push_is_pending_until_the_ref_moves),
          UNIT_TEST(the_loser_of_a_race_never_lands),
          UNIT_TEST(the_same_commit_pushed_twice_lands_once_for_the_pusher_that_git_names),
          UNIT_TEST(post_receive_after_a_confirmation_adds_nothing),
          UNIT_TEST(a_push_on_top_of_an_unconfirmed_one_lands_both_in_order),
          UNIT_TEST(the_refs_alone_confirm_a_chain),
          UNIT_TEST(a_push_and_its_forced_undoing_both_keep_their_record),
          UNIT_TEST(a_commit_added_around_the_hook_confirms_the_push_below_it),
          UNIT_TEST(a_rewind_that_git_refused_is_not_confirmed_by_later_commits),
          UNIT_TEST(a_push_on_top_of_a_bypass_lands_if_it_was_judged_against_the_live_tip),
          UNIT_TEST(a_rejected_commit_never_becomes_live),
          UNIT_TEST(a_deletion_lands_whatever_old_value_was_claimed),
          UNIT_TEST(advice_leaves_no_changes_but_has_a_tip),
          UNIT_TEST(landings_start_with_the_last_one_before_the_time_asked),
          UNIT_TEST(a_grant_is_spent_only_by_an_enforced_push_that_lands),
          UNIT_TEST(history_is_exactly_the_pushes_that_moved_the_ref))
