/* The expected values are what kustomize 5.8.1 makes of the same text. */
#include "base/limits.h"
#include "tests/support/unit.h"
#include "yaml/write.h"

static Documents documents;

static bool reads(const char *text, unsigned flags) {
    return documents_read(arena, bytes_of(text), (Location){"f.yaml", 1}, flags, &documents, &err);
}

TEST(text_means_what_it_does_to_kustomize) {
    static const char *const cases[][2] = {
        {"[0755, 0o755, 0x1F, 1_000, 089, 1e3, 1.10, -0b11, +1, .5]",
         "[493,493,31,1000,89,1000,1.1,-3,1,0.5]"},
        {"[18446744073709551615, 1e21, 1e-7, 1.2.3, 0x, 1e999]",
         "[18446744073709551615,1e+21,1e-7,\"1.2.3\",\"0x\",\"1e999\"]"},
        {"[yes, True, ~, '1', !!str 1, !!int '1', !!binary Zm9v]",
         "[\"yes\",true,null,\"1\",\"1\",1,\"foo\"]"},
        {"[2001-1-2, 2001-02-30, 2001-01-02T03:04:05.50+01:00]",
         "[\"2001-01-02T00:00:00Z\",\"2001-02-30\",\"2001-01-02T03:04:05.5+01:00\"]"},
        {"\xef\xbb\xbf"
         "a: |\r\n  x\r\n  y\r\n",
         "{\"a\":\"x\\ny\\n\"}"},
        {"a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}", "{\"a\":{\"x\":1,\"y\":1},\"b\":{\"x\":1,\"y\":2}}"},
        {"a: \"é\\'s\"\nb: [x:]", "{\"a\":\"é's\",\"b\":[\"x:\"]}"},
        {"# one\n\t# two\na: 1", "{\"a\":1}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(as_json(yaml(cases[i][0])), cases[i][1]);
}

TEST(what_kustomize_refuses_is_refused_with_its_line) {
    static const char *const cases[][2] = {
        {"a: 1\nb: 2\na: 3", "f.yaml:3: the key 'a' is already set on line 1"},
        {"a: &a 1\n---\nb: *a", "f.yaml:3: the alias has no anchor"},
        {"a: &a [*a]", "f.yaml:1: the alias *a is inside its own anchor"},
        {"a: 1\n--- b: 2\n", "f.yaml:2: only a comment may follow"},
        {"%YAML 1.1\n---\na: 1", "f.yaml:1: kustomize refuses directives"},
        {"a: é\nb: \"\\/\"", "f.yaml:2: kustomize does not know the escape"},
        {"a: [http://x?y=1]", "f.yaml:1: a value with '?'"},
        {"a:\n\tb: 1", "f.yaml:2: a tab is used to indent"},
        {"a: 1\nb: \"open\nc: 3\n", "f.yaml:2: found unexpected end of stream"},
        {"a: 1\nb: \xe9\n\n", "f.yaml:2: "},
        {"a: {{ .Values.x }}", "f.yaml:1: a map cannot be a key"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(reads(cases[i][0], 0));
        assert_int_equal(err.kind, ERROR_YAML);
        assert_contains(error_format(&err), cases[i][1]);
    }
    assert_false(node_fits_json(yaml("a:\n  8080: x"), &err));
    assert_string_equal(error_format(&err),
                        "test.yaml:2: the key 8080 is an integer, not a string; quote it");
}

TEST(documents_keep_their_lines) {
    assert_ok(reads("# head\n---\na: 1\n--- # note\n\xef\xbb\xbf"
                    "b: 1\n---",
                    0));
    assert_int_equal(documents.roots.len, 3);
    assert_int_equal(documents.roots.items[1]->line, 3);
    assert_int_equal(node_get(documents.roots.items[2], "b")->line, 5);
    assert_int_equal(documents.remarks.len, 0);
}

TEST(what_readers_disagree_on_is_remarked) {
    for (const char *const *text =
             WORDS("a: on", "a: 1\n...\nb: 2\n", "a: 1\r---\rb: 2\r", "a: &a {x: 1}\nb: {x: 2, <<: *a}");
         *text; text++) {
        assert_ok(reads(*text, 0));
        assert_int_equal(documents.remarks.len, 1);
    }
    assert_ok(reads("{a: on, 0x10: 2001-01-02, b: 1, b: 2}", READ_KUBECTL | READ_LAST_KEY_WINS));
    assert_string_equal(as_json(documents.roots.items[0]), "{\"16\":\"2001-01-02\",\"a\":true,\"b\":2}");
}

TEST(nesting_and_aliases_are_limited) {
    limits.nesting = 4;
    assert_ok(reads("[[[[1]]]]", 0));
    assert_false(reads("[[[[[1]]]]]", 0));
    assert_false(reads("[&a [[1]], [[*a]]]", 0));
    assert_contains(err.message, "limits.nesting");
    limits.alias_nodes = 50;
    assert_false(reads("a: &a [1,1,1,1]\nb: &b [*a,*a,*a,*a]\nc: [*b,*b,*b,*b]", 0));
    assert_int_equal(err.kind, ERROR_LIMIT);
}

TEST(a_duplicate_is_found_in_a_large_map) {
    Buf text = buf_new(arena);
    for (int i = 0; i < 100; i++)
        buf_printf(&text, "k%d: 1\n", i);
    assert_ok(reads(text.data, 0));
    buf_add_str(&text, "k42: 1\n");
    assert_false(reads(text.data, 0));
    assert_contains(err.message, "line 43");
}

TEST(yaml_is_written_as_go_writes_it) {
    Buf out = buf_new(arena);
    node_write_yaml(
        &out,
        yaml("{b10: 'on', b2: '12:30', B: '', _: \"x\\n\\n\", a: [1.0, 1234567.5, '${N}', 'a: b', {}]}"));
    assert_string_equal(out.data, "_: |+\n  x\n\nB: \"\"\na:\n- 1\n- 1.2345675e+06\n- ${N}\n- 'a: b'\n- "
                                  "{}\nb2: \"12:30\"\nb10: \"on\"\n");
}

TEST(equality_ignores_spelling_and_order_but_not_type) {
    assert_true(node_equal(yaml("{a: 0x10, b: [x]}"), yaml("b: ['x']\na: 16.0")));
    assert_false(node_equal(yaml("a: 1"), yaml("a: '1'")));
    assert_false(digest_eq(node_digest(yaml("[[a], b]")), node_digest(yaml("[[a, b]]"))));
}

RUN_TESTS(UNIT_TEST(text_means_what_it_does_to_kustomize),
          UNIT_TEST(what_kustomize_refuses_is_refused_with_its_line), UNIT_TEST(documents_keep_their_lines),
          UNIT_TEST(what_readers_disagree_on_is_remarked), UNIT_TEST(nesting_and_aliases_are_limited),
          UNIT_TEST(a_duplicate_is_found_in_a_large_map), UNIT_TEST(yaml_is_written_as_go_writes_it),
          UNIT_TEST(equality_ignores_spelling_and_order_but_not_type))
