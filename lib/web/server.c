/* The process that listens. It reads no request and opens no repository, so nothing that a client or a pusher
 * sends can stop it or make it grow. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"
#include "git/repo.h"
#include "web/connection.h"

/* Further connections wait in the kernel's queue. Pages yield the processor to pushes. */
enum { MOST_CONNECTIONS = 64, NICENESS = 10, SILENT_SECONDS = 10, PAUSE_MICROSECONDS = 100000 };

static size_t reap(void) {
    size_t ended = 0;
    for (int status; waitpid(-1, &status, WNOHANG) > 0; ended++)
        if (WIFSIGNALED(status))
            fprintf(stderr, "custody: a request ended with signal %d\n", WTERMSIG(status));
    return ended;
}

/* Returns whether it started a process. */
static bool take_connection(const Site *site, int signals) {
    int fd = accept4(site->listener, NULL, NULL, SOCK_CLOEXEC);
    pid_t child = fd < 0 ? -1 : process_fork();
    if (child == 0) {
        close(site->listener);
        close(signals);
        setpriority(PRIO_PROCESS, 0, NICENESS);
        connection_serve(site, fd);
    }
    if (child < 0 && (fd >= 0 || errno != EAGAIN))
        usleep(PAUSE_MICROSECONDS);
    if (fd >= 0)
        close(fd);
    return child > 0;
}

bool site_serve(const Site *site, Error *err) {
    if (!connections_prepare(err))
        return false;
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    sigaddset(&wanted, SIGINT);
    sigaddset(&wanted, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    int signals =
        sigprocmask(SIG_BLOCK, &wanted, NULL) == 0 ? signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK) : -1;
    if (signals < 0)
        return fail(err, "cannot wait for signals: %s", strerror(errno));
    /* A connection costs no process until it has sent something. */
    setsockopt(site->listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){SILENT_SECONDS}, sizeof(int));
    repo_library_init();
    for (size_t running = 0;;) {
        struct pollfd events[] = {{signals, POLLIN, 0},
                                  {site->listener, running < MOST_CONNECTIONS ? POLLIN : 0, 0}};
        if (poll(events, COUNT_OF(events), -1) < 0 && errno != EINTR)
            return fail(err, "cannot wait for connections: %s", strerror(errno));
        for (struct signalfd_siginfo got; read(signals, &got, sizeof got) > 0;)
            if (got.ssi_signo != SIGCHLD)
                return true;
        size_t ended = reap();
        running -= ended < running ? ended : running;
        if (events[1].revents & POLLIN)
            running += take_connection(site, signals);
    }
}
