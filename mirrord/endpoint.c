#include "mirrord/endpoint.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <unistd.h>

#include "mirrord/metrics.h"

enum { MOST_CONNECTIONS = 32, IDLE_SECONDS = 10 };

static unsigned write_page(Buf *body, const Schedule *schedule, const char *method, const char *path) {
    if (!str_eq(method, "GET") && !str_eq(method, "HEAD"))
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    if (str_eq(path, "/healthz"))
        return health_write(body, schedule) ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
    if (!str_eq(path, "/metrics")) {
        buf_add_str(body, "there are /metrics and /healthz\n");
        return MHD_HTTP_NOT_FOUND;
    }
    metrics_write(body, schedule);
    return MHD_HTTP_OK;
}

static enum MHD_Result answer(void *schedule, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request) {
    (void)version, (void)upload, (void)upload_size, (void)request;
    Arena *arena = arena_new(NULL, "http answer");
    Buf body = buf_new(arena);
    unsigned status = write_page(&body, schedule, method, path);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.len, body.data, MHD_RESPMEM_MUST_COPY);
    arena_free(arena);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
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

static const char *bound_address(Arena *arena, int fd) {
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (getsockname(fd, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return NULL;
    return str_format(arena, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

static void stop_server(void *server) {
    MHD_stop_daemon(server);
}

Endpoint *endpoint_open(Arena *arena, const char *address, const Schedule *schedule, Error *err) {
    const struct addrinfo *where = parse_address(arena, address);
    int fd = where ? listen_at(where) : -1;
    if (fd < 0) {
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot listen on %s: %s", address,
                  where ? strerror(errno) : "write PORT, ADDRESS:PORT or off");
        return NULL;
    }
    Endpoint *endpoint = NEW(arena, Endpoint);
    endpoint->address = bound_address(arena, fd);
    endpoint->server =
        MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, (void *)schedule, MHD_OPTION_LISTEN_SOCKET, fd,
                         MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
                         MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!endpoint->server) {
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot serve HTTP on %s", address);
        return NULL;
    }
    arena_defer(arena, stop_server, endpoint->server);
    endpoint->events = MHD_get_daemon_info(endpoint->server, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    return endpoint;
}

Millis endpoint_serve(Endpoint *endpoint) {
    MHD_UNSIGNED_LONG_LONG wait;
    MHD_run(endpoint->server);
    return MHD_get_timeout(endpoint->server, &wait) == MHD_YES ? clock_monotonic() + (Millis)wait : NEVER;
}
