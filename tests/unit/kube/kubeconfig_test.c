#include "kube/kubeconfig.h"

#include <unistd.h>

#include "tests/support/unit.h"

#include "base/file.h"

static Kubeconfig config;

static bool load(const char *text) {
    char *path = str_format(arena, "%s/kubeconfig-XXXXXX", str_or(getenv("TMPDIR"), "/tmp"));
    int fd = mkstemp(path);
    assert_true(fd >= 0 && file_write_all(fd, bytes_of(text)));
    close(fd);
    bool loaded = kubeconfig_load(arena, path, &config, &err);
    unlink(path);
    return loaded;
}

static const char *with(const char *cluster, const char *user) {
    return str_format(arena,
                      "current-context: c\n"
                      "contexts: [{name: c, context: {cluster: k, user: u}}]\n"
                      "clusters: [{name: k, cluster: {%s}}]\n"
                      "users: [{name: u, user: {%s}}]\n",
                      cluster, user);
}

static void refused(const char *text, int line, const char *message) {
    assert_false(load(text));
    assert_contains(err.message, message);
    assert_int_equal(err.at.line, line);
    assert_null(strstr(error_format(&err), "madeUp"));
}

TEST(a_server_gains_a_scheme_and_loses_a_final_slash) {
    assert_ok(load(with("server: 'example.org:6443/k8s/', insecure-skip-tls-verify: false", "exec: null")));
    assert_string_equal(config.server, "https://example.org:6443/k8s");
    assert_null(config.exec);
    assert_null(config.credentials.token);
}

TEST(a_socks_proxy_resolves_the_servers_name) {
    assert_ok(load(with("server: x, proxy-url: 'socks5://localhost:1080'", "")));
    assert_string_equal(kubeconfig_proxy(arena, &config), "socks5h://localhost:1080");
    assert_ok(load(with("server: x, proxy-url: 'http://localhost:1080'", "")));
    assert_string_equal(kubeconfig_proxy(arena, &config), "http://localhost:1080");
}

TEST(every_key_of_impersonation_becomes_a_header) {
    assert_ok(load(
        with("server: x", "as: a, as-groups: [g], as-uid: '7', as-user-extra: {example.org/team: [x, z]}")));
    assert_string_equal(str_join(arena, &config.impersonation, "|"),
                        "Impersonate-User: a|Impersonate-Group: g|Impersonate-Uid: 7|"
                        "Impersonate-Extra-example.org%2Fteam: x|Impersonate-Extra-example.org%2Fteam: z");
}

TEST(relative_paths_start_at_the_kubeconfig) {
    config.path = "/etc/custody/home.kubeconfig";
    assert_string_equal(kubeconfig_resolve(arena, &config, "ca.pem"), "/etc/custody/ca.pem");
    assert_string_equal(kubeconfig_resolve(arena, &config, "/ca.pem"), "/ca.pem");
    config.path = "home.kubeconfig";
    assert_string_equal(kubeconfig_resolve(arena, &config, "bin/plugin"), "./bin/plugin");
}

TEST(faults_are_named_with_their_line_and_no_credential) {
    refused("", 0, "no current-context");
    refused("a: b\ncurrent-context: nowhere\n", 2, "no context named \"nowhere\"");
    refused("token: *madeUpToken\n", 1, "not valid YAML");
    refused(with("", ""), 3, "no server");
    refused(with("server: x, insecure-skip-tls-verify: true", ""), 3, "use certificate-authority");
    refused(with("server: x", "client-key-data: madeUp!"), 4, "client-key-data is not base64");
    refused(with("server: x", "client-key-data: madeUpKey123"), 4, "must be given together");
    refused(with("server: x", "password: madeUpPassword"), 4, "use a token");
    refused(with("server: x", "auth-provider: {name: oidc}"), 4, "use an exec plugin");
    refused(with("server: x", "exec: {args: [madeUp]}"), 4, "exec has no command");
}

RUN_TESTS(UNIT_TEST(a_server_gains_a_scheme_and_loses_a_final_slash),
          UNIT_TEST(a_socks_proxy_resolves_the_servers_name),
          UNIT_TEST(every_key_of_impersonation_becomes_a_header),
          UNIT_TEST(relative_paths_start_at_the_kubeconfig),
          UNIT_TEST(faults_are_named_with_their_line_and_no_credential))
