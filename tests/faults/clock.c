/* Preloaded into a program, this moves its clocks. The file that CLOCK_FILE names holds two numbers of
 * seconds: the time that has passed, and by how much the wall clock has been set. The programs themselves
 * have no way to be told the time, so a pusher has none. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) { /* NOLINT(readability-inconsistent-*) */
    int status = (int)syscall(SYS_clock_gettime, clock, now);
    const char *path = clock == CLOCK_REALTIME || clock == CLOCK_BOOTTIME ? getenv("CLOCK_FILE") : NULL;
    int fd = path && status == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return status;
    char text[64] = "", *rest = text;
    if (read(fd, text, sizeof text - 1) > 0)
        now->tv_sec += strtol(text, &rest, 10);
    if (clock == CLOCK_REALTIME)
        now->tv_sec += strtol(rest, NULL, 10);
    close(fd);
    return status;
}
