#include "report/table.h"

#include <ctype.h>

#include "base/json.h"
#include "base/text.h"
#include "report/wrap.h"

/* One very long cell pushes its own row aside, not all of them. */
enum { SHORT_COMMIT = 10, GAP = 2, WIDEST_COLUMN = 70 };

void table_add(Arena *arena, Table *table, TableRow cells) {
    vec_push(arena, &table->rows, arena_copy(arena, cells, table->column_count * sizeof *cells));
}

static const char *text_heading(Arena *arena, const Column *column) {
    char *heading = str_copy(arena, column->name);
    for (char *c = heading; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return heading;
}

static const char *text_cell(Arena *arena, const Column *column, const char *cell) {
    if (str_empty(cell))
        return "-";
    if (column->type == COLUMN_FLAG)
        return str_eq(cell, "0") ? "no" : "yes";
    return text_line(arena,
                     column->type == COLUMN_COMMIT ? str_format(arena, "%.*s", SHORT_COMMIT, cell) : cell);
}

/* Line 0 is the header. */
static const char *text_at(Arena *arena, const Table *table, size_t line, size_t column) {
    return line == 0 ? text_heading(arena, &table->columns[column])
                     : text_cell(arena, &table->columns[column], table->rows.items[line - 1][column]);
}

static size_t column_width(Arena *arena, const Table *table, size_t column) {
    size_t widest = 0;
    for (size_t line = 0; line <= table->rows.len; line++) {
        size_t width = wrap_width(text_at(arena, table, line, column));
        if (width > widest && width <= WIDEST_COLUMN)
            widest = width;
    }
    return widest;
}

static void print_text(Buf *out, const Table *table) {
    size_t *widths = NEW_ARRAY(out->arena, size_t, table->column_count);
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].shown != SHOWN_IN_DATA)
            widths[column] = column_width(out->arena, table, column);
    for (size_t line = 0; table->rows.len > 0 && line <= table->rows.len; line++) {
        size_t padding = 0;
        for (size_t column = 0; column < table->column_count; column++) {
            if (table->columns[column].shown == SHOWN_IN_DATA)
                continue;
            const char *text = text_at(out->arena, table, line, column);
            size_t width = wrap_width(text);
            buf_repeat(out, ' ', padding);
            buf_add_str(out, text);
            padding = GAP + (width < widths[column] ? widths[column] - width : 0);
        }
        buf_add_char(out, '\n');
    }
}

static json_t *json_cell(const Column *column, const char *cell) {
    int64_t number;
    if (cell && column->type == COLUMN_FLAG)
        return json_boolean(!str_eq(cell, "0"));
    if (cell && column->type == COLUMN_NUMBER && str_to_int(cell, &number))
        return json_integer(number);
    return json_text(cell);
}

static void set_member(json_t *object, const char *name, json_t *value) {
    const char *dot = strchr(name, '.');
    if (!dot) {
        json_object_set_new(object, name, value);
        return;
    }
    size_t len = (size_t)(dot - name);
    if (!json_object_getn(object, name, len))
        json_object_setn_new(object, name, len, json_object());
    set_member(json_object_getn(object, name, len), dot + 1, value);
}

static void add_json_row(Buf *out, const Table *table, TableRow row) {
    json_t *object = json_object();
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].shown != SHOWN_IN_TEXT)
            set_member(object, table->columns[i].name, json_cell(&table->columns[i], row[i]));
    json_print(out, object);
    buf_truncate(out, out->len - strlen("\n"));
}

/* Row by row: as one value, a long history would take many times its own size. */
static void print_json(Buf *out, const Table *table) {
    buf_add_char(out, '[');
    vec_each (row, &table->rows) {
        buf_add_str(out, row_index > 0 ? ", " : "");
        add_json_row(out, table, row);
    }
    buf_add_str(out, "]\n");
}

static bool starts_formula(const char *text) {
    char first = text[strspn(text, " \"")];
    return first != '\0' && strchr("=+-@", first);
}

/* Where the list separator is ";", a spreadsheet starts a new cell after one, quoted or not. */
static void add_csv_cell(Buf *out, const char *cell) {
    const char *text = text_line(out->arena, cell);
    bool quoted = strpbrk(text, "\",;");
    if (quoted)
        buf_add_char(out, '"');
    for (const char *c = text; *c; c++) {
        if ((c == text || c[-1] == ';') && starts_formula(c))
            buf_add_char(out, '\'');
        buf_repeat(out, *c, *c == '"' ? 2 : 1);
    }
    if (quoted)
        buf_add_char(out, '"');
}

/* A NULL row is the header. */
static void add_csv_row(Buf *out, const Table *table, TableRow row) {
    const char *separator = "";
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].shown == SHOWN_IN_TEXT)
            continue;
        buf_add_str(out, separator);
        add_csv_cell(out,
                     row ? str_or(row[i], "") : str_replace(out->arena, table->columns[i].name, ".", "_"));
        separator = ",";
    }
    buf_add_char(out, '\n');
}

static void print_csv(Buf *out, const Table *table) {
    add_csv_row(out, table, NULL);
    vec_each (row, &table->rows)
        add_csv_row(out, table, row);
}

void table_print(Buf *out, const Table *table, TableFormat format) {
    if (format == TABLE_JSON)
        print_json(out, table);
    else if (format == TABLE_CSV)
        print_csv(out, table);
    else
        print_text(out, table);
}
