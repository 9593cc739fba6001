#include "base/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/file.h"
#include "base/pack.h"
#include "base/process.h"

/* Each request sends two pipes of its own over the channel: one for itself and one for the result. So a
 * caller that is abandoned halfway leaves nothing behind for the next. */
enum { REQUEST, RESULT, PIPES };

static struct {
    pid_t pid; /* 0 if there is none */
    int channel;
} launcher;

typedef union {
    struct cmsghdr header;
    char room[CMSG_SPACE(PIPES * sizeof(int))];
} Control;

static bool send_pipes(const int pipes[PIPES]) {
    Control control = {.header = {.cmsg_len = CMSG_LEN(PIPES * sizeof(int)),
                                  .cmsg_level = SOL_SOCKET,
                                  .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), pipes, PIPES * sizeof(int));
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    return TEMP_FAILURE_RETRY(sendmsg(launcher.channel, &message, MSG_NOSIGNAL)) == 1;
}

static bool receive_pipes(int channel, int pipes[PIPES]) {
    Control control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_CMSG_CLOEXEC)) != 1 ||
        control.header.cmsg_type != SCM_RIGHTS || control.header.cmsg_len != CMSG_LEN(PIPES * sizeof(int)))
        return false;
    memcpy(pipes, CMSG_DATA(&control.header), PIPES * sizeof(int));
    return true;
}

typedef struct {
    Arena *arena;
    LaunchHandler handler;
    void *context;
    int pipes[PIPES];
} Service;

/* The sender may have left out the final NUL. */
static const char *unpack_untrusted(Arena *arena, Packed *in) {
    Bytes text = unpack_bytes(in);
    return text.data ? str_copy_n(arena, text.data, text.len) : "";
}

static void serve_one(void *context) {
    Service *service = context;
    Arena *arena = service->arena;
    Packed in;
    if (!file_read_all(arena, service->pipes[REQUEST], "a request", &in, &(Error){.arena = arena}))
        return;
    LaunchRequest request = {.what = unpack_number(&in) == LAUNCH_FETCHER ? LAUNCH_FETCHER : LAUNCH_FUNCTION};
    request.git_dir = unpack_untrusted(arena, &in);
    request.image = unpack_untrusted(arena, &in);
    request.wait = (Millis)(unpack_number(&in) & INT32_MAX);
    request.input = unpack_bytes(&in);
    SandboxResult result = service->handler(arena, service->context, &request);
    Buf out = buf_new(arena);
    pack_number(&out, result.end);
    pack_number(&out, (size_t)result.code);
    pack_bytes(&out, result.output.data ? result.output : bytes_of(""));
    pack_bytes(&out, result.errors.data ? result.errors : bytes_of(""));
    (void)file_write_all(service->pipes[RESULT], buf_bytes(&out));
}

static _Noreturn void serve(int channel, Service service) {
    while (receive_pipes(channel, service.pipes)) {
        service.arena = arena_new(NULL, "request");
        attempt(serve_one, &service, &(Error){.arena = service.arena});
        arena_free(service.arena);
        close(service.pipes[REQUEST]);
        close(service.pipes[RESULT]);
    }
    _exit(0);
}

static void stop(void *unused) {
    (void)unused;
    close(launcher.channel);
    process_kill(launcher.pid);
    launcher.pid = 0;
}

bool launcher_start(Arena *arena, LaunchHandler handler, void *context, Error *err) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(err, "cannot start a second process: %s", strerror(errno));
    pid_t pid = process_fork();
    int cause = errno;
    close(ends[pid != 0]);
    if (pid == 0)
        serve(ends[1], (Service){.handler = handler, .context = context});
    if (pid < 0) {
        close(ends[0]);
        return fail(err, "cannot start a second process: %s", strerror(cause));
    }
    launcher.pid = pid;
    launcher.channel = ends[0];
    arena_defer(arena, stop, NULL);
    return true;
}

bool launcher_is_running(void) {
    return launcher.pid != 0;
}

static void close_end(void *end) {
    int *fd = end;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int *new_pipe(Arena *arena) {
    int *ends = NEW_ARRAY(arena, int, 2);
    if (pipe2(ends, O_CLOEXEC) != 0)
        abandon(ERROR_SYSTEM, "cannot make a pipe: %s", strerror(errno));
    arena_defer(arena, close_end, &ends[0]);
    arena_defer(arena, close_end, &ends[1]);
    return ends;
}

SandboxResult launcher_run(Arena *arena, const LaunchRequest *request) {
    Arena *scratch = arena_new(arena, "request");
    Buf out = buf_new(scratch);
    pack_number(&out, request->what);
    pack_text(&out, request->git_dir);
    pack_text(&out, request->image);
    pack_number(&out, (size_t)request->wait);
    pack_bytes(&out, request->input);
    int *there = new_pipe(scratch), *back = new_pipe(scratch);
    bool sent = send_pipes((int[]){there[0], back[1]});
    close_end(&there[0]);
    close_end(&back[1]);
    sent = sent && file_write_all(there[1], buf_bytes(&out));
    close_end(&there[1]);
    Packed in = {0};
    if (!sent || !file_read_all(arena, back[0], "a result", &in, &(Error){.arena = scratch}) || !in.len)
        abandon(ERROR_SYSTEM, "the process that starts programs gives no answer");
    arena_free(scratch);
    SandboxResult result = {.end = (SandboxEnd)unpack_number(&in)};
    result.code = (int)unpack_number(&in);
    result.output = unpack_bytes(&in);
    result.errors = unpack_bytes(&in);
    return result;
}
