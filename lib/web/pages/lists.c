#include "web/pages/lists.h"

#include <inttypes.h>

#include "base/period.h"
#include "git/ref_kind.h"
#include "ledger/search.h"
#include "query/export.h"

enum { MOST_ROWS = 1000, SHORT_COMMIT = 10 };

int64_t row_number(ListRow row, const char *name) {
    int64_t number;
    return str_to_int(str_or(row_text(row, name), ""), &number) ? number : 0;
}

Millis time_of_text(Arena *arena, const char *text) {
    Period period;
    return text && period_parse(arena, text, 0, &period, &(Error){.arena = arena}) ? period.first : 0;
}

Millis row_time(Arena *arena, ListRow row) {
    return time_of_text(arena, row_text(row, "time"));
}

Identity row_object(ListRow row) {
    return (Identity){str_or(row_text(row, "object.group"), ""), str_or(row_text(row, "object.kind"), ""),
                      str_or(row_text(row, "object.namespace"), ""),
                      str_or(row_text(row, "object.name"), "")};
}

bool list_read_filter(Page *page, ListFilter *filter) {
    ListRequest request = {page->arena, &page->request->params, "", request_param(page->request, "object")};
    return filter_read(&request, filter, &page->err) &&
           filter_resolve(page->arena, page->workspace, filter, &page->err);
}

void list_show_form(Page *page, const char *const *fields) {
    View *form = view_part(page->view, "form");
    size_t used = 0;
    for (const char *const *name = fields; *name; name++) {
        view_text(form, *name, request_param(page->request, *name));
        used += map_has(&page->request->params, *name);
    }
    view_number(form, "used", (int64_t)used);
    vec_each (param, &page->request->params)
        for (size_t i = 0; i < ((Strings *)param.value)->len && !words_contain(fields, param.key) &&
                           !str_eq(param.key, "before");
             i++) {
            View *kept = view_add(form, "kept");
            view_text(kept, "name", param.key);
            view_text(kept, "value", ((Strings *)param.value)->items[i]);
        }
    Strings clusters = {0};
    ledger_names(page->arena, page->workspace->ledger, CURRENT_NAMES_OF_CLUSTERS, &clusters,
                 &(Error){.arena = page->arena});
    vec_each (cluster, &clusters)
        view_add_link(form, "clusters", cluster, NULL);
    view_flag(page->view, "many_clusters", clusters.len > 1);
}

void list_show_choices(Page *page, const char *param, const char *values, const char *current) {
    Strings choices = str_split(page->arena, values, '|');
    const Strings *asked = map_get(&page->request->params, param);
    vec_each (choice, &choices) {
        View *link = view_add_link(page->view, "choices", str_or(choice, "all"),
                                   page_link_with(page, param, str_or(choice, NULL)));
        view_flag(link, "current", asked ? strings_contain(asked, choice) : str_eq(choice, current));
    }
}

bool list_show_mistake(Page *page, const char *template, const char *title) {
    if (page->err.kind != ERROR_INVALID || request_param(page->request, "format"))
        return false;
    page->response.status = HTTP_BAD_REQUEST;
    view_text(page->view, "mistake", page->err.message);
    return page_show(page, template, title);
}

static Bytes next_rows(void *export) {
    return export_next(export);
}

bool list_export(Page *page, ListKind kind, const ListFilter *filter, PageFormat format) {
    LedgerListing *listing = listing_new(page->arena, kind);
    if (!listing_add(listing, page->workspace->ledger, filter, NULL, &page->err))
        return false;
    const char *file_name = kind == LIST_PUSHES    ? "pushes.csv"
                            : kind == LIST_CHANGES ? "history.csv"
                                                   : "findings.csv";
    page->response =
        (WebResponse){.status = HTTP_OK,
                      .type = format == AS_CSV ? "text/csv; charset=utf-8" : "application/json",
                      .file_name = format == AS_CSV ? file_name : NULL,
                      .body = bytes_of(""),
                      .more = next_rows,
                      .context = export_new(page->arena, listing, format == AS_CSV ? TABLE_CSV : TABLE_JSON)};
    return true;
}

bool list_read_page(Page *page, ListKind kind, ListFilter filter, size_t usual, Table *table) {
    size_t size = !filter.limit ? usual : filter.limit < MOST_ROWS ? filter.limit : MOST_ROWS;
    filter.limit = size + 1;
    filter.newest_first = true;
    LedgerListing *listing = listing_new(page->arena, kind);
    if (!listing_add(listing, page->workspace->ledger, &filter, NULL, &page->err))
        return false;
    *table = listing_columns(listing);
    for (TableRow row; table->rows.len < size && (row = listing_next(listing, page->arena));)
        vec_push(page->arena, &table->rows, row);
    const char *last = str_format(page->arena, "%" PRId64, listing_key(listing));
    if (listing_next(listing, page->arena))
        view_text(page->view, "older", page_link_with(page, "before", last));
    if (filter.before)
        view_text(page->view, "newest", page_link_with(page, "before", NULL));
    return listing_ok(listing, &page->err);
}

