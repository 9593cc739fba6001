#include "remote/connection.h"

#include <git2/sys/transport.h>

#include "git/oid.h"
#include "git/ref_kind.h"
#include "remote/by_id.h"
#include "remote/large_push.h"
#include "remote/web.h"

enum { WRITE_SIZE = 64 << 10, MOST_WORDS = 16 << 10 };

#define OFFSETS " ofs-delta"

struct Connection {
    git_smart_subtransport subtransport;
    git_smart_subtransport_stream stream;
    Remote *remote;
    const char *who;
    Channel *channel;
    git_remote *git;
    Map refs;
    bool takes_offsets; /* the capability ofs-delta, which libgit2 keeps to itself */
    Map sends;          /* of RefSend, by ref */
    Buf unsent;         /* libgit2 writes a few bytes at a time */
    Buf words;          /* the remote's messages: what git shows after "remote:" */
    Failure failure;    /* the channel's, which says more than libgit2 can */
};

static Connection *owner_of(git_smart_subtransport_stream *stream) {
    return (Connection *)stream->subtransport;
}

static bool flush(Connection *self) {
    bool written =
        !self->failure.message &&
        (!self->unsent.len || self->channel->write(self->channel, buf_bytes(&self->unsent), &self->failure));
    buf_truncate(&self->unsent, 0);
    return written;
}

static int read_stream(git_smart_subtransport_stream *stream, char *buffer, size_t size, size_t *count) {
    Connection *self = owner_of(stream);
    *count = flush(self) ? self->channel->read(self->channel, buffer, size, &self->failure) : 0;
    self->takes_offsets = self->takes_offsets || memmem(buffer, *count, OFFSETS, strlen(OFFSETS));
    return *count ? 0 : -1;
}

static int write_stream(git_smart_subtransport_stream *stream, const char *data, size_t len) {
    Connection *self = owner_of(stream);
    buf_add(&self->unsent, data, len);
    return self->unsent.len < WRITE_SIZE || flush(self) ? 0 : -1;
}

/* The channel is open before libgit2 asks, and outlives it, so these have nothing to do. */
static int start_action(git_smart_subtransport_stream **stream, git_smart_subtransport *subtransport,
                        const char *url, git_smart_service_t action) {
    (void)url, (void)action;
    *stream = &((Connection *)subtransport)->stream;
    return 0;
}

static int close_subtransport(git_smart_subtransport *subtransport) {
    (void)subtransport;
    return 0;
}

static void free_subtransport(git_smart_subtransport *subtransport) {
    (void)subtransport;
}

static void free_stream(git_smart_subtransport_stream *stream) {
    (void)stream;
}

static int make_subtransport(git_smart_subtransport **subtransport, git_transport *owner, void *connection) {
    (void)owner;
    *subtransport = &((Connection *)connection)->subtransport;
    return 0;
}

static int make_transport(git_transport **transport, git_remote *owner, void *connection) {
    Connection *self = connection;
    git_smart_subtransport_definition definition = {make_subtransport, self->channel->stateless, self};
    return git_transport_smart(transport, owner, &definition);
}

static int take_words(const char *text, int len, void *connection) {
    Connection *self = connection;
    if (self->words.len < MOST_WORDS)
        buf_add(&self->words, text, len);
    return 0;
}

static const char *quote(const Connection *self, const char *words) {
    return failure_quote(self->remote->arena, words, &self->remote->login.secrets);
}

static int take_result(const char *ref, const char *refusal, void *connection) {
    Connection *self = connection;
    RefSend *send = map_get(&self->sends, ref);
    if (!send)
        return 0;
    send->result = refusal ? SEND_REFUSED : SENT;
    send->reason = NULL;
    if (refusal) {
        const char *words = quote(self, self->words.data);
        send->reason =
            str_format(self->remote->arena, "%s%s%s", quote(self, refusal), *words ? ": " : "", words);
    }
    return 0;
}

static git_remote_callbacks callbacks_of(Connection *self) {
    return (git_remote_callbacks){
        .version = GIT_REMOTE_CALLBACKS_VERSION,
        .transport = make_transport,
        .sideband_progress = take_words,
        .push_update_reference = take_result,
        .payload = self,
    };
}

static bool fail_with_last_error(Connection *self, Failure *failure) {
    Arena *arena = self->remote->arena;
    const git_error *error = git_error_last();
    if (self->failure.message) {
        *failure = self->failure;
        return false;
    }
    const char *words = str_format(arena, "%s\n%s", error ? error->message : "", self->words.data);
    failure_of_last_words(arena, failure, self->who, quote(self, words));
    return false;
}

static Channel *open_channel(Remote *remote, const char *service, Failure *failure) {
    switch (remote->mirror->address.scheme) {
    case SCHEME_FILE:
        return local_channel(remote->arena, remote->mirror, service, failure);
    case SCHEME_SSH:
        return ssh_channel(remote->arena, remote->mirror, service, failure);
    default:
        return web_channel(&remote->login, remote->session, service, failure);
    }
}

static git_repository *source_of_pushes(Remote *remote) {
    if (!remote->by_id)
        remote->by_id = repo_view_by_id(remote->arena, remote->repo);
    return remote->by_id;
}

