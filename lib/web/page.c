#include "web/page.h"

#include "base/attempt.h"
#include "base/json.h"
#include "base/url.h"
#include "config/repositories.h"

/* A render has to end while its page can still say so. */
enum { RENDER_SECONDS = 20, REFRESH_SECONDS = 30 };

#define HTML "text/html; charset=utf-8"

Page page_new(Arena *arena, const Site *site, WebRequest *request) {
    Page page = {
        .arena = arena, .site = site, .request = request, .view = view_new(arena), .err = error_in(arena)};
    view_text(page.view, "base", site->base);
    view_text(page.view, "style", site->style);
    view_text(page.view, "tab", NULL);
    view_text(page.view, "q", NULL);
    return page;
}

Page page_for_repository(const Page *page, const char *git_dir) {
    Page other = *page;
    other.git_dir = git_dir;
    other.name = repository_name(page->arena, git_dir, &page->served);
    other.workspace = NULL;
    return other;
}

bool page_open_repository(Page *page) {
    page->workspace = workspace_open(page->arena, page->git_dir, &page->err);
    limits.seconds = limits.seconds < RENDER_SECONDS ? limits.seconds : RENDER_SECONDS;
    if (page->workspace && workspace_ledger(page->workspace, LEDGER_READ, &page->err))
        return true;
    page->response.status = HTTP_SERVER_ERROR;
    return false;
}

void page_show_navigation(Page *page) {
    View *repository = view_part(page->view, "repository");
    view_text(repository, "name", page->name);
    view_text(repository, "href", page_link(page, "%s", ""));
    view_text(page->view, "search", page_link(page, "/search"));
}

const char *page_link(const Page *page, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *rest = str_vformat(page->arena, format, args);
    va_end(args);
    return str_concat(page->arena, WORDS(page->site->base, page->name ? "/r/" : "",
                                         url_escape(page->arena, str_or(page->name, ""), "/"), rest));
}

const char *page_escape(const Page *page, const char *text) {
    return url_escape(page->arena, text, "");
}

const char *page_link_with(const Page *page, const char *name, const char *value) {
    Strings pairs = {0};
    vec_each (param, &page->request->params) {
        const Strings *values = param.value;
        for (size_t i = 0; i < values->len && !str_eq(param.key, name) && !str_eq(param.key, "before"); i++)
            vec_push(page->arena, &pairs,
                     str_format(page->arena, "%s=%s", page_escape(page, param.key),
                                url_escape(page->arena, values->items[i], "/:")));
    }
    if (value)
        vec_push(page->arena, &pairs,
                 str_format(page->arena, "%s=%s", name, url_escape(page->arena, value, "/:")));
    return str_format(page->arena, "?%s", str_join(page->arena, &pairs, "&"));
}

const char *page_link_to_object(const Page *page, Identity id) {
    const char *written = identity_format(page->arena, (Identity){id.group, id.kind, "", ""});
    return page_link(page, "/objects/%s/%s/%s",
                     page_escape(page, str_copy_n(page->arena, written, strlen(written) - 1)),
                     page_escape(page, str_or(id.namespace, "-")), page_escape(page, id.name));
}

const char *page_link_to_owner(const Page *page, const char *cluster, const char *owner) {
    return page_link(page, "/tree?%s%s%sowner=%s#chosen", cluster ? "cluster=" : "",
                     url_escape(page->arena, str_or(cluster, ""), "/:"), cluster ? "&" : "",
                     url_escape(page->arena, owner, "/:"));
}

bool page_format(Page *page, PageFormat last, PageFormat *format) {
    const char *names[] = {"html", "json", last == AS_CSV ? "csv" : NULL, NULL};
    const char *asked = str_or(request_param(page->request, "format"), "html");
    int index = str_index(asked, names);
    *format = index < 0 ? AS_HTML : (PageFormat)index;
    return index >= 0 || page_fail(page, HTTP_BAD_REQUEST, "format must be %s, not '%s'",
                                   str_alternatives(page->arena, names), asked);
}

