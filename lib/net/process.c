#include "net/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMPLAINTS_KEPT = 4096, LONGEST_ANSWER = 1 << 20 };

struct Process {
    pid_t pid; /* 0 once it has been reaped */
    int status;
    int talk;     /* its input and output: a socket, so that writing raises no SIGPIPE */
    int complain; /* its standard error; -1 once that has ended */
    Millis silence;
    char complaints[2 * COMPLAINTS_KEPT + 1];
    size_t complaints_len;
};

static bool is_inherited(const char *entry, const Strings *variables) {
    vec_each (variable, variables)
        if (strncmp(entry, variable, strcspn(variable, "=") + 1) == 0)
            return false;
    return !str_starts(entry, "GIT_") || str_starts(entry, "GIT_CONFIG_NOSYSTEM=");
}

static char **environment_with(Arena *arena, const Strings *variables) {
    Strings kept = {0};
    vec_append(arena, &kept, variables);
    for (char **entry = environ; *entry; entry++)
        if (is_inherited(*entry, variables))
            vec_push(arena, &kept, *entry);
    vec_push(arena, &kept, NULL);
    return (char **)kept.items;
}

/* Returns an errno value. */
static int spawn(Arena *arena, const Strings *arguments, const Strings *variables, int talk, int complain,
                 pid_t *pid) {
    char **argv = NEW_ARRAY(arena, char *, arguments->len + 1);
    memcpy(argv, arguments->items, arguments->len * sizeof *argv);
    char **environment = environment_with(arena, variables);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, talk, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, talk, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, complain, STDERR_FILENO);

    /* The daemon blocks and ignores signals that its children need. */
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int error = posix_spawnp(pid, argv[0], &actions, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void release(void *process) {
    process_finish(process, 0);
}

Process *process_start(Arena *arena, const Strings *arguments, const Strings *variables, Millis silence,
                       Error *err) {
    Process *process = NEW(arena, Process);
    int talk[2] = {-1, -1}, complain[2] = {-1, -1};
    bool plumbed =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, talk) == 0 && pipe2(complain, O_CLOEXEC) == 0;
    int error = plumbed ? spawn(arena, arguments, variables, talk[1], complain[1], &process->pid) : errno;
    close(talk[1]);
    close(complain[1]);
    if (error) {
        close(talk[0]);
        close(complain[0]);
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot run %s: %s", arguments->items[0], strerror(error));
        return NULL;
    }
    process->talk = talk[0];
    process->complain = complain[0];
    process->silence = silence;
    fcntl(process->complain, F_SETFL, O_NONBLOCK);
    arena_defer(arena, release, process);
    return process;
}

static void stop_listening(Process *process) {
    if (process->complain >= 0)
        close(process->complain);
    process->complain = -1;
}

/* Whether there were any. */
static bool take_complaints(Process *process) {
    if (process->complaints_len > COMPLAINTS_KEPT) {
        memmove(process->complaints, process->complaints + process->complaints_len - COMPLAINTS_KEPT,
                COMPLAINTS_KEPT);
        process->complaints_len = COMPLAINTS_KEPT;
    }
    ssize_t count = read(process->complain, process->complaints + process->complaints_len, COMPLAINTS_KEPT);
    if (count == 0)
        stop_listening(process);
    if (count > 0)
        process->complaints_len += count;
    process->complaints[process->complaints_len] = 0;
    return count > 0;
}

/* Waits for `events` on the socket, keeping standard error drained. */
static bool await(Process *process, short events, Millis patience) {
    Millis deadline = clock_monotonic() + patience;
    for (Millis left = patience; left > 0; left = deadline - clock_monotonic()) {
        struct pollfd watched[] = {{process->talk, events, 0}, {process->complain, POLLIN, 0}};
        poll(watched, COUNT_OF(watched), (int)left);
        if (watched[1].revents)
            take_complaints(process);
        if (watched[0].revents)
            return true;
    }
    return false;
}

ssize_t process_read(Process *process, char *buffer, size_t size) {
    if (!process->pid)
        return 0;
    if (!await(process, POLLIN, process->silence))
        return -1;
    ssize_t count = recv(process->talk, buffer, size, 0);
    return count < 0 ? 0 : count;
}

bool process_write(Process *process, Bytes data) {
    while (data.len && process->pid) {
        ssize_t count = send(process->talk, data.data, data.len, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0)
            data = (Bytes){data.data + count, data.len - count};
        else if (errno != EAGAIN && errno != EINTR)
            break;
        else if (!await(process, POLLOUT, process->silence))
            return false;
    }
    return true;
}

/* Its output ends when it exits, unless it closed that early; hence the short naps. */
static bool reap_within(Process *process, Millis grace, int *status) {
    Millis deadline = clock_monotonic() + grace;
    await(process, POLLRDHUP, grace);
    while (waitpid(process->pid, status, WNOHANG) == 0) {
        if (clock_monotonic() >= deadline)
            return false;
        usleep(200);
    }
    return true;
}

int process_finish(Process *process, Millis grace) {
    if (!process->pid)
        return process->status;
    shutdown(process->talk, SHUT_WR);
    int status = -1;
    /* Asked to stop, git first removes its lock files. */
    if (!reap_within(process, grace, &status)) {
        kill(process->pid, SIGTERM);
        if (!reap_within(process, SECONDS(1), &status)) {
            kill(process->pid, SIGKILL);
            waitpid(process->pid, &status, 0);
        }
    }
    for (int reads = 0; reads < 16 && take_complaints(process); reads++)
        continue;
    stop_listening(process);
    close(process->talk);
    process->pid = 0;
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return process->status;
}

int process_collect(Process *process, Buf *output) {
    char block[4096];
    ssize_t count;
    shutdown(process->talk, SHUT_WR);
    while ((count = process_read(process, block, sizeof block)) > 0 && output->len < LONGEST_ANSWER)
        buf_add(output, block, (size_t)count);
    return process_finish(process, count ? 0 : process->silence);
}

const char *process_complaints(const Process *process) {
    return process->complaints;
}
