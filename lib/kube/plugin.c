#include "kube/plugin.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/map.h"
#include "kube/document.h"

enum { TIME_LIMIT_SECONDS = 60, OUTPUT_LIMIT = 1 << 20 };

/* The ExecCredential that tells the plugin what is asked of it. */
static const char *request_variable(Arena *arena, const Kubeconfig *config) {
    json_t *spec = json_pack("{sb}", "interactive", false);
    if (node_true(config->exec, "provideClusterInfo"))
        json_object_set_new(spec, "cluster",
                            json_pack("{soso}", "server", json_text(config->server),
                                      "certificate-authority-data",
                                      json_text(base64_encode(arena, config->ca_pem))));
    Buf text = buf_new(arena);
    buf_add_str(&text, "KUBERNETES_EXEC_INFO=");
    json_print(&text, json_pack("{sossso}", "apiVersion", json_text(node_str(config->exec, "apiVersion")),
                                "kind", "ExecCredential", "spec", spec));
    return text.data;
}

static void set_variable(Arena *arena, Map *variables, const char *assignment) {
    map_put(arena, variables, str_copy_n(arena, assignment, strcspn(assignment, "=")), assignment);
}

static char **environment_for(Arena *arena, const Kubeconfig *config) {
    Map variables = {0};
    for (char **inherited = environ; *inherited; inherited++)
        set_variable(arena, &variables, *inherited);
    vec_each (entry, node_items(node_get(config->exec, "env")))
        set_variable(arena, &variables,
                     str_format(arena, "%s=%s", node_str(entry, "name"), node_str(entry, "value")));
    set_variable(arena, &variables, request_variable(arena, config));

    char **list = NEW_ARRAY(arena, char *, variables.len + 1);
    for (size_t i = 0; i < variables.len; i++)
        list[i] = variables.items[i].value;
    return list;
}

static char **arguments_for(Arena *arena, const Kubeconfig *config) {
    const char *command = node_str(config->exec, "command");
    const Nodes *args = node_items(node_get(config->exec, "args"));
    char **list = NEW_ARRAY(arena, char *, args->len + 2);
    list[0] = str_copy(arena, strchr(command, '/') ? kubeconfig_resolve(arena, config, command) : command);
    for (size_t i = 0; i < args->len; i++)
        list[i + 1] = str_copy(arena, node_str(args->items[i], ""));
    return list;
}

/* Returns 0 or an errno. The plugin's complaints go to our stderr, as under kubectl. */
static int start(Arena *arena, const Kubeconfig *config, int output, pid_t *pid) {
    char **arguments = arguments_for(arena, config), **environment = environment_for(arena, config);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    int failure = posix_spawnp(pid, arguments[0], &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* False if the output does not end within the limits. */
static bool read_to_end(int fd, Buf *output) {
    Millis deadline = clock_monotonic() + SECONDS(TIME_LIMIT_SECONDS);
    for (Millis now; (now = clock_monotonic()) < deadline && output->len < OUTPUT_LIMIT;) {
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, (int)(deadline - now)) <= 0)
            continue;
        char block[4096];
        ssize_t count = read(fd, block, sizeof block);
        if (count == 0)
            return true;
        if (count > 0)
            buf_add(output, block, (size_t)count);
    }
    return false;
}

static bool collect(pid_t pid, int fd, Buf *output, Error *err) {
    bool ended = read_to_end(fd, output);
    if (!ended)
        kill(pid, SIGKILL);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!ended)
        return fail(err, "it did not finish within %d seconds and a megabyte of output", TIME_LIMIT_SECONDS);
    if (WIFSIGNALED(status))
        return fail(err, "it was killed by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status) == 0 || fail(err, "it exited with status %d", WEXITSTATUS(status));
}

static bool run(Arena *arena, const Kubeconfig *config, Buf *output, Error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(err, "%s", strerror(errno));
    pid_t pid;
    int failure = start(arena, config, ends[1], &pid);
    close(ends[1]);
    bool ran = failure ? fail(err, "%s", strerror(failure)) : collect(pid, ends[0], output, err);
    close(ends[0]);
    return ran;
}

static bool read_answer(Arena *arena, Bytes output, KubeCredentials *credentials, Error *err) {
    const Node *status = node_get(kube_document(arena, output), "status");
    const char *token = node_str(status, "token");
    const char *cert = node_str(status, "clientCertificateData"), *key = node_str(status, "clientKeyData");
    if (!*token && !(*cert && *key))
        return fail(err, "it printed no ExecCredential with a token or a certificate");
    if (*token)
        credentials->token = token;
    if (*cert && *key) {
        credentials->cert_pem = bytes_of(cert);
        credentials->key_pem = bytes_of(key);
    }
    return true;
}

bool plugin_credentials(Arena *arena, const Kubeconfig *config, KubeCredentials *credentials, Error *err) {
    Buf output = buf_new(arena);
    if (run(arena, config, &output, err) && read_answer(arena, buf_bytes(&output), credentials, err))
        return true;
    error_prefix(err, "the credential plugin %s of %s failed", node_str(config->exec, "command"),
                 config->path);
    return false;
}
