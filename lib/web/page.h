/* What every page has: its request, its repository, its view, and the ways to link and to answer. */
#pragma once

#include "web/request.h"
#include "web/site.h"
#include "workspace/workspace.h"

typedef struct Page Page;
struct Page {
    Arena *arena;
    const Site *site;
    WebRequest *request;
    Strings served;               /* git directories */
    const char *git_dir, *name;   /* NULL on a page about all repositories */
    Workspace *workspace;         /* with its ledger open */
    const char *const *arguments; /* the segments of the path that the route leaves open */
    View *view;
    WebResponse response;
    Error err;
};

Page page_new(Arena *arena, const Site *site, WebRequest *request);
/* Returns a copy of the page that is about one of the served repositories, which is not opened yet. */
Page page_for_repository(const Page *page, const char *git_dir);
bool page_open_repository(Page *page);
/* Adds the repository's name and tabs to the top of the page. */
void page_show_navigation(Page *page);

/* Returns the address of a page of the repository, or of the site if the page has none. */
const char *page_link(const Page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns `text` as a path segment or a parameter's value. */
const char *page_escape(const Page *page, const char *text);
/* Returns the page's own query with one parameter set, or with NULL dropped, and from its first row. */
const char *page_link_with(const Page *page, const char *name, const char *value);
const char *page_link_to_object(const Page *page, Identity id);
/* `cluster` may be NULL. */
const char *page_link_to_owner(const Page *page, const char *cluster, const char *owner);

typedef enum { AS_HTML, AS_JSON, AS_CSV } PageFormat;

/* Reads `format`, which may be at most `last`. */
bool page_format(Page *page, PageFormat last, PageFormat *format);

/* Each of these sets the response, and is true. */
bool page_show(Page *page, const char *template, const char *title);
/* Sends the page at once, and then the template `rest` for whatever slow work `fill` puts into its view. If
 * that fails, its view gets `failure`. */
bool page_show_with_rest(Page *page, const char *template, const char *title, const char *rest,
                         bool (*fill)(Page *page, const void *context), const void *context);
bool page_send_json(Page *page, Bytes json);
bool page_redirect(Page *page, const char *location);

/* Sets the status and the error, and is false. A page that only sets the error gets 400 for an ERROR_INVALID,
 * and else 500. */
bool page_fail(Page *page, WebStatus status, const char *format, ...) PRINTF_LIKE(3, 4);
void page_show_error(Page *page);