static bool read_refs(Connection *self, git_direction direction) {
    Remote *remote = self->remote;
    git_remote_create_options options = {
        .version = GIT_REMOTE_CREATE_OPTIONS_VERSION,
        .repository = direction == GIT_DIRECTION_PUSH ? source_of_pushes(remote) : remote->repo->git,
        .flags = GIT_REMOTE_CREATE_SKIP_INSTEADOF,
    };
    git_remote_callbacks callbacks = callbacks_of(self);
    const git_remote_head **heads;
    size_t count;
    /* libgit2 never sees the real URL, so no git config can redirect it or add credentials. */
    if (!options.repository || git_remote_create_with_opts(&self->git, "custody://mirror", &options) != 0 ||
        git_remote_connect(self->git, direction, &callbacks, NULL, NULL) != 0 ||
        git_remote_ls(&heads, &count, self->git) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = heads[i]->name;
        int valid = 0;
        if (ref_is_branch_or_tag(name))
            git_reference_name_is_valid(&valid, name);
        if (valid)
            map_put(remote->arena, &self->refs, str_copy(remote->arena, name),
                    oid_hex(remote->arena, &heads[i]->oid));
    }
    return true;
}

static void end(void *connection) {
    Connection *self = connection;
    if (!self->channel)
        return;
    git_remote_free(self->git);
    if (!self->channel->stateless)
        flush(self);
    self->channel->close(self->channel);
    self->channel = NULL;
}

void connection_close(Remote *remote) {
    if (remote->open)
        end(remote->open);
    remote->open = NULL;
}

Connection *connection_open(Remote *remote, git_direction direction, Failure *failure) {
    connection_close(remote);
    Arena *arena = remote->arena;
    Channel *channel =
        open_channel(remote, direction == GIT_DIRECTION_PUSH ? "receive-pack" : "upload-pack", failure);
    if (!channel)
        return NULL;
    Connection *self = NEW(arena, Connection);
    *self = (Connection){
        .subtransport = {start_action, close_subtransport, free_subtransport},
        .stream = {&self->subtransport, read_stream, write_stream, free_stream},
        .remote = remote,
        .who = str_or(remote->mirror->address.host, remote->mirror->address.path),
        .channel = channel,
        .unsent = buf_new(arena),
        .words = buf_new(arena),
    };
    bool connected = read_refs(self, direction) || fail_with_last_error(self, failure);
    /* Deferred last, so that it runs before whatever the connection uses is released. */
    arena_defer(arena, end, self);
    remote->open = self;
    if (!connected)
        connection_close(remote);
    return remote->open;
}

const Map *connection_refs(const Connection *connection) {
    return &connection->refs;
}

/* To build a pack, libgit2 walks the whole tree of every ref that the remote holds, which takes
 * seconds with thousands of tags. It skips those whose id is zero. */
static void hide_other_refs(Connection *self, const Map *bases) {
    const git_remote_head **heads;
    size_t count = 0;
    git_remote_ls(&heads, &count, self->git);
    for (size_t i = 0; i < count; i++)
        if (!map_has(bases, heads[i]->name) && !map_has(&self->sends, heads[i]->name))
            ((git_remote_head *)heads[i])->oid = (git_oid){0};
}

static bool push_by_libgit2(Connection *self, const LargePushInput *push, Failure *failure) {
    Arena *arena = push->arena;
    git_strarray refspecs = {NEW_ARRAY(arena, char *, push->count), push->count};
    for (size_t i = 0; i < push->count; i++) {
        const RefSend *send = push->sends[i];
        refspecs.strings[i] = send->id ? str_format(arena, "+" BY_ID "%s:%s", send->id, send->ref)
                                       : str_format(arena, ":%s", send->ref);
    }
    hide_other_refs(self, push->bases);
    git_push_options options;
    git_push_options_init(&options, GIT_PUSH_OPTIONS_VERSION);
    options.callbacks = callbacks_of(self);
    options.pb_parallelism = 0; /* a thread for each core */
    return git_remote_upload(self->git, &refspecs, &options) == 0 || fail_with_last_error(self, failure);
}

static bool push_by_git(Connection *self, LargePush *push, Failure *failure) {
    Arena *arena = self->remote->arena;
    Strings report;
    if (!large_push_send(push, self->channel, &report, &self->words, failure))
        return false;
    const char *unpacked = report.len > 0 ? report.items[0] : "";
    if (!str_eq(unpacked, "unpack ok")) {
        failure_of_last_words(arena, failure, self->who,
                              quote(self, str_format(arena, "%s\n%s", unpacked, self->words.data)));
        return false;
    }
    vec_each (line, &report) {
        const char *refused = str_after(line, "ng ");
        size_t len = refused ? strcspn(refused, " ") : 0;
        if (refused)
            take_result(str_copy_n(arena, refused, len), refused + len, self);
        else if (str_starts(line, "ok "))
            take_result(str_after(line, "ok "), NULL, self);
    }
    return true;
}

bool connection_push(Connection *connection, RefSend *const *sends, size_t count, const Map *bases,
                     Failure *failure) {
    Remote *remote = connection->remote;
    for (size_t i = 0; i < count; i++)
        map_put(remote->arena, &connection->sends, sends[i]->ref, sends[i]);
    LargePushInput input = {remote->arena, remote->repo, sends, count, bases, connection->takes_offsets};
    LargePush *large = large_push_start(&input);
    bool done =
        large ? push_by_git(connection, large, failure) : push_by_libgit2(connection, &input, failure);
    connection_close(remote);
    return done;
}

bool connection_fetch(Connection *connection, const char *ref, Failure *failure) {
    git_fetch_options options;
    git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
    options.callbacks = callbacks_of(connection);
    options.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
    git_strarray refspecs = {(char *[]){(char *)ref}, 1};
    bool done = git_remote_download(connection->git, &refspecs, &options) == 0 ||
                fail_with_last_error(connection, failure);
    connection_close(connection->remote);
    return done;
}
