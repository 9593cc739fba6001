/* What `custody web` serves, and on what terms. It is set up once, and each request's process inherits it. */
#pragma once

#include "config/web.h"
#include "web/view.h"

#define WEB_DEFAULT_ADDRESS "127.0.0.1:9618"

typedef struct {
    const Config *config;
    Strings named; /* the git directories to serve; none for those that the config lists at each request */
    const Markup *markup;
    const char *base;  /* the path of web.url, which every link starts with; "" if there is none */
    const char *style; /* the style sheet's address, which changes with its content */
    int listener;
    const char *address; /* that it listens on */
} Site;

/* Serves `dirs`, else the server's repositories, else `fallback`. `listen` may be NULL. Fails rather than let
 * others reach the pages without a login. */
const Site *site_open(Arena *arena, const Strings *dirs, const char *fallback, const char *listen,
                      Error *err);

/* Returns the git directories that are served now. */
Strings site_repositories(Arena *arena, const Site *site);

/* Answers requests until SIGTERM or SIGINT, each in a process of its own. */
bool site_serve(const Site *site, Error *err);