bool list_read_push(Page *page, const char *number, Table *table) {
    return ledger_list(page->arena, page->workspace->ledger, LIST_PUSHES, &(ListFilter){.push = number},
                       table, &page->err);
}

static void copy_cells(View *view, ListRow row, const char *const *names) {
    for (; *names; names++)
        view_text(view, *names, row_text(row, *names));
}

void view_object(const Page *page, View *view, Identity id) {
    View *object = view_part(view, "object");
    view_text(object, "kind", id.kind);
    view_text(object, "group", id.group);
    view_text(object, "namespace", id.namespace);
    view_text(object, "name", id.name);
    view_text(object, "href", page_link_to_object(page, id));
}

/* "Ada" of "Ada <ada@example.org>". */
static const char *short_name(Arena *arena, const char *person) {
    const char *address = person ? strstr(person, " <") : NULL;
    return address && address > person ? str_copy_n(arena, person, (size_t)(address - person)) : person;
}

void view_push(const Page *page, View *view, ListRow push) {
    Arena *arena = page->arena;
    const char *ref = row_text(push, "ref"), *commit = row_text(push, "commit");
    const char *pusher = short_name(arena, row_text(push, "pusher")),
               *author = short_name(arena, row_text(push, "author"));
    copy_cells(view, push,
               WORDS("push", "subject", "verdict", "state", "origin", "standing", "commit", "pusher",
                     "author", "granted_by", "reason", "allowances"));
    view_text(view, "href", page_link(page, "/pushes/%s", row_text(push, "push")));
    view_time(view, "time", row_time(arena, push));
    view_text(view, "ref", str_or(str_after(ref, "refs/heads/"), str_or(str_after(ref, "refs/tags/"), ref)));
    view_flag(view, "is_tag", ref_is_tag(ref));
    view_text(view, "short", commit ? str_format(arena, "%.*s", SHORT_COMMIT, commit) : NULL);
    view_text(view, "by", str_or(pusher, "an unknown pusher"));
    view_text(view, "written_by", author && (!pusher || strcasecmp(author, pusher) != 0) ? author : NULL);
    view_flag(view, "forced", row_number(push, "forced"));
    view_number(view, "errors", row_number(push, "errors"));
    view_number(view, "warnings", row_number(push, "warnings"));
    view_text(view, "rules", str_replace(arena, str_or(row_text(push, "rules"), ""), ",", ", "));
}

void view_finding(const Page *page, View *view, ListRow finding) {
    copy_cells(
        view, finding,
        WORDS("severity", "rule", "cluster", "owner", "message", "allowed_by", "granted_by", "reason"));
    view_text(view, "place",
              location_format(page->arena,
                              (Location){row_text(finding, "file"), (int)row_number(finding, "line")}));
    if (row_text(finding, "object.name") && !view_has(page->view, "object"))
        view_object(page, view, row_object(finding));
    int rule = str_index(row_text(finding, "rule"), rule_names);
    view_text(view, "explained", rule < 0 ? NULL : page_link(page, "/rules/%s", rule_names[rule]));
}

static void view_owner(const Page *page, View *view, const char *key, ListRow change) {
    const char *name = row_text(change, key);
    if (!name)
        return;
    View *owner = view_part(view, key);
    view_text(owner, "text", name);
    view_text(owner, "href", page_link(page, "/history?change=all&owner=%s", page_escape(page, name)));
}

void view_change(const Page *page, View *view, Map *shown, ListRow change) {
    Arena *arena = page->arena;
    Buf key = buf_new(arena);
    buf_add_str(&key, identity_key(arena, row_object(change)));
    for (const char *const *name =
             WORDS("push", "change", "from", "to", "outcome", "reason", "from_file", "to_file");
         *name; name++)
        buf_printf(&key, "\n%s", str_or(row_text(change, *name), ""));
    View *item = map_get(shown, key.data);
    if (!item) {
        map_put(arena, shown, key.data, item = view_add(view, "changes"));
        copy_cells(item, change, WORDS("change", "outcome", "from_file", "to_file"));
        view_text(item, "reason", str_replace(arena, str_or(row_text(change, "reason"), ""), "-", " "));
        view_object(page, item, row_object(change));
        view_owner(page, item, "from", change);
        view_owner(page, item, "to", change);
    }
    view_add_link(item, "clusters", row_text(change, "cluster"), NULL);
}
