/* The list of pushes, and the way from a commit to its push. */
#include "config/policy.h"
#include "web/pages/lists.h"
#include "web/pages/pages.h"

enum { PUSHES_ON_A_PAGE = 50 };

static void add_by_day(Page *page, const Table *pushes) {
    View *day = NULL;
    for (size_t i = 0; i < pushes->rows.len; i++) {
        ListRow push = list_row(pushes, i);
        if (!day || strncmp(row_text(push, "time"), row_text(list_row(pushes, i - 1), "time"),
                            strlen("2026-03-01")) != 0) {
            day = view_add(page->view, "days");
            view_time(day, "time", row_time(page->arena, push));
        }
        view_push(page, view_add(day, "pushes"), push);
    }
}

bool show_pushes(Page *page) {
    PageFormat format;
    ListFilter filter;
    Table pushes;
    if (!page_format(page, AS_CSV, &format))
        return false;
    list_show_form(page, WORDS("pusher", "ref", "rule", "cluster", "commit", "since", "until", "imported"));
    list_show_choices(page, "verdict", "|" VERDICT_CHOICES, "");
    if (!list_read_filter(page, &filter))
        return list_show_mistake(page, "pushes", "Pushes");
    if (format != AS_HTML)
        return list_export(page, LIST_PUSHES, &filter, format);
    if (!list_read_page(page, LIST_PUSHES, filter, PUSHES_ON_A_PAGE, &pushes))
        return false;
    add_by_day(page, &pushes);
    Strings rules = config_rule_names(page->arena, page->workspace->config);
    vec_each (rule, &rules)
        view_add_link(page->view, "rules", rule, NULL);
    view_flag(page->view, "filtered", page->request->params.len > map_has(&page->request->params, "refresh"));
    view_text(page->view, "with_imports",
              filter.hide_imports ? page_link_with(page, "imported", "on") : NULL);
    return page_show(page, "pushes", "Pushes");
}

bool show_commit(Page *page) {
    const char *commit = page->arguments[0];
    ListFilter filter = {.limit = 1};
    Table pushes;
    vec_push(page->arena, &filter.commits, commit);
    if (!filter_resolve(page->arena, page->workspace, &filter, &page->err))
        return page_fail(page, HTTP_NOT_FOUND, "%s", page->err.message);
    /* The commit's own push, if it had one, comes before the merge that brought it. */
    ListFilter own = filter;
    own.commits.len = 1;
    if (!ledger_list(page->arena, page->workspace->ledger, LIST_PUSHES, &own, &pushes, &page->err) ||
        (!pushes.rows.len &&
         !ledger_list(page->arena, page->workspace->ledger, LIST_PUSHES, &filter, &pushes, &page->err)))
        return false;
    if (!pushes.rows.len)
        return page_fail(page, HTTP_NOT_FOUND, "no push of the commit %s is on record", commit);
    return page_redirect(page, page_link(page, "/pushes/%s%s", row_text(list_row(&pushes, 0), "push"),
                                         page->request->params.len ? page_link_with(page, NULL, NULL) : ""));
}
