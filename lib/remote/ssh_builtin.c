/* The SSH client that needs no other program. */
#include <libssh2.h>
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "net/tcp.h"
#include "remote/ssh.h"

typedef struct {
    Channel channel;
    Arena *arena;
    SshPlan plan;
    int socket;
    LIBSSH2_SESSION *session;
    LIBSSH2_CHANNEL *command;
    bool no_common_algorithm;
} SshChannel;

/* Explains libssh2's last error, and cuts the connection so that closing does not wait on it. */
static bool fail_with_last_error(SshChannel *self, Failure *failure) {
    char *message;
    int code = libssh2_session_last_error(self->session, &message, NULL, 0);
    shutdown(self->socket, SHUT_RDWR);
    if (code == LIBSSH2_ERROR_TIMEOUT)
        return fail_for_silence(self->arena, failure, self->plan.who, self->plan.mirror->timeout);
    self->no_common_algorithm =
        code == LIBSSH2_ERROR_KEX_FAILURE || code == LIBSSH2_ERROR_KEY_EXCHANGE_FAILURE;
    failure_set(self->arena, failure, code == LIBSSH2_ERROR_KEX_FAILURE,
                self->no_common_algorithm
                    ? "libssh2 may lack the host's algorithms: set ssh_client to auto or system"
                    : NULL,
                "%s: %s", self->plan.who, message);
    return false;
}

/* Best first. libssh2 1.10 must not be given one that it lacks: it drops that with an overlapping memcpy. */
static Strings host_key_algorithms(SshChannel *self) {
    Strings wanted = str_split(self->arena,
                               "ssh-ed25519 ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 ecdsa-sha2-nistp521 "
                               "rsa-sha2-512 rsa-sha2-256 ssh-rsa",
                               ' ');
    const char **names = NULL;
    int count = libssh2_session_supported_algs(self->session, LIBSSH2_METHOD_HOSTKEY, &names);
    Strings supported = {.items = names, .len = count > 0 ? count : 0}, usable = {0};
    vec_each (algorithm, &wanted)
        if (strings_contain(&supported, algorithm))
            vec_push(self->arena, &usable, algorithm);
    libssh2_free(self->session, (void *)names);
    return usable;
}

/* Of the host's several keys, ask first for one that we know. */
static void prefer_known_keys(SshChannel *self) {
    Arena *arena = self->arena;
    Strings usable = host_key_algorithms(self);
    Strings order = {0};
    vec_each (algorithm, &usable)
        vec_each (key, &self->plan.known.trusted)
            if (str_eq(key.type, str_starts(algorithm, "rsa-") ? "ssh-rsa" : algorithm))
                strings_add(arena, &order, algorithm);
    vec_each (algorithm, &usable)
        strings_add(arena, &order, algorithm);
    libssh2_session_method_pref(self->session, LIBSSH2_METHOD_HOSTKEY, str_join(arena, &order, ","));
}

static bool shake_hands(SshChannel *self, Failure *failure) {
    const MirrorConfig *mirror = self->plan.mirror;
    Error err = error_in(self->arena);
    int port = mirror->address.port ? mirror->address.port : 22;
    if ((self->socket = tcp_connect(mirror->address.host, port, mirror->timeout, &err)) < 0)
        return fail_for_now(self->arena, failure, NULL, "%s", err.message);
    if (!(self->session = libssh2_session_init()))
        return fail_for_now(self->arena, failure, NULL, "cannot start libssh2");
    libssh2_session_set_timeout(self->session, (long)mirror->timeout);
    prefer_known_keys(self);
    return libssh2_session_handshake(self->session, self->socket) == 0 || fail_with_last_error(self, failure);
}

static bool verify_host(SshChannel *self, Failure *failure) {
    static const char *const faults[] = {
        [HOST_UNKNOWN] = "is not in known_hosts",
        [HOST_CHANGED] = "differs from the one in known_hosts",
        [HOST_REVOKED] = "is marked @revoked in known_hosts",
    };
    Bytes key = {0};
    if (!(key.data = libssh2_session_hostkey(self->session, &key.len, NULL)))
        return fail_with_last_error(self, failure);
    HostTrust trust = known_host_judge(&self->plan.known, key);
    return trust == HOST_TRUSTED ||
           fail_for_good(self->arena, failure, ssh_host_key_advice(self->arena, &self->plan),
                         "host key verification failed: the key of %s (%s) %s", self->plan.who,
                         host_key_fingerprint(self->arena, key), faults[trust]);
}

