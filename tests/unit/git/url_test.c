#include "git/url.h"
#include "tests/support/unit.h"

TEST(spellings_of_one_repository_are_equal) {
    for (const char *const *url = WORDS("ssh://git@GitHub.com:22/Acme/fleet.git", "git@github.com:acme/fleet",
                                        "https://x@github.com/acme/fleet.git/");
         *url; url++)
        assert_string_equal(url_identity(arena, *url), "github.com/acme/fleet");
    assert_string_equal(url_identity(arena, "file:///srv/fleet.git"), url_identity(arena, "/srv/fleet/.git"));
    assert_string_equal(
        url_identity(arena, "codecommit::eu-west-1://ci@fleet"),
        url_identity(arena, "ssh://KEY@git-codecommit.eu-west-1.amazonaws.com/v1/repos/fleet"));
    assert_string_equal(url_identity(arena, "ssh://[::1]/a"), url_identity(arena, "ssh://[::1]:2222/a"));
}

RUN_TESTS(UNIT_TEST(spellings_of_one_repository_are_equal))
