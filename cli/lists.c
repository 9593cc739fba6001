#include "cli/lists.h"

#include <sys/resource.h>

#include "base/file.h"
#include "config/repositories.h"
#include "import/import.h"
#include "ledger/pushes.h"
#include "ledger/search.h"
#include "query/export.h"

enum { MOST_NAMES = 12 };

bool cli_list_filter(Invocation *call, const char *object, ListFilter *filter) {
    return filter_read(&(ListRequest){call->arena, &call->options, "--", object}, filter, &call->err);
}

bool cli_confirm_landings(Invocation *call, Workspace *workspace) {
    Error err = error_in(call->arena);
    /* Someone who may only read still gets all that is recorded. */
    if (ledger_confirm(workspace->ledger, workspace->repo, &err))
        return true;
    cli_say(call, "the newest push is missing, as its landing cannot be recorded: %s", err.message);
    return false;
}

Ledger *cli_current_ledger(Invocation *call, Workspace *workspace) {
    Ledger *ledger = workspace_ledger(workspace, LEDGER_READ, &call->err);
    Error err = error_in(call->arena);
    if (ledger && cli_confirm_landings(call, workspace) && !import_cluster_names(workspace, &err))
        cli_say(call, "clusters may have earlier names, as the config's cannot be recorded: %s", err.message);
    return ledger;
}

bool cli_has_ledger(const Workspace *workspace) {
    return workspace->state_dir && file_exists(workspace_state_file(workspace, "ledger.db"));
}

const char *cli_current_cluster(Invocation *call, Workspace *workspace) {
    const char *name = cli_cluster(call);
    Ledger *ledger = name && cli_has_ledger(workspace) ? cli_current_ledger(call, workspace) : NULL;
    return ledger ? ledger_current_name(call->arena, ledger, name) : name;
}

static bool list_repositories(Invocation *call, Strings *dirs) {
    const Config *config = config_load(call->arena, NULL, &call->err);
    if (!config)
        return false;
    *dirs = config_repositories(call->arena, config);
    return dirs->len > 0 ||
           fail(&call->err, "--all-repositories needs guarded repositories under `repositories` in the "
                            "server's config, as in `repositories: [/srv/git/*.git]`");
}

bool cli_each_workspace(Invocation *call,
                        bool (*visit)(Invocation *call, Workspace *workspace, const char *name,
                                      void *context),
                        void *context) {
    Strings dirs = {0};
    bool ok;
    if (cli_flag(call, "all-repositories")) {
        ok = list_repositories(call, &dirs);
    } else {
        Workspace *workspace = cli_workspace(call);
        ok = workspace && visit(call, workspace, NULL, context);
    }
    if (!ok)
        cli_failed(call);
    vec_each (dir, &dirs) {
        Arena *arena = arena_new(call->arena, "repository");
        Workspace *workspace = workspace_open(arena, dir, &call->err);
        if (!workspace || !visit(call, workspace, dir, context)) {
            cli_say(call, "left out %s: %s", dir, error_format(&call->err));
            ok = false;
        }
        arena_free(arena);
    }
    return ok;
}

/* Whether a filter with this value would take `name`. */
static bool goes_by(Arena *arena, NameKind kind, const char *name, const char *value) {
    if (kind == NAMES_OF_OWNERS &&
        (str_ends(name, str_format(arena, "/%s", value)) || str_ends(value, str_format(arena, "/%s", name))))
        return true;
    if (kind == NAMES_OF_PUSHERS && (str_starts(name, str_format(arena, "%s <", value)) ||
                                     str_ends(name, str_format(arena, " <%s>", value))))
        return true;
    return str_eq(name, value);
}

/* Says what the option could have been, if nothing in the ledger goes by its value. */
static void suggest_names(Invocation *call, Ledger *ledger, NameKind kind, const char *what,
                          const char *value) {
    Strings names;
    if (!value || !ledger_names(call->arena, ledger, kind, &names, &call->err) || names.len == 0)
        return;
    vec_each (name, &names)
        if (goes_by(call->arena, kind, name, value))
            return;
    bool few = names.len <= MOST_NAMES;
    vec_push(call->arena, &names, NULL);
    cli_say(call, "the ledger knows no %s '%s'; try %s", what, value,
            few ? str_alternatives(call->arena, names.items) : str_nearest(value, names.items));
}

typedef struct {
    LedgerListing *listing;
    const ListFilter *asked;
    ListFilter resolved; /* for the last ledger */
    Ledger *ledger;      /* if there is only one */
    size_t ledgers;
} ListedLedgers;

/* The rows of all ledgers are merged as they are printed, so each ledger outlives its workspace. */
static bool keep_ledger_open(Invocation *call, Workspace *workspace) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    workspace->ledger =
        ledger_open(call->arena, workspace_state_file(workspace, "ledger.db"), LEDGER_READ, &call->err);
    return workspace->ledger;
}

static bool gather(Invocation *call, Workspace *workspace, const char *name, void *context) {
    ListedLedgers *listed = context;
    listed->resolved = *listed->asked;
    Ledger *ledger = !name || keep_ledger_open(call, workspace) ? cli_current_ledger(call, workspace) : NULL;
    if (!ledger || !filter_resolve(call->arena, workspace, &listed->resolved, &call->err) ||
        !listing_add(listed->listing, ledger, &listed->resolved, name, &call->err))
        return false;
    listed->ledger = name ? NULL : ledger;
    listed->ledgers++;
    return true;
}

size_t cli_print_listing(Invocation *call, LedgerListing *listing, TableFormat format) {
    ListExport *export = export_new(call->arena, listing, format);
    for (Bytes piece; (piece = export_next(export)).data; cli_flush(call))
        buf_add(&call->out, piece.data, piece.len);
    return export->printer.rows;
}

int cli_print_list(Invocation *call, ListKind kind, const ListFilter *filter, const char *nothing) {
    ListedLedgers listed = {.listing = listing_new(call->arena, kind), .asked = filter};
    bool whole = cli_each_workspace(call, gather, &listed);
    if (listed.ledgers == 0)
        return EXIT_CANNOT_RUN;
    TableFormat format = (TableFormat)cli_choice(call, "format");
    if (cli_print_listing(call, listed.listing, format) == 0 && format == TABLE_TEXT) {
        cli_say(call, "%s", nothing);
        if (listed.ledger) {
            suggest_names(call, listed.ledger, NAMES_OF_CLUSTERS, "cluster", listed.resolved.cluster);
            suggest_names(call, listed.ledger, NAMES_OF_OWNERS, "owner", filter->owner);
            suggest_names(call, listed.ledger, NAMES_OF_PUSHERS, "pusher", filter->pusher);
        }
    }
    return whole ? EXIT_DONE : EXIT_CANNOT_RUN;
}
