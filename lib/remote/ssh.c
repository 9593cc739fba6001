#include "remote/ssh.h"

#include <libssh2.h>

#include "base/buf.h"
#include "base/file.h"
#include "base/text.h"
#include "base/text_file.h"
#include "remote/secret.h"

/* Older versions of libssh2 sign with RSA only through SHA-1, which servers refuse. */
static bool libssh2_has_rsa_sha2(void) {
    return libssh2_version(0x010b00) != NULL;
}

/* Returns the start of a key in OpenSSH's format, which names its cipher and its type in the clear. */
static Bytes openssh_key_head(Arena *arena, const char *key) {
    static const char begin[] = "-----BEGIN OPENSSH PRIVATE KEY-----";
    const char *body = strstr(key, begin);
    Bytes decoded;
    if (!body)
        return bytes_of("");
    body += strlen(begin);
    if (!base64_decode(arena, str_copy_n(arena, body, strcspn(body, "-")), &decoded))
        return bytes_of("");
    return (Bytes){decoded.data, decoded.len < 80 ? decoded.len : 80};
}

static bool mentions(Bytes data, const char *word) {
    return memmem(data.data, data.len, word, strlen(word)) != NULL;
}

static bool read_key(Arena *arena, SshPlan *plan, Failure *failure) {
    const char *path = plan->mirror->credentials.ssh_key;
    if (!path)
        return true;
    if (!(plan->key = secret_read_key(arena, "ssh_key", path, false, failure)))
        return false;
    if (!strstr(plan->key, "PRIVATE KEY-----"))
        return fail_for_good(arena, failure, "name the private half of the pair, not the .pub file",
                             "ssh_key: %s holds no private key", path);
    if (strstr(plan->key, "ENCRYPTED") || mentions(openssh_key_head(arena, plan->key), "bcrypt"))
        return fail_for_good(arena, failure, "nobody is there to type it: remove it with ssh-keygen -p",
                             "ssh_key: %s has a passphrase", path);
    return true;
}

static Strings known_hosts_files(Arena *arena, const MirrorConfig *mirror) {
    Strings files = {0};
    if (mirror->credentials.known_hosts) {
        vec_push(arena, &files, mirror->credentials.known_hosts);
        return files;
    }
    if (!str_empty(getenv("HOME")))
        vec_push(arena, &files, str_format(arena, "%s/.ssh/known_hosts", getenv("HOME")));
    vec_push(arena, &files, "/etc/ssh/ssh_known_hosts");
    return files;
}

static bool read_known_hosts(Arena *arena, SshPlan *plan, Failure *failure) {
    const MirrorConfig *mirror = plan->mirror;
    plan->known_hosts_files = known_hosts_files(arena, mirror);
    Buf text = buf_new(arena);
    vec_each (path, &plan->known_hosts_files) {
        Error err = error_in(arena);
        Bytes content;
        if (text_file_read_settings(arena, path, &content, &err))
            buf_printf(&text, "%s\n", content.data);
        else if (mirror->credentials.known_hosts)
            return fail_for_good(arena, failure, ssh_host_key_advice(arena, plan), "known_hosts: %s",
                                 error_format(&err));
    }
    plan->known = known_host_find(arena, text.data, mirror->address.host, mirror->address.port);
    return true;
}

static bool libssh2_suits_key(Arena *arena, const char *key) {
    Bytes head = openssh_key_head(arena, key);
    if (mentions(head, "ssh-rsa") || strstr(key, "BEGIN RSA"))
        return libssh2_has_rsa_sha2();
    return !mentions(head, "sk-") &&
           (mentions(head, "ssh-ed25519") || mentions(head, "ecdsa-sha2-") || strstr(key, "BEGIN EC"));
}

static bool libssh2_suits_host(const KnownHost *known) {
    bool only_rsa = known->trusted.len > 0;
    vec_each (key, &known->trusted)
        only_rsa = only_rsa && str_eq(key.type, "ssh-rsa");
    return !known->has_authority && (!only_rsa || libssh2_has_rsa_sha2());
}

static bool libssh2_suits(Arena *arena, const SshPlan *plan) {
    const MirrorConfig *mirror = plan->mirror;
    return plan->key_suits_libssh2 && !mirror->ssh_config && libssh2_suits_host(&plan->known) &&
           !file_exists(str_format(arena, "%s-cert.pub", mirror->credentials.ssh_key));
}

