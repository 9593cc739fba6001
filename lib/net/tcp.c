#include "net/tcp.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

/* Returns an errno value. */
static int connect_within(int fd, const struct addrinfo *address, Millis timeout) {
    if (connect(fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS)
        return errno;
    if (poll(&(struct pollfd){fd, POLLOUT, 0}, 1, (int)timeout) <= 0)
        return ETIMEDOUT;
    int error = 0;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    return error;
}

int tcp_connect(const char *host, int port, Millis timeout, Error *err) {
    struct addrinfo *addresses, wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(host, str_format(err->arena, "%d", port), &wanted, &addresses);
    if (error) {
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot resolve %s: %s", host, gai_strerror(error));
        return -1;
    }
    int fd = -1;
    for (const struct addrinfo *address = addresses; address && fd < 0; address = address->ai_next) {
        fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        error = fd < 0 ? errno : connect_within(fd, address, timeout);
        if (error && fd >= 0) {
            close(fd);
            fd = -1;
        }
    }
    freeaddrinfo(addresses);
    if (fd < 0)
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot connect to %s port %d: %s", host, port,
                  strerror(error));
    else
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}
