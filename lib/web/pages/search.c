/* Search by name, in one repository or in all. A push's number and a commit are found too. */
#include "ledger/search.h"
#include "web/pages/lists.h"
#include "web/pages/pages.h"

enum { MOST_OBJECTS = 100, MOST_PUSHES = 5, SHORTEST_COMMIT = 7 };

static bool add_pushes(Page *page, View *result, const char *text) {
    ListFilter filter = {.limit = MOST_PUSHES, .newest_first = true};
    int64_t number;
    if (strlen(text) >= SHORTEST_COMMIT && !text[strspn(text, "0123456789abcdef")])
        vec_push(page->arena, &filter.commits, text);
    else if (str_to_int(text + (*text == '#'), &number))
        filter.push = text + (*text == '#');
    else
        return true;
    Table pushes;
    if (!filter_resolve(page->arena, page->workspace, &filter, &page->err) ||
        !ledger_list(page->arena, page->workspace->ledger, LIST_PUSHES, &filter, &pushes, &page->err))
        return false;
    for (size_t i = 0; i < pushes.rows.len; i++)
        view_push(page, view_add(result, "pushes"), list_row(&pushes, i));
    return true;
}

static bool add_objects(Page *page, View *result, const char *text) {
    ObjectName part;
    KnownObjects found;
    if (!filter_read_object(page->arena, text, &part, &page->err))
        part = (ObjectName){.name = text};
    part.name = str_replace(page->arena, part.name, "*", "");
    if (!ledger_find_objects(page->arena, page->workspace->ledger, &part, MOST_OBJECTS, &found, &page->err))
        return false;
    vec_each_ref (object, &found) {
        View *item = view_add(result, "objects");
        view_object(page, item, object->id);
        view_text(item, "owners", str_replace(page->arena, str_or(object->owners, ""), ",", ", "));
    }
    view_flag(result, "more", found.len == MOST_OBJECTS);
    view_text(result, "history",
              page_link(page, "/history?change=all&object=*%s*", page_escape(page, part.name)));
    return true;
}

static void search_repository(Page *page, const char *git_dir, const char *text) {
    Page one = page->workspace ? *page : page_for_repository(page, git_dir);
    View *result = view_add_link(page->view, "results", one.name, page_link(&one, "%s", ""));
    one.arena = arena_new(page->arena, "repository");
    if ((!one.workspace && !page_open_repository(&one)) || !add_pushes(&one, result, text) ||
        !add_objects(&one, result, text))
        view_text(result, "failure", error_format(&one.err));
    if (view_has(result, "pushes") || view_has(result, "objects") || view_has(result, "failure"))
        view_flag(page->view, "found", true);
    arena_free(one.arena);
}

bool show_search(Page *page) {
    const char *text = request_param(page->request, "q");
    view_text(page->view, "q", text);
    vec_each (dir, &page->served)
        if (text && (!page->git_dir || str_eq(dir, page->git_dir)))
            search_repository(page, dir, text);
    if (text && page->git_dir && page->served.len > 1)
        view_text(page->view, "everywhere",
                  str_format(page->arena, "%s/search?q=%s", page->site->base, page_escape(page, text)));
    return page_show(page, "search", "Search");
}