bool ssh_plan(Arena *arena, const MirrorConfig *mirror, SshPlan *plan, Failure *failure) {
    *plan = (SshPlan){.mirror = mirror, .who = address_authority(arena, &mirror->address)};
    if (!read_key(arena, plan, failure) || !read_known_hosts(arena, plan, failure))
        return false;
    plan->key_suits_libssh2 = plan->key && libssh2_suits_key(arena, plan->key);
    plan->builtin =
        mirror->ssh_client == SSH_AUTO ? libssh2_suits(arena, plan) : mirror->ssh_client == SSH_BUILTIN;
    return true;
}

const char *ssh_host_key_advice(Arena *arena, const SshPlan *plan) {
    const Address *address = &plan->mirror->address;
    return str_format(
        arena,
        "compare the output of `ssh-keyscan %s%s` with the keys that the host's operator publishes, "
        "then put it in %s",
        address->port ? str_format(arena, "-p %d ", address->port) : "",
        text_shell_word(arena, address->host), plan->known_hosts_files.items[0]);
}

/* A path as the value of an option, in which ssh splits at spaces and expands %. */
static const char *option_path(Arena *arena, const char *path) {
    path = str_replace(arena, str_replace(arena, path, "\\", "\\\\"), "\"", "\\\"");
    return str_format(arena, "\"%s\"", str_replace(arena, path, "%", "%%"));
}

/* Given on the command line, these outrank ssh_config. */
static Strings system_options(Arena *arena, const SshPlan *plan) {
    Strings options = str_split(arena,
                                "BatchMode=yes StrictHostKeyChecking=yes GlobalKnownHostsFile=/dev/null "
                                "NoHostAuthenticationForLocalhost=no VerifyHostKeyDNS=no UpdateHostKeys=no "
                                "CheckHostIP=no PreferredAuthentications=publickey ForwardAgent=no "
                                "ClearAllForwardings=yes RequestTTY=no ControlPath=none LogLevel=ERROR",
                                ' ');
    Strings files = {0};
    vec_each (path, &plan->known_hosts_files)
        vec_push(arena, &files, option_path(arena, path));
    vec_push(arena, &options, str_format(arena, "UserKnownHostsFile=%s", str_join(arena, &files, " ")));

    /* custody's own timeout comes first. These options end an ssh whose daemon was killed. */
    const MirrorConfig *mirror = plan->mirror;
    int seconds = (int)(mirror->timeout / 1000) + 5;
    vec_push(arena, &options, str_format(arena, "ConnectTimeout=%d", seconds));
    vec_push(arena, &options, str_format(arena, "ServerAliveInterval=%d", seconds));
    if (mirror->address.port)
        vec_push(arena, &options, str_format(arena, "Port=%d", mirror->address.port));
    if (mirror->address.user)
        vec_push(arena, &options, str_format(arena, "User=%s", mirror->address.user));
    if (plan->key) {
        vec_push(arena, &options, "IdentitiesOnly=yes");
        vec_push(arena, &options, "IdentityAgent=none");
        vec_push(arena, &options,
                 str_format(arena, "IdentityFile=%s", option_path(arena, mirror->credentials.ssh_key)));
    }
    return options;
}

static Channel *system_channel(Arena *arena, const SshPlan *plan, const char *remote_command,
                               Failure *failure) {
    Strings command = {0}, options = system_options(arena, plan);
    vec_push(arena, &command, "ssh");
    vec_push(arena, &command, str_format(arena, "-F%s", str_or(plan->mirror->ssh_config, "/dev/null")));
    vec_each (option, &options)
        vec_push(arena, &command, str_format(arena, "-o%s", option));
    vec_push(arena, &command, "--");
    vec_push(arena, &command, plan->mirror->address.host);
    vec_push(arena, &command, remote_command);
    return command_channel(arena, &command, plan->who, plan->mirror->timeout, failure);
}

Channel *ssh_channel(Arena *arena, const MirrorConfig *mirror, const char *service, Failure *failure) {
    SshPlan plan;
    if (!ssh_plan(arena, mirror, &plan, failure))
        return NULL;
    /* Forges parse this themselves, and expect the path in single quotes. */
    const char *command =
        str_format(arena, "git-%s '%s'", service, str_replace(arena, mirror->address.path, "'", "'\\''"));
    if (plan.builtin) {
        bool no_common_algorithm = false;
        Channel *channel = ssh_builtin_channel(arena, &plan, command, &no_common_algorithm, failure);
        if (!no_common_algorithm || mirror->ssh_client == SSH_BUILTIN)
            return channel;
    }
    return system_channel(arena, &plan, command, failure);
}
