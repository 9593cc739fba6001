#include "base/url.h"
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

TEST(a_codecommit_url_has_the_domain_of_its_region) {
    assert_string_equal(url_identity(arena, "codecommit::eusc-de-east-1://fleet"),
                        "git-codecommit.eusc-de-east-1.amazonaws.eu/v1/repos/fleet");
    assert_string_equal(url_identity(arena, "codecommit::cn-north-1://fleet"),
                        "git-codecommit.cn-north-1.amazonaws.com.cn/v1/repos/fleet");
}

static const char *pieces(const char *text, UrlSyntax syntax) {
    Url url = url_split(arena, text, syntax);
    return str_format(arena, "%s|%s|%s|%s|%s", str_or(url.scheme, ""), str_or(url.user, ""), url.host,
                      url.port, url.path);
}

TEST(each_form_is_split) {
    assert_string_equal(pieces("SSH://a@b@[::1]:22/x?y", URL_STRICT), "ssh|a@b|[::1]|:22|/x?y");
    assert_string_equal(pieces("git@[::1]:x/y", URL_STRICT), "|git|[::1]||x/y");
    assert_string_equal(pieces("dir/a:b", URL_STRICT), "||dir||/a:b");
    assert_string_equal(pieces("https://host?to=a@b", URL_STRICT), "https||host||?to=a@b");
}

TEST(no_credential_is_shown) {
    const char *url = "https://me:p#s?s@host:8443/a?token=t&ref=v1&x";
    assert_string_equal(url_without_credentials(arena, url), "https://host:8443/a?ref=v1");
    assert_string_equal(url_identity(arena, "https://me:p#s?s@host:8443/a"), "host/a");
}

RUN_TESTS(UNIT_TEST(spellings_of_one_repository_are_equal),
          UNIT_TEST(a_codecommit_url_has_the_domain_of_its_region), UNIT_TEST(each_form_is_split),
          UNIT_TEST(no_credential_is_shown))
