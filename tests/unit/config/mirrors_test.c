#include "tests/support/remote.h"

static const char *parts_of(const char *url) {
    Address address;
    const char *fault = address_parse(arena, url, &address);
    static const char *const schemes[] = {"file", "ssh", "http", "https", "codecommit"};
    return fault ? fault
                 : str_format(arena, "%s %s %s %d %s", schemes[address.scheme], str_or(address.user, "-"),
                              str_or(address.host, str_or(address.region, "-")), address.port, address.path);
}

TEST(urls_are_read_as_git_reads_them) {
    static const char *const cases[][2] = {
        {"/srv/a:b.git", "file - - 0 /srv/a:b.git"},
        {"../x@y/a:b", "file - - 0 ../x@y/a:b"},
        {"file:///srv/a%20b.git", "file - - 0 /srv/a b.git"},
        {"git@GitHub.com:acme/fleet.git", "ssh git github.com 0 acme/fleet.git"},
        {"git@[::1]:fleet", "ssh git ::1 0 fleet"},
        {"ssh://git@[::1]:2222/~ada/fleet", "ssh git ::1 2222 ~ada/fleet"},
        {"https://example.org:8443/a%20b", "https - example.org 8443 /a%20b"},
        {"codecommit::eu-west-1://ci@fleet", "codecommit ci eu-west-1 0 fleet"},
        {"codecommit://fleet", "codecommit - - 0 fleet"},
        {"ssh://-oProxyCommand=x/fleet", "has no valid host"},
        {"ssh://-x@example.org/fleet", "has no valid user name"},
        {"example.org:-x", "has no valid path"},
        {"ssh://example.org", "has no valid path"},
        {"ssh://example.org:acme/fleet", "has no valid port"},
        {"https://example.org:65536/", "has no valid port"},
        {"https://example.org/a\nb", "holds a control character"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(parts_of(cases[i][0]), cases[i][1]);
}

#define WEB "url: 'https://example.org/fleet', "

TEST(a_secret_in_the_config_is_refused_without_being_repeated) {
    static const char *const cases[][2] = {
        {"url: 'https://ada:s3cret@example.org/fleet'", "use credentials.token_file"},
        {"url: 'https://s3cret@example.org/fleet'", "use credentials.token_file"},
        {"url: 'https://ada:s3cret/x@example.org/fleet'", "no valid port"},
        {"url: 'ssh://ada:s3cret@example.org/fleet'", "password"},
        {"url: 'ada:s3cret@example.org:fleet'", "password"},
        {"url: 'https://example.org/fleet?token=s3cret'", "cannot have a query"},
        {WEB "credentials: {token: s3cret}", "credentials.token_file"},
        {WEB "credentials: {username: ada, password: s3cret}", "credentials.password_file"},
        {WEB "credentials: {token_file: ghp_s3cret}", "is the path of a file"},
        {WEB "credentials: {aws: {secret_access_key: s3cret}}", "credentials_file"},
        {WEB "proxy: 'http://ada:s3cret@proxy'", "https_proxy"},
        {WEB "notify: [{url: 'https://example.org', secret: s3cret}]", "secret_file"},
        {WEB "notify: [{url: 'https://ada:s3cret@example.org'}]", "password"},
        {"url: 'a:b', credentials: {ssh_key: '-----BEGIN s3cret'}", "is the path of a file"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(mirror_from("{name: m, %s}", cases[i][0]));
        assert_contains(error_format(&err), "test.yaml:1");
        assert_contains(err.message, cases[i][1]);
        assert_null(strstr(err.message, "s3cret"));
    }
}

TEST(keys_that_cannot_work_together_are_refused) {
    static const char *const cases[][2] = {
        {"url: 'git://example.org/fleet'", "must start with ssh://"},
        {WEB "credentials: {ssh_key: /k}", "only to ssh://"},
        {"url: /srv/m.git, ca_file: /ca", "only to https://"},
        {WEB "credentials: {password_file: /p}", "needs 'username'"},
        {WEB "credentials: {token_file: /t, aws: {}}", "only one of"},
        {WEB "credentials: {github_app: {app_id: 1, private_key: /k}}", "'installation_id' is missing"},
        {WEB "credentials: {tokenfile: /t}", "did you mean 'token_file'"},
        {WEB "refs: [main]", "must start with refs/heads/"},
        {WEB "timeout: 0", "above 0"},
        {"url: 'a:b', ssh_client: builtin", "needs credentials.ssh_key"},
        {"url: 'codecommit::eu-west-1://f', credentials: {aws: {region: us-east-1}}", "the url says"},
        {WEB "notify: [{url: 'http://a', type: github}]", "needs 'secret_file'"},
        {WEB "notify: [{url: 'http://a', receiver: fleet, secret_file: /t}]", "NAMESPACE/NAME"},
        {WEB "notify: [{url: 'http://a/hook/1', receiver: a/b, secret_file: /t}]", "leave it out"},
        {WEB "notify: [{url: 'http://a', name: x}, {url: 'http://b', name: x}]", "two receivers"},
        {WEB "notify: [{url: /hook/1}]", "must start with https://"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(mirror_from("{name: m, %s}", cases[i][0]));
        assert_contains(err.message, cases[i][1]);
    }
}

TEST(receivers_are_named_by_host_and_never_by_their_secret_path) {
    const MirrorConfig *mirror = mirror_from(
        "{name: m, " WEB "notify: [{url: 'http://a/hook/1'}, {url: 'http://a/hook/2', secret_file: /t}]}");
    assert_ok(mirror);
    assert_string_equal(mirror->receivers.items[0].name, "a");
    assert_string_equal(mirror->receivers.items[1].name, "a#2");
    assert_int_equal(mirror->receivers.items[0].type, RECEIVER_GENERIC);
    assert_int_equal(mirror->receivers.items[1].type, RECEIVER_GENERIC_HMAC);
}

static const char *api_of(const char *host) {
    return mirror_from(
               "{name: m, url: 'https://%s/a/b', credentials: {github_app: {app_id: 1, installation_id: 2, "
               "private_key: /k}}}",
               host)
        ->credentials.github_app->api_url;
}

TEST(the_address_of_githubs_api_follows_the_url) {
    assert_string_equal(api_of("github.com"), "https://api.github.com");
    assert_string_equal(api_of("acme.ghe.com"), "https://api.acme.ghe.com");
    assert_string_equal(api_of("git.example.org:8443"), "https://git.example.org:8443/api/v3");
}

TEST(codecommit_is_known_by_the_url_that_flux_uses_and_takes_steps) {
    const MirrorConfig *mirror = mirror_from("{name: m, url: 'codecommit::cn-north-1://fleet'}");
    assert_string_equal(mirror->known_as.items[0],
                        "https://git-codecommit.cn-north-1.amazonaws.com.cn/v1/repos/fleet");
    assert_int_equal(mirror->push_step, 1000);
    mirror =
        mirror_from("{name: m, url: 'ssh://KEYID@git-codecommit.eu-west-1.amazonaws.com/v1/repos/fleet'}");
    assert_int_equal(mirror->push_step, 1000);
    assert_int_equal(mirror_from("{name: m, url: /srv/m.git}")->push_step, 0);
}

RUN_TESTS(UNIT_TEST(urls_are_read_as_git_reads_them),
          UNIT_TEST(a_secret_in_the_config_is_refused_without_being_repeated),
          UNIT_TEST(keys_that_cannot_work_together_are_refused),
          UNIT_TEST(receivers_are_named_by_host_and_never_by_their_secret_path),
          UNIT_TEST(the_address_of_githubs_api_follows_the_url),
          UNIT_TEST(codecommit_is_known_by_the_url_that_flux_uses_and_takes_steps))
