#include "web/connection.h"

#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/library.h"
#include "net/tcp.h"
#include "web/routes.h"

/* clang-format off */
#define HTTP_FUNCTIONS(X) \
    X(MHD_add_connection) X(MHD_add_response_header) X(MHD_create_response_from_buffer) \
    X(MHD_create_response_from_callback) X(MHD_destroy_response) X(MHD_get_connection_values) \
    X(MHD_queue_response) X(MHD_run_wait) X(MHD_start_daemon)
/* clang-format on */

LAZY_LIBRARY(libmicrohttpd, "libmicrohttpd.so.12", HTTP_FUNCTIONS);

enum {
    REQUEST_SECONDS = 10, /* to send the request */
    PAGE_SECONDS = 30,    /* to start the answer */
    STALL_SECONDS = 60,   /* between two of its pieces */
    ANSWER_SECONDS = 900, /* to take all of it */
    REQUEST_BYTES = 64 << 10,
    PIECE_BYTES = 32 << 10,
};

#define POLICY                                                                                               \
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "            \
    "frame-ancestors 'none'"

#define LAST_WORDS(status, text)                                                                             \
    "HTTP/1.1 " status                                                                                       \
    "\r\nConnection: close\r\nContent-Type: text/plain\r\nX-Content-Type-Options: nosniff\r\n\r\n" text "\n"

typedef struct {
    Arena *arena;
    const Site *site;
    WebRequest request;
    WebResponse response;
    Bytes unsent;
    bool closed;
} WebConnection;

static int client;
static const char *volatile last_words;

/* The work may be anywhere by then, so the answer is a fixed text. */
static void give_up(int signal) {
    (void)signal;
    if (last_words)
        send(client, last_words, strlen(last_words), MSG_NOSIGNAL | MSG_DONTWAIT);
    _exit(0);
}

static void set_deadline(unsigned seconds, const char *words) {
    last_words = words;
    alarm(seconds);
}

/* libmicrohttpd's own unescaping would lose the difference between "/" and "%2F". */
static void *keep_target(void *context, const char *target, struct MHD_Connection *http) {
    (void)http;
    WebConnection *connection = context;
    connection->request.target = str_copy(connection->arena, str_or(target, ""));
    return NULL;
}

static enum MHD_Result keep_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value) {
    (void)kind;
    WebConnection *connection = context;
    Strings *values = MAP_ENSURE(connection->arena, &connection->request.headers,
                                 str_lower(connection->arena, name), Strings);
    vec_push(connection->arena, values, str_trim(connection->arena, str_or(value, "")));
    return MHD_YES;
}

static void take_piece(void *context) {
    WebConnection *connection = context;
    while (connection->unsent.data && !connection->unsent.len)
        connection->unsent = connection->response.more(connection->response.context);
}

/* An answer that breaks off lacks its last chunk, which tells the client so. */
static ssize_t read_body(void *context, uint64_t position, char *into, size_t room) {
    (void)position;
    WebConnection *connection = context;
    Error err = error_in(connection->arena);
    if (!attempt(take_piece, connection, &err)) {
        web_log(connection->arena, &connection->request, err.message);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    Bytes *unsent = &connection->unsent;
    if (!unsent->data)
        return MHD_CONTENT_READER_END_OF_STREAM;
    size_t len = unsent->len < room ? unsent->len : room;
    memcpy(into, unsent->data, len);
    *unsent = (Bytes){unsent->data + len, unsent->len - len};
    return (ssize_t)len;
}

static void add_headers(Arena *arena, struct MHD_Response *answer, const WebResponse *response) {
    const char *const headers[][2] = {
        {"Connection", "close"},
        {"Content-Type", response->type},
        {"Cache-Control", response->is_static ? "private, max-age=31536000, immutable" : "private, no-cache"},
        {"Content-Security-Policy", POLICY},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"X-Accel-Buffering", response->more ? "no" : NULL},
        {"Location", response->location},
        {"Content-Disposition",
         response->file_name ? str_format(arena, "attachment; filename=\"%s\"", response->file_name) : NULL},
        {"WWW-Authenticate",
         response->status == HTTP_UNAUTHORIZED ? "Basic realm=\"custody\", charset=\"UTF-8\"" : NULL},
        {"Allow", response->status == HTTP_METHOD_NOT_ALLOWED ? "GET, HEAD" : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (headers[i][1])
            libmicrohttpd.MHD_add_response_header(answer, headers[i][0], headers[i][1]);
}

static enum MHD_Result answer_request(void *context, struct MHD_Connection *http, const char *path,
                                      const char *method, const char *version, const char *upload,
                                      size_t *upload_size, void **state) {
    (void)path, (void)version, (void)upload, (void)upload_size, (void)state;
    WebConnection *connection = context;
    set_deadline(PAGE_SECONDS, LAST_WORDS("503 Service Unavailable",
                                          "This page took too long. Narrow its filters, or try again."));
    connection->request.method = method;
    libmicrohttpd.MHD_get_connection_values(http, MHD_HEADER_KIND, keep_header, connection);
    WebResponse *response = &connection->response;
    *response = web_answer(connection->arena, connection->site, &connection->request);
    set_deadline(ANSWER_SECONDS, NULL);
    connection->unsent = response->body;
    struct MHD_Response *answer =
        response->more ? libmicrohttpd.MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, PIECE_BYTES,
                                                                         read_body, connection, NULL)
                       : libmicrohttpd.MHD_create_response_from_buffer(
                             response->body.len, (void *)response->body.data, MHD_RESPMEM_PERSISTENT);
    if (!answer)
        return MHD_NO;
    add_headers(connection->arena, answer, response);
    enum MHD_Result result = libmicrohttpd.MHD_queue_response(http, response->status, answer);
    libmicrohttpd.MHD_destroy_response(answer);
    return result;
}

static void note_closing(void *context, struct MHD_Connection *http, void **state,
                         enum MHD_ConnectionNotificationCode event) {
    (void)http, (void)state;
    ((WebConnection *)context)->closed = event == MHD_CONNECTION_NOTIFY_CLOSED;
}

bool connections_prepare(Error *err) {
    return load_libmicrohttpd(err);
}

void connection_serve(const Site *site, int fd) {
    WebConnection connection = {.arena = arena_new(NULL, "request"), .site = site};
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    char host[NI_MAXHOST];
    /* A browser opens connections that it may never use, and those get no answer. */
    if (getpeername(fd, (struct sockaddr *)&peer, &size) != 0 ||
        getnameinfo((struct sockaddr *)&peer, size, host, sizeof host, NULL, 0, NI_NUMERICHOST) != 0 ||
        poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)SECONDS(REQUEST_SECONDS)) <= 0)
        _exit(0);
    connection.request.peer = host;
    connection.request.local = str_or(tcp_local_address(connection.arena, fd), site->address);
    client = fd;
    signal(SIGALRM, give_up);
    set_deadline(REQUEST_SECONDS, LAST_WORDS("408 Request Timeout", "The request did not arrive in time."));
    struct MHD_Daemon *server = libmicrohttpd.MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, answer_request, &connection,
        MHD_OPTION_URI_LOG_CALLBACK, keep_target, &connection, MHD_OPTION_NOTIFY_CONNECTION, note_closing,
        &connection, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)STALL_SECONDS, MHD_OPTION_END);
    if (!server || libmicrohttpd.MHD_add_connection(server, fd, (struct sockaddr *)&peer, size) != MHD_YES)
        _exit(1);
    while (!connection.closed && libmicrohttpd.MHD_run_wait(server, (int)SECONDS(1)) == MHD_YES)
        continue;
    _exit(0);
}
