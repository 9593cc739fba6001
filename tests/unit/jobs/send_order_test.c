#include "jobs/send_order.h"

#include "tests/support/unit.h"

/* Each word is a ref, oldest push first, after "*" if it deploys and "-" if it is deleted. In the result "|"
 * parts the pushes, and ">" joins a ref to the one that it needs. */
static const char *order_of(const char *refs) {
    Strings words = str_split(arena, refs, ' ');
    MirrorSteps steps = {0};
    vec_each (word, &words)
        vec_push(arena, &steps,
                 (MirrorStep){.ref = str_format(arena, "refs/%s", word + strspn(word, "*-")),
                              .id = strchr(word, '-') ? NULL : "id",
                              .deploys = *word == '*',
                              .push = (int64_t)word_index});
    RefSends sends = sends_in_order(arena, &steps, "refs/heads/main");
    Buf out = buf_new(arena);
    vec_each (send, &sends) {
        bool joins = send_index > 0 && send.group == sends.items[send_index - 1].group;
        buf_printf(&out, "%s%s", send.needs_previous ? ">" : joins ? " " : "|", send.ref + strlen("refs/"));
    }
    return out.data;
}

TEST(what_clusters_follow_goes_first_and_apart) {
    assert_string_equal(order_of("heads/a *heads/prod *heads/test tags/b *heads/main -heads/c"),
                        "|heads/main|heads/prod|heads/test|heads/c heads/a tags/b");
    assert_string_equal(order_of("heads/a heads/main"), "|heads/main|heads/a");
    assert_string_equal(order_of("tags/x *tags/v1 *-tags/v0 *tags/v2"), "|tags/v2>tags/v0>tags/v1|tags/x");
}

TEST(a_deletion_that_frees_a_deploy_refs_name_goes_before_it) {
    assert_string_equal(order_of("-heads/prod -heads/pro *heads/prod/eu"),
                        "|heads/prod|heads/prod/eu|heads/pro");
}

RUN_TESTS(UNIT_TEST(what_clusters_follow_goes_first_and_apart),
          UNIT_TEST(a_deletion_that_frees_a_deploy_refs_name_goes_before_it))
