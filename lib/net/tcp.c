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

static void free_addresses(void *addresses) {
    freeaddrinfo(addresses);
}

static const struct addrinfo *parse_address(Arena *arena, const char *address) {
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
    const char *host = colon ? str_copy_n(arena, address, (size_t)(colon - address)) : "";
    if (str_starts(host, "[") && str_ends(host, "]"))
        host = str_copy_n(arena, host + 1, strlen(host) - 2);
    if (!*host || str_eq(host, "localhost"))
        host = "127.0.0.1";
    int64_t number;
    struct addrinfo *found, hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    if (!str_to_int(port, &number) || number < 0 || number > UINT16_MAX ||
        getaddrinfo(host, port, &hints, &found) != 0)
        return NULL;
    arena_defer(arena, free_addresses, found);
    return found;
}

static int listen_at(const struct addrinfo *where) {
    int fd = socket(where->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, where->ai_addr, where->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

const char *tcp_local_address(Arena *arena, int fd) {
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (getsockname(fd, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return NULL;
    return str_format(arena, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

int tcp_listen(Arena *arena, const char *address, const char *forms, Error *err) {
    const struct addrinfo *where = parse_address(arena, address);
    int fd = where ? listen_at(where) : -1;
    if (fd < 0)
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot listen on %s: %s", address,
                  where ? strerror(errno) : forms);
    return fd;
}
