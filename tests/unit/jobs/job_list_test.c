#include "jobs/job_list.h"
#include "tests/support/unit.h"

static Bytes encoded_example(void) {
    JobList list = {.stamp = "stamp", .rejected_tips = 2, .poll = SECONDS(7)};
    vec_push(arena, &list.tasks, (Task){.job = {JOB_MIRROR, "hub", ""}, .due = AT_ONCE});
    vec_push(arena, &list.tasks, (Task){.job = {JOB_NOTIFY, "hub", "flux"}, .failures = 3});
    Buf out = buf_new(arena);
    job_list_encode(&out, &list);
    return buf_bytes(&out);
}

TEST(an_agenda_survives_the_way_between_processes) {
    JobList list;
    assert_true(job_list_decode(arena, encoded_example(), &list));
    assert_string_equal(list.stamp, "stamp");
    assert_int_equal(list.poll, SECONDS(7));
    assert_int_equal(list.tasks.len, 2);
    assert_int_equal(list.tasks.items[0].due, AT_ONCE);
    assert_string_equal(list.tasks.items[1].job.receiver, "flux");
    assert_int_equal(list.tasks.items[1].failures, 3);
}

TEST(an_agenda_that_was_cut_short_is_refused) {
    Bytes whole = encoded_example();
    JobList list;
    for (size_t len = 0; len < whole.len; len++)
        assert_false(job_list_decode(arena, (Bytes){arena_copy(arena, whole.data, len), len}, &list));
}

RUN_TESTS(UNIT_TEST(an_agenda_survives_the_way_between_processes),
          UNIT_TEST(an_agenda_that_was_cut_short_is_refused))
