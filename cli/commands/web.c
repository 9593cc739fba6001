#include "cli/cli.h"
#include "web/site.h"

static int run(Invocation *call) {
    const Site *site =
        site_open(call->arena, &call->args, cli_directory(call), cli_option(call, "listen"), &call->err);
    if (!site)
        return cli_failed(call);
    size_t count = site_repositories(call->arena, site).len;
    cli_say(call, "serving %zu repositor%s at http://%s%s/", count, count == 1 ? "y" : "ies", site->address,
            site->base);
    return site_serve(site, &call->err) ? EXIT_DONE : cli_failed(call);
}

const Command web_command = {
    .name = "web",
    .summary = "show pushes, history and owners in a browser",
    .arguments = "[REPO...]",
    .max_args = SIZE_MAX,
    .description = "Serves a read-only web page until it is stopped. It shows the repositories that you "
                   "name. If you name none, it shows those that the server's config lists, or else the one "
                   "at -C. On an address that others can reach, or with web.url in the "
                   "config, it needs "
                   "web.auth.",
    .example = "custody web /srv/git/fleet.git",
    .options = (const Option[]){{"listen", "ADDRESS:PORT",
                                 "where to listen (default: web.listen, else " WEB_DEFAULT_ADDRESS ")"},
                                {0}},
    .run = run,
};
