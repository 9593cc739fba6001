#include "query/filter.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/period.h"
#include "git/ref_kind.h"
#include "ledger/pushes.h"
#include "ledger/search.h"
#include "model/cluster_name.h"

enum { SHORTEST_COMMIT = 4 };

static const char *option(const ListRequest *request, const char *name) {
    const Strings *values = map_get(request->options, name);
    return values && values->len ? values->items[values->len - 1] : NULL;
}

static bool read_period(const ListRequest *request, const char *name, Period *period, Error *err) {
    const char *text = option(request, name);
    if (!text || period_parse(request->arena, text, clock_now(), period, err))
        return true;
    error_prefix(err, "%s%s", request->dashes, name);
    err->kind = ERROR_INVALID;
    return false;
}

static bool read_times(const ListRequest *request, ListFilter *filter, Error *err) {
    Period since = {0}, until = {.last = INT64_MAX};
    if (!read_period(request, "since", &since, err) || !read_period(request, "until", &until, err))
        return false;
    filter->since = option(request, "since") ? time_format(request->arena, since.first) : NULL;
    filter->until = option(request, "until") ? time_format(request->arena, until.last) : NULL;
    return since.first <= until.last ||
           fail_at(err, NOWHERE, "%ssince (%s) is later than %suntil (%s)", request->dashes, filter->since,
                   request->dashes, filter->until);
}

static bool read_number(const ListRequest *request, const char *name, int64_t *number, Error *err) {
    const char *text = option(request, name);
    *number = 0;
    return !text || (str_to_int(text, number) && *number > 0) ||
           fail_at(err, NOWHERE, "%s%s takes a whole number from 1 up, not '%s'", request->dashes, name,
                   text);
}

static bool read_choices(const ListRequest *request, const char *name, const char *choices, Strings *chosen,
                         Error *err) {
    const Strings *values = map_get(request->options, name);
    Strings known = str_split(request->arena, choices, '|');
    vec_push(request->arena, &known, NULL);
    *chosen = values ? *values : (Strings){0};
    vec_each (value, chosen)
        if (!words_contain(known.items, value))
            return fail_at(err, NOWHERE, "%s%s must be %s, not '%s'", request->dashes, name,
                           str_alternatives(request->arena, known.items), value);
    return true;
}

bool filter_read_object(Arena *arena, const char *text, ObjectName *object, Error *err) {
    *object = (ObjectName){.name = text};
    return (*text && !strchr(text, '/')) || object_name_parse(arena, text, object, err);
}

/* A list of changes has only the moves, unless the question is about a push or is a search by name. */
static void choose_changes(const ListRequest *request, ListFilter *filter) {
    bool searches = request->object && (!filter->object.kind || glob_is_pattern(request->object));
    if (strings_contain(&filter->changes, "all"))
        filter->changes = (Strings){0};
    else if (!filter->changes.len && !searches && !filter->push && !filter->commits.len)
        vec_push(request->arena, &filter->changes, "moved");
}

bool filter_read(const ListRequest *request, ListFilter *filter, Error *err) {
    Arena *arena = request->arena;
    const char *cluster = option(request, "cluster"), *commit = option(request, "commit");
    *filter = (ListFilter){
        .pusher = option(request, "pusher"),
        .ref = option(request, "ref"),
        .push = option(request, "push"),
        .namespace = option(request, "namespace"),
        .kind = option(request, "kind"),
        .cluster = !cluster || strstr(cluster, "//") ? cluster : path_display(path_clean(arena, cluster)),
        .owner = option(request, "owner"),
        .rule = option(request, "rule"),
    };
    if (commit)
        vec_push(arena, &filter->commits, commit);
    filter->hide_imports = !option(request, "imported") && !filter->push && !commit;
    int64_t limit, push;
    if (!read_times(request, filter, err) || !read_number(request, "limit", &limit, err) ||
        !read_number(request, "push", &push, err) || !read_number(request, "before", &filter->before, err) ||
        !read_choices(request, "change", CHANGE_CHOICES, &filter->changes, err) ||
        !read_choices(request, "verdict", VERDICT_CHOICES, &filter->verdicts, err) ||
        (request->object && !filter_read_object(arena, request->object, &filter->object, err)))
        return false;
    filter->limit = (size_t)limit;
    choose_changes(request, filter);
    return true;
}

static bool resolve_cluster(Arena *arena, Ledger *ledger, const char **cluster, Error *err) {
    Strings all, current;
    const char *found = *cluster;
    if (!ledger_names(arena, ledger, NAMES_OF_CLUSTERS, &all, err) ||
        !ledger_names(arena, ledger, CURRENT_NAMES_OF_CLUSTERS, &current, err) ||
        (!strings_contain(&all, found) && !cluster_name_pick(arena, *cluster, &current, &found, err)) ||
        (!found && !cluster_name_pick(arena, *cluster, &all, &found, err)))
        return false;
    *cluster = found ? ledger_current_name(arena, ledger, found) : *cluster;
    return true;
}

/* Returns the first tip on the way from `commit` to `tip` that a push deployed, or NULL. */
static const char *deployed_with(Arena *arena, const Workspace *workspace, const char *commit,
                                 const char *tip) {
    Error ignored = error_in(arena);
    Strings later;
    Map descendants = {0};
    map_put(arena, &descendants, commit, NULL);
    if (!repo_is_ancestor(workspace->repo, commit, tip) ||
        !repo_range(arena, workspace->repo, commit, tip, WALK_ALL, &later, &ignored))
        return NULL;
    vec_each (id, &later) {
        const Commit *next = repo_commit(arena, workspace->repo, id, &ignored);
        for (size_t i = 0; next && i < next->parents.len; i++)
            if (map_has(&descendants, next->parents.items[i]))
                map_put(arena, &descendants, id, NULL);
        if (map_has(&descendants, id) && ledger_deployed_commit(workspace->ledger, id))
            return id;
    }
    return NULL;
}

static bool resolve_commit(Arena *arena, Workspace *workspace, const char *rev, Strings *commits,
                           Error *err) {
    const char *commit = repo_resolve(arena, workspace->repo, rev, err);
    *commits = (Strings){0};
    vec_push(arena, commits, commit ? commit : str_lower(arena, rev));
    /* A commit that was refused or collected is in the ledger alone. */
    if (!commit)
        return (strlen(rev) >= SHORTEST_COMMIT && !rev[strspn(rev, "0123456789abcdefABCDEF")]) ||
               fail_at(err, NOWHERE, "'%s' names no commit, branch or tag", rev);
    const char *tag = repo_ref(arena, workspace->repo, str_format(arena, "refs/tags/%s", rev));
    if (tag)
        strings_add(arena, commits, tag);
    if (ledger_deployed_commit(workspace->ledger, commit))
        return true;
    Landings tips;
    if (!ledger_tips(arena, workspace->ledger, &tips, err))
        return false;
    vec_each_ref (tip, &tips) {
        bool deploys = tip->id && ref_is_branch(tip->ref) && enforcement_deploys(tip->enforcement);
        const char *deployed = deploys ? deployed_with(arena, workspace, commit, tip->id) : NULL;
        if (deployed)
            strings_add(arena, commits, deployed);
    }
    return true;
}

bool filter_resolve(Arena *arena, Workspace *workspace, ListFilter *filter, Error *err) {
    return (!filter->cluster || resolve_cluster(arena, workspace->ledger, &filter->cluster, err)) &&
           (!filter->commits.len ||
            resolve_commit(arena, workspace, filter->commits.items[0], &filter->commits, err));
}
