#include "config/repositories.h"
#include "config/web.h"
#include "tests/support/unit.h"

TEST(a_name_has_as_many_parents_as_make_it_unique) {
    static const char *dirs[] = {"/srv/git/fleet.git", "/srv/git/a/shop.git", "/srv/git/b/shop.git",
                                 "/home/b/shop/.git", "/srv/git/workshop"};
    static const char *const names[] = {"fleet", "a/shop", "git/b/shop", "home/b/shop", "workshop"};
    for (size_t i = 0; i < COUNT_OF(dirs); i++) {
        assert_string_equal(repository_name(arena, dirs[i], &(Strings){dirs, COUNT_OF(dirs), 0}), names[i]);
        for (size_t k = 0; k < COUNT_OF(dirs); k++)
            assert_int_equal(repository_is_called(dirs[k], names[i]), k == i);
    }
}

TEST(links_need_a_public_address) {
    WebConfig web = {0};
    Config config = {.web = &web};
    assert_null(web_push_url(arena, &config, "/srv/fleet.git", 7));
    web.url = "https://example.org/custody";
    assert_string_equal(web_push_url(arena, &config, "/srv/my fleet.git", 7),
                        "https://example.org/custody/r/my%20fleet/pushes/7");
    assert_string_equal(web_commit_url(arena, &config, "/srv/fleet.git", "abc123"),
                        "https://example.org/custody/r/fleet/commits/abc123");
}

TEST(networks_hold_their_own_addresses) {
    static const struct {
        const char *network, *host;
        bool holds;
    } cases[] = {
        {"10.0.0.0/9", "10.127.0.1", true},    {"10.0.0.0/9", "10.128.0.1", false},
        {"10.0.0.1", "::ffff:10.0.0.1", true}, {"10.0.0.1", "10.0.0.2", false},
        {"0.0.0.0/0", "::1", false},           {"fd00::/8", "fdff::1", true},
    };
    Network network, host;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(network_parse(arena, cases[i].network, &network) &&
                    network_parse(arena, cases[i].host, &host));
        assert_int_equal(network_contains(&network, &host), cases[i].holds);
    }
    for (const char *const *wrong =
             WORDS("", "localhost", "10.0.0.0/33", "10.0.0.0/-1", "10.0.0/8", "::/129");
         *wrong; wrong++)
        assert_false(network_parse(arena, *wrong, &network));
}

RUN_TESTS(UNIT_TEST(a_name_has_as_many_parents_as_make_it_unique), UNIT_TEST(links_need_a_public_address),
          UNIT_TEST(networks_hold_their_own_addresses))
