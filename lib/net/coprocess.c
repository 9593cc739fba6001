#include "net/coprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"

enum { STDERR_KEPT = 4096, LONGEST_ANSWER = 1 << 20 };

struct Coprocess {
    pid_t pid; /* 0 once it has been reaped */
    int status;
    int channel; /* its input and output: a socket, so that writing raises no SIGPIPE */
    int errors;  /* its standard error; -1 once that has ended */
    Millis silence;
    char stderr_text[2 * STDERR_KEPT + 1];
    size_t stderr_len;
};

static bool is_inherited(const char *entry, const Strings *variables) {
    vec_each (variable, variables)
        if (strncmp(entry, variable, strcspn(variable, "=") + 1) == 0)
            return false;
    return !str_starts(entry, "GIT_") || str_starts(entry, "GIT_CONFIG_NOSYSTEM=");
}

static Strings environment_with(Arena *arena, const Strings *variables) {
    Strings kept = {0};
    vec_append(arena, &kept, variables);
    for (char **entry = environ; *entry; entry++)
        if (is_inherited(*entry, variables))
            vec_push(arena, &kept, *entry);
    return kept;
}

static void release(void *process) {
    coprocess_finish(process, 0);
}

Coprocess *coprocess_start(Arena *arena, const Strings *arguments, const Strings *variables, Millis silence,
                           Error *err) {
    Coprocess *process = NEW(arena, Coprocess);
    int channel[2] = {-1, -1}, errors[2] = {-1, -1};
    Strings environment = environment_with(arena, variables);
    bool connected =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0 && pipe2(errors, O_CLOEXEC) == 0;
    ProcessSpec spec = {.command = arguments,
                        .environment = &environment,
                        .input = channel[1],
                        .output = channel[1],
                        .errors = errors[1]};
    process->pid = connected ? process_spawn(arena, &spec) : -1;
    int error = process->pid < 0 ? errno : 0;
    close(channel[1]);
    close(errors[1]);
    if (error) {
        close(channel[0]);
        close(errors[0]);
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot run %s: %s", arguments->items[0], strerror(error));
        return NULL;
    }
    process->channel = channel[0];
    process->errors = errors[0];
    process->silence = silence;
    fcntl(process->errors, F_SETFL, O_NONBLOCK);
    arena_defer(arena, release, process);
    return process;
}

static void close_stderr(Coprocess *process) {
    if (process->errors >= 0)
        close(process->errors);
    process->errors = -1;
}

/* Returns whether it read anything. */
static bool read_stderr(Coprocess *process) {
    if (process->stderr_len > STDERR_KEPT) {
        memmove(process->stderr_text, process->stderr_text + process->stderr_len - STDERR_KEPT, STDERR_KEPT);
        process->stderr_len = STDERR_KEPT;
    }
    ssize_t count = read(process->errors, process->stderr_text + process->stderr_len, STDERR_KEPT);
    if (count == 0)
        close_stderr(process);
    if (count > 0)
        process->stderr_len += count;
    process->stderr_text[process->stderr_len] = 0;
    return count > 0;
}

/* Waits for `events` on the socket, keeping standard error drained. */
static bool await(Coprocess *process, short events, Millis timeout) {
    Millis deadline = clock_monotonic() + timeout;
    for (Millis left = timeout; left > 0; left = deadline - clock_monotonic()) {
        struct pollfd watched[] = {{process->channel, events, 0}, {process->errors, POLLIN, 0}};
        poll(watched, COUNT_OF(watched), (int)left);
        if (watched[1].revents)
            read_stderr(process);
        if (watched[0].revents)
            return true;
    }
    return false;
}

ssize_t coprocess_read(Coprocess *process, char *buffer, size_t size) {
    if (!process->pid)
        return 0;
    if (!await(process, POLLIN, process->silence))
        return -1;
    ssize_t count = recv(process->channel, buffer, size, 0);
    return count < 0 ? 0 : count;
}

bool coprocess_write(Coprocess *process, Bytes data) {
    while (data.len && process->pid) {
        ssize_t count = send(process->channel, data.data, data.len, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0)
            data = (Bytes){data.data + count, data.len - count};
        else if (errno != EAGAIN && errno != EINTR)
            break;
        else if (!await(process, POLLOUT, process->silence))
            return false;
    }
    return true;
}

/* The end of the output announces the exit, unless the program closed its output early. */
static bool reap_within(Coprocess *process, Millis grace, int *status) {
    Millis deadline = clock_monotonic() + grace;
    await(process, POLLRDHUP, grace);
    return process_reap_by(process->pid, deadline, status);
}

int coprocess_finish(Coprocess *process, Millis grace) {
    if (!process->pid)
        return process->status;
    shutdown(process->channel, SHUT_WR);
    int status = -1;
    /* Asked to stop, git first removes its lock files. */
    if (!reap_within(process, grace, &status)) {
        kill(process->pid, SIGTERM);
        if (!reap_within(process, SECONDS(1), &status))
            status = process_kill(process->pid);
    }
    for (int reads = 0; reads < 16 && read_stderr(process); reads++)
        continue;
    close_stderr(process);
    close(process->channel);
    process->pid = 0;
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return process->status;
}

int coprocess_collect(Coprocess *process, Buf *output) {
    char block[4096];
    ssize_t count;
    shutdown(process->channel, SHUT_WR);
    while ((count = coprocess_read(process, block, sizeof block)) > 0 && output->len < LONGEST_ANSWER)
        buf_add(output, block, (size_t)count);
    return coprocess_finish(process, count ? 0 : process->silence);
}

const char *coprocess_stderr(const Coprocess *process) {
    return process->stderr_text;
}
