#include "remote/web.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/url.h"

typedef struct {
    Channel channel;
    Arena *arena;
    Login *login;
    HttpSession *session;
    const char *service, *who;
    FILE *request, *answer; /* NULL when there is none */
} WebChannel;

static void discard(FILE **file) {
    if (*file)
        fclose(*file);
    *file = NULL;
}

static bool cannot_spool(const WebChannel *self, Failure *failure) {
    return fail_for_now(self->arena, failure, "make room in $TMPDIR or /tmp",
                        "cannot write a temporary file: %s", strerror(errno));
}

/* tmpfile() would ignore TMPDIR. */
static bool open_temporary(WebChannel *self, FILE **file, Failure *failure) {
    char *path = str_format(self->arena, "%s/custody-XXXXXX", str_or(getenv("TMPDIR"), "/tmp"));
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    discard(file);
    return (fd >= 0 && (*file = fdopen(fd, "w+"))) || cannot_spool(self, failure);
}

/* A rate limit may come as a 403 too. */
static bool refuses_login(const WebChannel *self, const HttpResponse *response) {
    Failure failure;
    failure_of_status(self->arena, &failure, self->who, response, NULL);
    return failure.permanent &&
           (response->status == 401 || response->status == 403 || response->status == 404);
}

static bool refused(const WebChannel *self, const HttpResponse *response, Failure *failure) {
    const char *body = response->body.data;
    bool is_page = strcasestr(body, "<html") || strcasestr(body, "<!doctype");
    failure_of_status(self->arena, failure, self->who, response,
                      is_page ? NULL : failure_quote(self->arena, body, &self->login->secrets));
    int status = response->status;
    if (refuses_login(self, response))
        failure->advice = login_advice(self->login, status);
    failure->about_pack = status == 413;
    if (failure->about_pack)
        failure->advice = LARGE_PACK_ADVICE;
    return false;
}

static bool send_once(WebChannel *self, HttpResponse *response, Failure *failure) {
    Arena *arena = self->arena;
    const MirrorConfig *mirror = self->login->mirror;
    const char *path =
        str_format(arena, "%sgit-%s", self->request ? "" : "info/refs?service=", self->service);
    if (!open_temporary(self, &self->answer, failure))
        return false;
    HttpRequest request = {
        .method = self->request ? "POST" : "GET",
        .url = url_join(arena, self->login->url, path),
        .ca_file = mirror->ca_file,
        .proxy = mirror->proxy,
        .timeout = mirror->timeout,
        .timeout_is_silence = true,
        .upload = self->request,
        .download = self->answer,
        .session = self->session,
    };
    /* Some forges speak git only to an agent whose name starts so. */
    vec_push(arena, &request.headers, "User-Agent: git/2.0 (custody " CUSTODY_VERSION ")");
    vec_push(arena, &request.headers, "Cache-Control: no-cache");
    if (self->request) {
        vec_push(arena, &request.headers,
                 str_format(arena, "Content-Type: application/x-git-%s-request", self->service));
        vec_push(arena, &request.headers,
                 str_format(arena, "Accept: application/x-git-%s-result", self->service));
    }
    return login_authorize(self->login, &request.headers, failure) &&
           http_ask(arena, &request, response, failure);
}

/* Posts the request that was written, or with none asks for the refs. */
static bool exchange(WebChannel *self, Failure *failure) {
    if (self->request && fflush(self->request) != 0)
        return cannot_spool(self, failure);
    HttpResponse response;
    bool answered = send_once(self, &response, failure);
    while (answered && refuses_login(self, &response) && login_forget(self->login))
        answered = send_once(self, &response, failure);
    discard(&self->request);
    if (!answered)
        return false;
    if (response.status != 200)
        return refused(self, &response, failure);
    return fseeko(self->answer, 0, SEEK_SET) == 0 || cannot_spool(self, failure);
}

static size_t read_web(Channel *channel, char *buffer, size_t size, Failure *failure) {
    WebChannel *self = (WebChannel *)channel;
    if (self->request && !exchange(self, failure))
        return 0;
    size_t count = fread(buffer, 1, size, self->answer);
    if (!count)
        failure_of_last_words(self->arena, failure, self->who, "");
    return count;
}

static bool write_web(Channel *channel, Bytes data, Failure *failure) {
    WebChannel *self = (WebChannel *)channel;
    if (!self->request && !open_temporary(self, &self->request, failure))
        return false;
    return fwrite(data.data, 1, data.len, self->request) == data.len || cannot_spool(self, failure);
}

static void close_web(Channel *channel) {
    WebChannel *self = (WebChannel *)channel;
    discard(&self->request);
    discard(&self->answer);
}

/* A login page or a plain file server answers 200 too. */
static bool speaks_git(WebChannel *self, Failure *failure) {
    char start[16] = "";
    bool smart = fread(start, 1, sizeof start - 1, self->answer) && str_starts(start + 4, "# service=");
    rewind(self->answer);
    return smart || fail_for_good(self->arena, failure, "use the address that git clone takes",
                                  "%s does not answer in git's smart HTTP protocol", self->who);
}

Channel *web_channel(Login *login, HttpSession *session, const char *service, Failure *failure) {
    if (!login_locate(login, failure))
        return NULL;
    WebChannel *self = NEW(login->arena, WebChannel);
    *self = (WebChannel){
        .channel = {read_web, write_web, close_web, true},
        .arena = login->arena,
        .login = login,
        .session = session,
        .service = service,
        .who = address_authority(login->arena, &login->address),
    };
    if (exchange(self, failure) && speaks_git(self, failure))
        return &self->channel;
    close_web(&self->channel);
    return NULL;
}
