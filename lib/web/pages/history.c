/* The list of changes, and the life of one object. Both show changes under the push that made them. */
#include "ledger/owners.h"
#include "web/pages/lists.h"
#include "web/pages/pages.h"

enum { CHANGES_ON_A_PAGE = 60, MOST_FINDINGS = 100 };

/* Changes and findings, newest first, on their way into the view's `pushes`. */
typedef struct {
    Page *page;
    Map pushes; /* of View, by number */
    Map changes;
} PushGroups;

static View *group_of(PushGroups *groups, ListRow row) {
    Page *page = groups->page;
    const char *number = row_text(row, "push");
    View *group = map_get(&groups->pushes, number);
    Table push;
    if (group || !list_read_push(page, number, &push) || !push.rows.len)
        return group;
    map_put(page->arena, &groups->pushes, number, group = view_add(page->view, "pushes"));
    view_push(page, group, list_row(&push, 0));
    return group;
}

static bool is_newer(ListRow a, ListRow b) {
    int by_time = strcmp(row_text(a, "time"), row_text(b, "time"));
    return by_time ? by_time > 0 : row_number(a, "push") > row_number(b, "push");
}

static bool add_groups(Page *page, const Table *changes, const Table *findings) {
    PushGroups groups = {.page = page};
    for (size_t i = 0, j = 0; i < changes->rows.len || j < findings->rows.len;) {
        bool takes_finding =
            i == changes->rows.len ||
            (j < findings->rows.len && is_newer(list_row(findings, j), list_row(changes, i)));
        ListRow row = takes_finding ? list_row(findings, j++) : list_row(changes, i++);
        View *group = group_of(&groups, row);
        if (!group)
            return false;
        if (takes_finding)
            view_finding(page, view_add(group, "findings"), row);
        else
            view_change(page, group, &groups.changes, row);
    }
    return true;
}

bool show_history(Page *page) {
    PageFormat format;
    ListFilter filter;
    Table changes;
    if (!page_format(page, AS_CSV, &format))
        return false;
    list_show_form(page, WORDS("object", "kind", "namespace", "owner", "cluster", "pusher", "ref", "push",
                               "commit", "since", "until"));
    bool is_read = list_read_filter(page, &filter);
    list_show_choices(page, "change", "all|created|updated|moved|removed",
                      is_read && filter.changes.len ? "moved" : "all");
    if (!is_read)
        return list_show_mistake(page, "history", "History");
    if (format != AS_HTML)
        return list_export(page, LIST_CHANGES, &filter, format);
    view_text(page->view, "wider", filter.changes.len ? page_link_with(page, "change", "all") : NULL);
    return list_read_page(page, LIST_CHANGES, filter, CHANGES_ON_A_PAGE, &changes) &&
           add_groups(page, &changes, &(Table){0}) && page_show(page, "history", "History");
}

/* Where it is today. Returns whether the ledger could be read. */
static bool add_owners(Page *page, const ObjectName *name) {
    OwnerChanges arrivals;
    if (!ledger_owner_changes(page->arena, page->workspace->ledger, name, &arrivals, &page->err))
        return false;
    Map clusters = {0};
    vec_each_ref (arrival, &arrivals) {
        if (!map_add(page->arena, &clusters, arrival->cluster, NULL) && !arrival->stands)
            continue;
        if (arrival->to &&
            !map_add(page->arena, &clusters,
                     str_concat(page->arena, WORDS(arrival->cluster, "\n", arrival->to)), NULL))
            continue;
        View *place =
            view_add_link(page->view, "places", arrival->to,
                          arrival->to ? page_link_to_owner(page, arrival->cluster, arrival->to) : NULL);
        view_text(place, "cluster", arrival->cluster);
        view_text(place, "from", arrival->from);
        view_time(place, "time", time_of_text(page->arena, arrival->time));
    }
    return true;
}

/* The findings that fall into the span of this page of changes. */
static bool read_findings(Page *page, ListFilter filter, const Table *changes, Table *findings) {
    if (changes->rows.len && map_has(&page->request->params, "before"))
        filter.until = row_text(list_row(changes, 0), "time");
    if (changes->rows.len && view_has(page->view, "older"))
        filter.since = row_text(list_row(changes, changes->rows.len - 1), "time");
    filter.before = 0;
    filter.limit = MOST_FINDINGS;
    filter.newest_first = true;
    return ledger_list(page->arena, page->workspace->ledger, LIST_FINDINGS, &filter, findings, &page->err);
}

bool show_object(Page *page) {
    PageFormat format;
    ListFilter filter;
    if (!page_format(page, AS_CSV, &format) || !list_read_filter(page, &filter))
        return false;
    const char *kind = page->arguments[0], *dot = strchrnul(kind, '.');
    filter.object = (ObjectName){.kind = str_copy_n(page->arena, kind, (size_t)(dot - kind)),
                                 .group = *dot ? dot + 1 : NULL,
                                 .namespace = str_eq(page->arguments[1], "-") ? "" : page->arguments[1],
                                 .name = page->arguments[2]};
    filter.is_literal = true;
    filter.changes = request_param(page->request, "change") ? filter.changes : (Strings){0};
    if (format != AS_HTML)
        return list_export(page, LIST_CHANGES, &filter, format);
    Table changes, findings = {0};
    list_show_form(page, WORDS("cluster"));
    list_show_choices(page, "change", "|created|updated|moved|removed", "");
    if (!list_read_page(page, LIST_CHANGES, filter, CHANGES_ON_A_PAGE, &changes) ||
        (!filter.changes.len && !read_findings(page, filter, &changes, &findings)) ||
        !add_owners(page, &filter.object))
        return false;
    const Table *known = changes.rows.len ? &changes : findings.rows.len ? &findings : NULL;
    const ObjectName *name = &filter.object;
    Identity id = known ? row_object(list_row(known, 0))
                        : (Identity){str_or(name->group, ""), name->kind, name->namespace, name->name};
    view_object(page, page->view, id);
    view_text(page->view, "similar", page_link(page, "/search?q=%s", page_escape(page, id.name)));
    view_flag(page->view, "filtered", page->request->params.len);
    const Reconciler *reconciler = reconciler_of_owner(id);
    if (reconciler) {
        const char *owner = owner_name(page->arena, reconciler, id.namespace, id.name);
        view_text(page->view, "owned",
                  page_link(page, "/history?change=all&owner=%s", page_escape(page, owner)));
        view_text(page->view, "in_tree", page_link_to_owner(page, NULL, owner));
    }
    if (!known && !page->request->params.len)
        page->response.status = HTTP_NOT_FOUND;
    return add_groups(page, &changes, &findings) &&
           page_show(page, "object", identity_format(page->arena, id));
}
