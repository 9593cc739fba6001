#include "web/routes.h"

#include <stdio.h>

#include "base/attempt.h"
#include "base/text.h"
#include "config/repositories.h"
#include "web/access.h"
#include "web/pages/pages.h"

#define LIST_PARAMS                                                                                          \
    "format", "limit", "before", "since", "until", "pusher", "ref", "commit", "cluster", "refresh"

typedef struct {
    const char *word; /* the segment after /r/NAME; NULL if there is none */
    size_t arguments; /* how many segments follow it */
    bool (*show)(Page *page);
    const char *const *params;
} Route;

static const Route routes[] = {
    {"pushes", 0, show_pushes, WORDS(LIST_PARAMS, "verdict", "rule", "imported")},
    {"pushes", 1, show_push, WORDS("format", "cluster", "rule")},
    {"commits", 1, show_commit, WORDS("format")},
    {"history", 0, show_history,
     WORDS(LIST_PARAMS, "object", "change", "owner", "namespace", "kind", "push")},
    {"objects", 3, show_object, WORDS(LIST_PARAMS, "change")},
    {"tree", 0, show_tree, WORDS("format", "at", "cluster", "owner")},
    {"rules", 1, show_rule, NULL},
    {"search", 0, show_search, WORDS("q")},
    {NULL, 0, show_overview, WORDS("format", "refresh")},
};

void web_log(Arena *arena, const WebRequest *request, const char *message) {
    fprintf(
        stderr, "custody: %s\n",
        text_line(arena, str_format(arena, "%.200s from %s: %s", request->target, request->peer, message)));
}

static bool follow(Page *page, const Route *route) {
    vec_each (param, &page->request->params)
        if (!words_contain(route->params, param.key))
            return page_fail(page, HTTP_BAD_REQUEST, "this page has no parameter '%s'; it takes %s",
                             param.key,
                             route->params ? str_alternatives(page->arena, route->params) : "none");
    view_text(page->view, "tab", str_or(route->word, "overview"));
    return route->show(page);
}

/* Returns the route that the path has after its first `taken` segments, or NULL. */
static const Route *route_after(const Strings *path, size_t taken) {
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++)
        if (route->word ? path->len == taken + 1 + route->arguments && str_eq(path->items[taken], route->word)
                        : path->len == taken)
            return route;
    return NULL;
}

/* A link may have been made while its name was unique. */
static bool offer_choice(Page *page, const char *name, const Strings *dirs, size_t taken) {
    Buf rest = buf_new(page->arena);
    for (size_t i = taken; i < page->request->path.len; i++)
        buf_printf(&rest, "/%s", page_escape(page, page->request->path.items[i]));
    vec_each (dir, dirs) {
        Page other = page_for_repository(page, dir);
        view_add_link(page->view, "choices", other.name, page_link(&other, "%s", rest.data));
    }
    return page_fail(page, HTTP_NOT_FOUND, "several repositories are called %s", name);
}

/* NAME may have slashes, so each split of the path into a name and a route is tried. */
static bool route_in_repository(Page *page) {
    const Strings *path = &page->request->path;
    for (size_t taken = path->len; taken > 1; taken--) {
        const Route *route = route_after(path, taken);
        const char *name = str_join(page->arena, &(Strings){path->items + 1, taken - 1, 0}, "/");
        Strings called = {0};
        vec_each (dir, &page->served)
            if (route && repository_is_called(dir, name))
                vec_push(page->arena, &called, dir);
        if (called.len > 1)
            return offer_choice(page, name, &called, taken);
        if (called.len == 0)
            continue;
        *page = page_for_repository(page, called.items[0]);
        page->arguments = path->items + taken + (route->word != NULL);
        page_show_navigation(page);
        return page_open_repository(page) && follow(page, route);
    }
    return page_fail(page, HTTP_NOT_FOUND, "no repository that is served here has a page at this address");
}

/* The style sheet and the icon are open to all, since the page that asks for a login uses them. */
static bool send_static(Page *page) {
    const Strings *path = &page->request->path;
    const char *name = path->len == 1 ? path->items[0] : "";
    if (!str_eq(name, "style.css") && !str_eq(name, "icon.svg"))
        return false;
    page->response =
        (WebResponse){.status = HTTP_OK,
                      .type = str_ends(name, ".css") ? "text/css; charset=utf-8" : "image/svg+xml",
                      .is_static = true,
                      .body = bytes_of(markup_file(page->arena, name))};
    return true;
}

static bool is_passed(Page *page, WebStatus status) {
    page->response.status = status;
    return status == HTTP_OK;
}

static bool check_method(Page *page) {
    const WebRequest *request = page->request;
    if (!str_eq(request->method, "GET") && !str_eq(request->method, "HEAD"))
        return page_fail(page, HTTP_METHOD_NOT_ALLOWED,
                         "these pages only read, so they take GET and HEAD alone");
    if (map_has(&request->headers, "transfer-encoding") ||
        (map_has(&request->headers, "content-length") &&
         !str_eq(request_header(request, "content-length"), "0")))
        return page_fail(page, HTTP_CONTENT_TOO_LARGE, "a request may have no body");
    return true;
}

static bool route(Page *page) {
    const char *user;
    if (!is_passed(page, request_parse(page->arena, page->request, page->site->base, &page->err)) ||
        !check_method(page))
        return false;
    WebStatus access = access_check(page->arena, page->site, page->request, &user, &page->err);
    if (access != HTTP_MISDIRECTED && access != HTTP_BAD_REQUEST && send_static(page))
        return true;
    if (!is_passed(page, access))
        return false;
    view_text(page->view, "user", user);
    view_text(page->view, "search", page_link(page, "/search"));
    page->served = site_repositories(page->arena, page->site);
    const Strings *path = &page->request->path;
    if (path->len && str_eq(path->items[0], "r"))
        return route_in_repository(page);
    const Route *found = route_after(path, 0);
    return found && (found->show == show_overview || found->show == show_search)
               ? follow(page, found)
               : page_fail(page, HTTP_NOT_FOUND, "there is no page at this address");
}

typedef struct {
    Page page;
    bool shown;
} Routing;

static void try_route(void *context) {
    Routing *routing = context;
    routing->shown = route(&routing->page);
}

WebResponse web_answer(Arena *arena, const Site *site, WebRequest *request) {
    Routing *routing = NEW(arena, Routing);
    Page *page = &routing->page;
    *page = page_new(arena, site, request);
    if (!attempt(try_route, routing, &page->err))
        page->response.status = page->err.kind == ERROR_LIMIT ? HTTP_UNAVAILABLE : HTTP_SERVER_ERROR;
    if (routing->shown)
        return page->response;
    page_show_error(page);
    WebStatus status = page->response.status;
    if (status == HTTP_UNAUTHORIZED && map_has(&request->headers, "authorization"))
        web_log(arena, request, "wrong name or password");
    else if (status >= HTTP_SERVER_ERROR || status == HTTP_FORBIDDEN || status == HTTP_MISDIRECTED)
        web_log(arena, request, error_format(&page->err));
    return page->response;
}
