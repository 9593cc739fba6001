#include "mirrord/systemd.h"

#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

Systemd systemd_from_environment(Arena *arena) {
    Systemd systemd = {.socket = str_copy(arena, str_or(getenv("NOTIFY_SOCKET"), NULL))};
    int64_t microseconds;
    if (systemd.socket && str_to_int(str_or(getenv("WATCHDOG_USEC"), "0"), &microseconds) && microseconds > 0)
        systemd.watchdog = microseconds / 1000 / 2 + 1;
    unsetenv("NOTIFY_SOCKET");
    unsetenv("WATCHDOG_USEC");
    return systemd;
}

void systemd_notify(const Systemd *systemd, const char *state) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t len = systemd->socket ? strlen(systemd->socket) : 0;
    if (len == 0 || len >= sizeof address.sun_path)
        return;
    memcpy(address.sun_path, systemd->socket, len);
    if (address.sun_path[0] == '@')
        address.sun_path[0] = '\0';
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return;
    sendto(fd, state, strlen(state), MSG_NOSIGNAL | MSG_DONTWAIT, (struct sockaddr *)&address,
           (socklen_t)(offsetof(struct sockaddr_un, sun_path) + len));
    close(fd);
}