static Buf start_page(Page *page, const char *template, const char *title) {
    bool refreshes = request_param(page->request, "refresh");
    view_text(page->view, "title", title);
    view_number(page->view, "refresh", refreshes ? REFRESH_SECONDS : 0);
    view_text(page->view, "refresh_href", page_link_with(page, "refresh", refreshes ? NULL : "on"));
    view_text(page->view, "json", page_link_with(page, "format", "json"));
    view_text(page->view, "csv", page_link_with(page, "format", "csv"));
    view_time(page->view, "now", clock_now());
    Buf out = buf_new(page->arena);
    markup_render(&out, page->site->markup, "top", page->view);
    markup_render(&out, page->site->markup, template, page->view);
    page->response.type = HTML;
    return out;
}

bool page_show(Page *page, const char *template, const char *title) {
    Buf out = start_page(page, template, title);
    markup_render(&out, page->site->markup, "bottom", page->view);
    page->response.body = buf_bytes(&out);
    return true;
}

typedef struct {
    Page *page;
    const char *template;
    bool (*fill)(Page *page, const void *context);
    const void *context;
    bool filled, sent;
} PageRest;

static void fill_rest(void *context) {
    PageRest *rest = context;
    rest->filled = rest->fill(rest->page, rest->context);
}

static Bytes send_rest(void *context) {
    PageRest *rest = context;
    Page *page = rest->page;
    if (rest->sent)
        return (Bytes){0};
    rest->sent = true;
    if (!attempt(fill_rest, rest, &page->err) || !rest->filled)
        view_text(page->view, "failure", error_format(&page->err));
    attempt_stop_clock();
    Buf out = buf_new(page->arena);
    markup_render(&out, page->site->markup, rest->template, page->view);
    markup_render(&out, page->site->markup, "bottom", page->view);
    return buf_bytes(&out);
}

bool page_show_with_rest(Page *page, const char *template, const char *title, const char *rest,
                         bool (*fill)(Page *page, const void *context), const void *context) {
    Buf out = start_page(page, template, title);
    page->response.body = buf_bytes(&out);
    page->response.more = send_rest;
    page->response.context =
        arena_copy(page->arena, &(PageRest){page, rest, fill, context, false, false}, sizeof(PageRest));
    return true;
}

bool page_send_json(Page *page, Bytes json) {
    page->response.type = "application/json";
    page->response.body = json;
    return true;
}

bool page_redirect(Page *page, const char *location) {
    page->response =
        (WebResponse){.status = HTTP_FOUND, .type = HTML, .location = location, .body = bytes_of("")};
    return true;
}

bool page_fail(Page *page, WebStatus status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    error_set(&page->err, ERROR_INVALID, NOWHERE, "%s", str_vformat(page->arena, format, args));
    va_end(args);
    page->response.status = status;
    return false;
}

static const char *error_title(WebStatus status) {
    switch (status) {
    case HTTP_UNAUTHORIZED:
        return "Log in first";
    case HTTP_FORBIDDEN:
    case HTTP_MISDIRECTED:
        return "Not this way";
    case HTTP_NOT_FOUND:
        return "Not found";
    case HTTP_UNAVAILABLE:
        return "That is too much for one page";
    case HTTP_SERVER_ERROR:
        return "This page cannot be made";
    default:
        return "That request is not understood";
    }
}

void page_show_error(Page *page) {
    attempt_stop_clock();
    WebStatus status = page->response.status;
    if (status <= HTTP_OK)
        status = page->err.kind == ERROR_INVALID ? HTTP_BAD_REQUEST : HTTP_SERVER_ERROR;
    page->response = (WebResponse){.status = status};
    const char *message = error_format(&page->err), *format = request_param(page->request, "format");
    if (str_eq(format, "json") || str_eq(format, "csv")) {
        Buf out = buf_new(page->arena);
        json_print(&out, json_pack("{so}", "error", json_text(message)));
        page_send_json(page, buf_bytes(&out));
        return;
    }
    view_number(page->view, "status", status);
    view_text(page->view, "message", message);
    page_show(page, "error", error_title(status));
}
