#include "mirrord/endpoint.h"

#include <microhttpd.h>

#include "mirrord/metrics.h"
#include "net/tcp.h"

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

static void stop_server(void *server) {
    MHD_stop_daemon(server);
}

Endpoint *endpoint_open(Arena *arena, const char *address, const Schedule *schedule, Error *err) {
    int fd = tcp_listen(arena, address, "write PORT, ADDRESS:PORT or off", err);
    if (fd < 0)
        return NULL;
    Endpoint *endpoint = NEW(arena, Endpoint);
    endpoint->address = tcp_local_address(arena, fd);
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