static bool log_in(SshChannel *self, Failure *failure) {
    const MirrorConfig *mirror = self->plan.mirror;
    const struct passwd *account = mirror->address.user ? NULL : getpwuid(geteuid());
    const char *user = account ? account->pw_name : str_or(mirror->address.user, "git");
    const char *key_file = mirror->credentials.ssh_key;
    int code = libssh2_userauth_publickey_fromfile_ex(self->session, user, strlen(user), NULL, key_file, "");
    if (code == LIBSSH2_ERROR_FILE ||
        (code == LIBSSH2_ERROR_AUTHENTICATION_FAILED && !self->plan.key_suits_libssh2)) {
        self->no_common_algorithm = true;
        return fail_for_good(self->arena, failure, "set ssh_client to auto or system",
                             "ssh_key: libssh2 %s cannot use the key in %s", libssh2_version(0), key_file);
    }
    if (code == LIBSSH2_ERROR_AUTHENTICATION_FAILED) {
        failure_of_last_words(self->arena, failure, self->plan.who,
                              str_format(self->arena, "permission denied (publickey) for user %s", user));
        return false;
    }
    return code == 0 || fail_with_last_error(self, failure);
}

static bool run(SshChannel *self, const char *command, Failure *failure) {
    self->command = libssh2_channel_open_session(self->session);
    return (self->command && libssh2_channel_exec(self->command, command) == 0) ||
           fail_with_last_error(self, failure);
}

static size_t read_ssh(Channel *channel, char *buffer, size_t size, Failure *failure) {
    SshChannel *self = (SshChannel *)channel;
    ssize_t count = libssh2_channel_read(self->command, buffer, size);
    if (count != 0)
        return count > 0 ? (size_t)count : fail_with_last_error(self, failure);
    char words[4096];
    count = libssh2_channel_read_stderr(self->command, words, sizeof words);
    failure_of_last_words(self->arena, failure, self->plan.who,
                          str_copy_n(self->arena, words, count > 0 ? count : 0));
    return 0;
}

static bool write_ssh(Channel *channel, Bytes data, Failure *failure) {
    SshChannel *self = (SshChannel *)channel;
    while (data.len) {
        ssize_t count = libssh2_channel_write(self->command, data.data, data.len);
        /* If the remote has stopped listening, the next read tells why. */
        if (count == LIBSSH2_ERROR_CHANNEL_CLOSED || (count <= 0 && libssh2_channel_eof(self->command)))
            break;
        if (count < 0)
            return fail_with_last_error(self, failure);
        data = (Bytes){data.data + count, data.len - count};
    }
    return true;
}

static void close_ssh(Channel *channel) {
    SshChannel *self = (SshChannel *)channel;
    if (self->session) {
        libssh2_session_set_timeout(self->session, SECONDS(2));
        if (self->command)
            libssh2_channel_close(self->command);
        libssh2_session_disconnect(self->session, "done");
        shutdown(self->socket, SHUT_RDWR);
        libssh2_session_free(self->session);
    }
    if (self->socket >= 0)
        close(self->socket);
}

Channel *ssh_builtin_channel(Arena *arena, const SshPlan *plan, const char *command,
                             bool *no_common_algorithm, Failure *failure) {
    SshChannel *self = NEW(arena, SshChannel);
    *self = (SshChannel){.channel = {read_ssh, write_ssh, close_ssh, false}, .arena = arena, .plan = *plan};
    if (shake_hands(self, failure) && verify_host(self, failure) && log_in(self, failure) &&
        run(self, command, failure))
        return &self->channel;
    *no_common_algorithm = self->no_common_algorithm;
    close_ssh(&self->channel);
    return NULL;
}
