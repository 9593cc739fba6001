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

/* A NULL row is the header. */
static const char *text_at(Arena *arena, const Table *table, TableRow row, size_t column) {
    return row ? text_cell(arena, &table->columns[column], row[column])
               : text_heading(arena, &table->columns[column]);
}

void table_measure(TablePrinter *printer, Arena *scratch, TableRow row) {
    const Table *table = printer->table;
    for (size_t column = 0; column < table->column_count; column++) {
        size_t width = table->columns[column].shown == SHOWN_IN_DATA
                           ? 0
                           : wrap_width(text_at(scratch, table, row, column));
        if (width > printer->widths[column] && width <= WIDEST_COLUMN)
            printer->widths[column] = width;
    }
}

static void add_text_row(Buf *out, const TablePrinter *printer, TableRow row) {
    const Table *table = printer->table;
    size_t padding = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        if (table->columns[column].shown == SHOWN_IN_DATA)
            continue;
        const char *text = text_at(out->arena, table, row, column);
        size_t width = wrap_width(text);
        buf_repeat(out, ' ', padding);
        buf_add_str(out, text);
        padding = GAP + (width < printer->widths[column] ? printer->widths[column] - width : 0);
    }
    buf_add_char(out, '\n');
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

TablePrinter table_printer(Arena *arena, const Table *table, TableFormat format) {
    TablePrinter printer = {table, format, NEW_ARRAY(arena, size_t, table->column_count), 0};
    table_measure(&printer, arena, NULL);
    return printer;
}

void table_print_row(TablePrinter *printer, Buf *out, TableRow row) {
    bool is_first = printer->rows++ == 0;
    if (printer->format == TABLE_JSON) {
        buf_add_str(out, is_first ? "[" : ", ");
        add_json_row(out, printer->table, row);
    } else if (printer->format == TABLE_CSV) {
        if (is_first)
            add_csv_row(out, printer->table, NULL);
        add_csv_row(out, printer->table, row);
    } else {
        if (is_first)
            add_text_row(out, printer, NULL);
        add_text_row(out, printer, row);
    }
}

void table_print_end(const TablePrinter *printer, Buf *out) {
    if (printer->format == TABLE_JSON)
        buf_add_str(out, printer->rows ? "]\n" : "[]\n");
    else if (printer->format == TABLE_CSV && !printer->rows)
        add_csv_row(out, printer->table, NULL);
}

void table_print(Buf *out, const Table *table, TableFormat format) {
    TablePrinter printer = table_printer(out->arena, table, format);
    for (size_t i = 0; format == TABLE_TEXT && i < table->rows.len; i++)
        table_measure(&printer, out->arena, table->rows.items[i]);
    vec_each (row, &table->rows)
        table_print_row(&printer, out, row);
    table_print_end(&printer, out);
}

const char *table_cell(const Table *table, TableRow row, const char *name) {
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].shown != SHOWN_IN_TEXT && str_eq(table->columns[i].name, name))
            return row[i];
    return NULL;
}
