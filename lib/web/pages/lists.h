/* What the pages that list the ledger's rows share: filters, paging, exports, and the look of each kind of
 * row. */
#pragma once

#include "query/filter.h"
#include "report/table.h"
#include "web/page.h"

/* One row of a list. */
typedef struct {
    const Table *table;
    TableRow cells;
} ListRow;

static inline ListRow list_row(const Table *table, size_t index) {
    return (ListRow){table, table->rows.items[index]};
}

static inline const char *row_text(ListRow row, const char *name) {
    return table_cell(row.table, row.cells, name);
}

/* 0 if the cell is empty. */
int64_t row_number(ListRow row, const char *name);
/* Reads a time as the ledger's views give it; 0 for NULL. */
Millis time_of_text(Arena *arena, const char *text);
Millis row_time(Arena *arena, ListRow row);
Identity row_object(ListRow row);

/* Reads the filter from the request's parameters, in the terms of the page's repository. */
bool list_read_filter(Page *page, ListFilter *filter);
/* Puts each parameter into the view's `form`, and the clusters to choose from. */
void list_show_form(Page *page, const char *const *fields);
/* Adds a link for each of a parameter's values, which are separated by "|". An empty one drops the parameter.
 */
void list_show_choices(Page *page, const char *param, const char *values, const char *current);
/* Shows the page's form with the error beside it, if that is about a filter; else is false. */
bool list_show_mistake(Page *page, const char *template, const char *title);

/* Answers with all rows, as the matching command prints them. */
bool list_export(Page *page, ListKind kind, const ListFilter *filter, PageFormat format);
/* Reads one page of rows, newest first, and adds the links `older` and `newest` where there is more. */
bool list_read_page(Page *page, ListKind kind, ListFilter filter, size_t usual, Table *table);
/* Reads one push. Its table has no rows if there is none. */
bool list_read_push(Page *page, const char *number, Table *table);

void view_object(const Page *page, View *view, Identity id);
void view_push(const Page *page, View *view, ListRow push);
void view_finding(const Page *page, View *view, ListRow finding);
/* Adds a change to the view's `changes`, or only its cluster if `shown` has it for another. */
void view_change(const Page *page, View *view, Map *shown, ListRow change);
