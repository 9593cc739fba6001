#include "remote/channel.h"

#include "base/file.h"
#include "net/coprocess.h"

#define CHECK_URL "check the url, and that the repository exists and this credential may use it"
#define CHECK_OBJECTS "the remote checks objects strictly: run git fsck on the server to see the same fault"
#define CHECK_ACCESS "give this credential write access to the repository"

/* What ssh, git and the forges say when trying again cannot help. The first match counts. */
static const struct {
    const char *words, *advice;
} refusals[] = {
    {"revoked host key", "known_hosts marks the host's key as revoked: find out why the host still uses it"},
    {"host key verification failed",
     "compare the host's key with the one that its operator publishes, then put it in known_hosts"},
    {"unprotected private key", "make the key file readable by its owner alone: chmod 600"},
    {"permission denied (publickey",
     "register the public half of ssh_key with the remote, and check the user name in the url"},
    {"unable to negotiate",
     "name the algorithms that the host needs in a file, and that file with ssh_config"},
    {"bad configuration option", "correct the file that ssh_config names"},
    {"can't open user config file", "correct the file that ssh_config names"},
    {"dubious ownership",
     "run custody-mirrord as the mirror's owner, or add the mirror to git's safe.directory"},
    {"does not appear to be a git repository", CHECK_URL},
    {"repository not found", CHECK_URL},
    {"does not exist", CHECK_URL},
    {"cannot find repository", CHECK_URL},
    {"could not be found", CHECK_URL},
    {"archived", "unarchive the repository, or remove the mirror"},
    {"read only", CHECK_ACCESS},
    {"read-only", CHECK_ACCESS},
    {"denied", CHECK_ACCESS},
    {"not authorized", CHECK_ACCESS},
    {"exceeds maximum allowed size", LARGE_PACK_ADVICE},
    {"fsck error", CHECK_OBJECTS},
};

void failure_of_last_words(Arena *arena, Failure *failure, const char *who, const char *words) {
    const char *advice = NULL;
    for (size_t i = 0; i < COUNT_OF(refusals) && !advice; i++)
        if (strcasestr(words, refusals[i].words))
            advice = refusals[i].advice;
    /* ssh frames its warnings in a banner, and states the point in the last two lines. */
    Strings lines = str_split(arena, str_trim(arena, words), '\n');
    if (strstr(words, "@@@@") && lines.len > 2)
        words = str_format(arena, "%s\n%s", lines.items[lines.len - 2], lines.items[lines.len - 1]);
    failure_set(arena, failure, advice != NULL, advice, "%s: %s", who,
                str_or(failure_quote(arena, words, NULL), "the connection ended early"));
    failure->about_pack = str_eq(advice, LARGE_PACK_ADVICE) || str_eq(advice, CHECK_OBJECTS);
}

bool fail_for_silence(Arena *arena, Failure *failure, const char *who, Millis timeout) {
    return fail_for_now(arena, failure, NULL, "%s timed out after %s", who, duration_format(arena, timeout));
}

typedef struct {
    Channel channel;
    Arena *arena;
    Coprocess *process;
    const char *who;
    Millis timeout;
} CommandChannel;

static bool give_up(CommandChannel *self, Failure *failure) {
    coprocess_finish(self->process, 0);
    return fail_for_silence(self->arena, failure, self->who, self->timeout);
}

static void close_command(Channel *channel) {
    CommandChannel *self = (CommandChannel *)channel;
    coprocess_finish(self->process, self->timeout);
}

static size_t read_command(Channel *channel, char *buffer, size_t size, Failure *failure) {
    CommandChannel *self = (CommandChannel *)channel;
    ssize_t count = coprocess_read(self->process, buffer, size);
    if (count < 0)
        return give_up(self, failure);
    if (count == 0) {
        close_command(channel);
        failure_of_last_words(self->arena, failure, self->who, coprocess_stderr(self->process));
    }
    return count;
}

static bool write_command(Channel *channel, Bytes data, Failure *failure) {
    CommandChannel *self = (CommandChannel *)channel;
    return coprocess_write(self->process, data) || give_up(self, failure);
}

Channel *command_channel(Arena *arena, const Strings *command, const char *who, Millis timeout,
                         Failure *failure) {
    Error err = error_in(arena);
    Coprocess *process = coprocess_start(arena, command, &(Strings){0}, timeout, &err);
    if (!process) {
        failure_set(arena, failure, false,
                    str_format(arena, "see that %s is on the daemon's PATH", command->items[0]), "%s",
                    err.message);
        return NULL;
    }
    CommandChannel *self = NEW(arena, CommandChannel);
    *self =
        (CommandChannel){{read_command, write_command, close_command, false}, arena, process, who, timeout};
    return &self->channel;
}

/* git itself serves the path, so the mirror's hooks, locks and config work as for any push. */
Channel *local_channel(Arena *arena, const MirrorConfig *mirror, const char *service, Failure *failure) {
    const char *path = mirror->address.path;
    if (!file_exists(path) && !file_exists(str_format(arena, "%s.git", path))) {
        failure_set(arena, failure, false, "mount its disk, or create it with git init --bare",
                    "%s does not exist", path);
        return NULL;
    }
    Strings command = {0};
    vec_push(arena, &command, "git");
    vec_push(arena, &command, service);
    vec_push(arena, &command, path);
    return command_channel(arena, &command, path, mirror->timeout, failure);
}
