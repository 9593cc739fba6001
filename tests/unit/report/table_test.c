#include "base/json.h"
#include "report/table.h"
#include "tests/support/unit.h"

static const char *printed(const Table *table, TableFormat format) {
    Buf out = buf_new(arena);
    table_print(&out, table, format);
    return out.data;
}

static const Column columns[] = {
    {"object", COLUMN_TEXT, SHOWN_IN_TEXT},  {"object.name", COLUMN_TEXT, SHOWN_IN_DATA},
    {"commit", COLUMN_COMMIT, SHOWN_ALWAYS}, {"line", COLUMN_NUMBER, SHOWN_ALWAYS},
    {"live", COLUMN_FLAG, SHOWN_ALWAYS},
};

TEST(each_format_shows_its_columns) {
    Table table = TABLE_OF(columns);
    table_add(arena, &table, WORDS("Namespace/café", "café", "0123456789abcdef", "12", "1"));
    table_add(arena, &table, WORDS("a\nb", "a\nb", NULL, NULL, "0"));
    assert_string_equal(printed(&table, TABLE_TEXT), "OBJECT          COMMIT      LINE  LIVE\n"
                                                     "Namespace/café  0123456789  12    yes\n"
                                                     "a\\nb            -           -     no\n");
    assert_string_equal(printed(&table, TABLE_CSV), "object_name,commit,line,live\n"
                                                    "café,0123456789abcdef,12,1\n"
                                                    "a\\nb,,,0\n");
    const char *wanted =
        "[{\"object\": {\"name\": \"café\"}, \"commit\": \"0123456789abcdef\", \"line\": 12, \"live\": true},"
        "{\"object\": {\"name\": \"a\\nb\"}, \"commit\": null, \"line\": null, \"live\": false}]";
    assert_true(json_equal(json_owned(arena, json_loads(printed(&table, TABLE_JSON), 0, NULL)),
                           json_owned(arena, json_loads(wanted, 0, NULL))));
}

TEST(an_empty_table_is_still_valid_data) {
    Table table = TABLE_OF(columns);
    assert_string_equal(printed(&table, TABLE_TEXT), "");
    assert_string_equal(printed(&table, TABLE_JSON), "[]\n");
    assert_string_equal(printed(&table, TABLE_CSV), "object_name,commit,line,live\n");
}

TEST(no_csv_cell_is_a_formula) {
    static const char *const cases[][2] = {
        {"=1+1", "'=1+1"},     {"+1", "'+1"},           {"-1", "'-1"},     {"@SUM(A1)", "'@SUM(A1)"},
        {"  =1", "'  =1"},     {"\t=1", "\\t=1"},       {"\r=1", "\\r=1"}, {"a,=1", "\"a,=1\""},
        {"a;=1", "\"a;'=1\""}, {"\"=1", "\"'\"\"=1\""}, {"a-b", "a-b"},
    };
    static const Column one[] = {{.name = "cell"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Table table = TABLE_OF(one);
        table_add(arena, &table, cases[i]);
        assert_string_equal(printed(&table, TABLE_CSV), str_format(arena, "cell\n%s\n", cases[i][1]));
    }
}

RUN_TESTS(UNIT_TEST(each_format_shows_its_columns), UNIT_TEST(an_empty_table_is_still_valid_data),
          UNIT_TEST(no_csv_cell_is_a_formula))
