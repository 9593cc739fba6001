#include "remote/known_hosts.h"
#include "tests/support/unit.h"

/* The keys "one" and "two". */
#define ONE " ssh-ed25519 b25l\n"
#define TWO " ssh-rsa dHdv comment\r\n"
#define HASHED_2222 "|1|MDEyMzQ1Njc4OWFiY2RlZmdoaWo=|KO6JiOYKn/hG4g+DfXBq5LxzxNQ="

static HostTrust trust_in_one(const char *text, int port) {
    KnownHost known = known_host_find(arena, text, "git.example.org", port);
    return known_host_judge(&known, bytes_of("one"));
}

TEST(any_of_a_hosts_keys_will_do_and_bad_lines_are_skipped) {
    assert_int_equal(
        trust_in_one("# note\n\nnonsense\na b !!\n@\ngit.example.org" TWO "\tx,GIT.example.org" ONE, 0),
        HOST_TRUSTED);
    assert_int_equal(trust_in_one("git.example.org" TWO, 22), HOST_CHANGED);
    assert_int_equal(trust_in_one("example.org" ONE "#git.example.org" ONE, 0), HOST_UNKNOWN);
}

TEST(a_line_with_the_port_outranks_one_without) {
    assert_int_equal(trust_in_one("[git.example.org]:2222" ONE, 2222), HOST_TRUSTED);
    assert_int_equal(trust_in_one("[git.example.org]:2222" ONE, 0), HOST_UNKNOWN);
    assert_int_equal(trust_in_one("[git.example.org]:2222" ONE, 222), HOST_UNKNOWN);
    assert_int_equal(trust_in_one("git.example.org" ONE, 2222), HOST_TRUSTED);
    assert_int_equal(trust_in_one("git.example.org" ONE "[git.example.org]:2222" TWO, 2222), HOST_CHANGED);
}

TEST(hashed_names_and_patterns_match) {
    assert_int_equal(trust_in_one(HASHED_2222 ONE, 2222), HOST_TRUSTED);
    assert_int_equal(trust_in_one(HASHED_2222 ONE, 2223), HOST_UNKNOWN);
    assert_int_equal(trust_in_one("*.example.or?" ONE, 0), HOST_TRUSTED);
    assert_int_equal(trust_in_one("*.example.org,!git.*" ONE, 0), HOST_UNKNOWN);
    assert_int_equal(trust_in_one("[g]it.example.org" ONE, 0), HOST_UNKNOWN);
}

TEST(markers_never_make_a_key_trusted) {
    assert_int_equal(trust_in_one("git.example.org" ONE "@revoked *" ONE, 0), HOST_REVOKED);
    assert_int_equal(trust_in_one("[git.example.org]:2222" ONE "@revoked *" ONE, 2222), HOST_REVOKED);
    assert_int_equal(trust_in_one("@cert-authority *" ONE "@other *" ONE, 0), HOST_UNKNOWN);
    assert_true(known_host_find(arena, "@cert-authority *" ONE, "a", 0).has_authority);
}

RUN_TESTS(UNIT_TEST(any_of_a_hosts_keys_will_do_and_bad_lines_are_skipped),
          UNIT_TEST(a_line_with_the_port_outranks_one_without), UNIT_TEST(hashed_names_and_patterns_match),
          UNIT_TEST(markers_never_make_a_key_trusted))
