#include "web/site.h"

#include "base/url.h"
#include "config/repositories.h"
#include "net/tcp.h"
#include "web/access.h"
#include "workspace/workspace.h"

static bool add_repository(Arena *arena, Site *site, const char *dir, Error *err) {
    Arena *scratch = arena_new(arena, "repository");
    Workspace *workspace = workspace_open_unconfigured(scratch, dir, err);
    bool ok = workspace && workspace_ledger(workspace, LEDGER_COPY, err);
    if (ok)
        strings_add(arena, &site->named, str_copy(arena, workspace->repo->git_dir));
    arena_free(scratch);
    return ok;
}

static bool choose_repositories(Arena *arena, Site *site, const Strings *dirs, const char *fallback,
                                Error *err) {
    if (!(site->config = config_load(arena, NULL, err)))
        return false;
    vec_each (dir, dirs)
        if (!add_repository(arena, site, dir, err))
            return false;
    if (!dirs->len && !site->config->repositories.len && !add_repository(arena, site, fallback, err))
        return false;
    return site->named.len != 1 || (site->config = config_load(arena, site->named.items[0], err));
}

/* With several repositories only the server's config counts, which must not drop a login that one asks for.
 */
static bool check_no_login_is_lost(Arena *arena, const Site *site, Error *err) {
    Strings dirs = site_repositories(arena, site);
    vec_each (dir, &dirs) {
        const Config *own = config_load(arena, dir, &(Error){.arena = arena});
        if (own && (own->web->url || web_has_auth(own->web)))
            return fail(err,
                        "the config of %s has web.url or web.auth, but only the server's counts here; put "
                        "web.auth there, "
                        "or name this repository alone",
                        dir);
    }
    return true;
}

static bool check_login(Arena *arena, const Site *site, const char *address, Error *err) {
    const WebConfig *web = site->config->web;
    if (web_has_auth(web))
        return !web->password_file || passwords_check(arena, web->password_file, err);
    bool names_host = strrchr(address, ':') && strrchr(address, ':') != address;
    if (web->url || (names_host && !host_is_loopback(arena, address)))
        return fail(err, "%s would let others see the history, so the config needs web.auth; see docs/web.md",
                    web->url ? "web.url" : str_format(arena, "listening on %s", address));
    return check_no_login_is_lost(arena, site, err);
}

const Site *site_open(Arena *arena, const Strings *dirs, const char *fallback, const char *listen,
                      Error *err) {
    ledger_forbid_writes();
    Site *site = NEW(arena, Site);
    if (!choose_repositories(arena, site, dirs, fallback, err) || !(site->markup = markup_load(arena, err)))
        return NULL;
    const WebConfig *web = site->config->web;
    site->base = web->url ? url_split(arena, web->url, URL_STRICT).path : "";
    site->style = str_format(arena, "%s/style.css?v=%.8s", site->base,
                             sha256_hex(arena, bytes_of(markup_file(arena, "style.css"))));
    const char *address = str_or(listen, str_or(web->listen, WEB_DEFAULT_ADDRESS));
    if (!check_login(arena, site, address, err) ||
        (site->listener = tcp_listen(arena, address, "write PORT or ADDRESS:PORT", err)) < 0)
        return NULL;
    site->address = str_or(tcp_local_address(arena, site->listener), address);
    return site;
}

Strings site_repositories(Arena *arena, const Site *site) {
    return site->named.len ? site->named : config_repositories(arena, site->config);
}
