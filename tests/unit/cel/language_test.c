#include "base/buf.h"
#include "base/file.h"
#include "cel/cel.h"
#include "tests/support/unit.h"

#define VARIABLES WORDS("object", "unknown", "authorizer")

static const char manifest[] = "{name: web, count: 2.0, list: [a, '${A}'], labels: {app: web, '${KEY}': x}, "
                               "image: 'web:${TAG}', whole: '${ALL}', data: {password: hunter2}}";

static bool holds_variable(const CelView *view __attribute__((unused)), const char *text) {
    return strstr(text, "${");
}

static bool holds_password(const CelView *view __attribute__((unused)), const Node *node) {
    return node_get(node, "password");
}

static const CelView view = {.is_unknown = holds_variable, .is_secret = holds_password};

static const CelProgram *compiled(const char *text, const char *const *variables, CelKind result) {
    const CelProgram *program = cel_compile(arena, text, variables, result, NOWHERE, &err);
    if (!program)
        fail_test("%s: %s", text, err.message);
    return program;
}

static CelValue value_of(const char *text) {
    CelValue bindings[] = {cel_node(&view, yaml(manifest)), cel_unknown(), cel_unknown()};
    return cel_eval(arena, compiled(text, VARIABLES, CEL_ANY), bindings);
}

static const char *outcome_of(const char *text) {
    CelValue value = value_of(text);
    if (value.kind == CEL_BOOL)
        return value.truth ? "true" : "false";
    return value.kind == CEL_UNKNOWN ? "unknown" : value.kind == CEL_ERROR ? "error" : "another value";
}

static void assert_outcome(const char *text, const char *wanted) {
    if (!str_eq(outcome_of(text), wanted))
        fail_test("%s: %s, not %s", text, outcome_of(text), wanted);
}

static const char *nested(const char *before, const char *middle, const char *after, int count) {
    Buf out = buf_new(arena);
    for (int i = 0; i <= 2 * count; i++)
        buf_add_str(&out, i < count ? before : i == count ? middle : after);
    return out.data;
}

TEST(expressions_mean_what_they_do_to_an_api_server) {
    Bytes text;
    assert_ok(file_read(arena, "tests/cel/expressions.txt", &text, &err));
    Strings lines = str_split(arena, text.data, '\n');
    assert_true(lines.len > 100);
    vec_each (line, &lines) {
        if (str_starts(line, "error "))
            assert_outcome(str_after(line, "error "), "error");
        else if (*line && *line != '#')
            assert_outcome(line, "true");
    }
}

TEST(a_mistake_does_not_compile_and_says_where_it_is) {
    const char *const cases[][2] = {
        {"objet.name == 'a'", "line 1, column 1: undeclared variable 'objet'; did you mean 'object'?"},
        {"true ||\n  'é'.endWith('a')",
         "line 2, column 7: unknown method 'endWith'; did you mean 'endsWith'?"},
        {"object.list.exist(x, true)", "column 13: unknown method 'exist'; did you mean 'exists'?"},
        {"isUrl(object.name)", "unknown function 'isUrl'; did you mean 'isURL'?"},
        {"sets.contain([], [])", "unknown function 'sets.contain'; did you mean 'sets.contains'?"},
        {"object.list.all(x, true) && x", "column 29: undeclared variable 'x'"},
        {"object.list.all(true)", "all() starts with a variable's name and a comma"},
        {"object.name.startsWith(1)", "dyn has no method startsWith(int)"},
        {"object.name.startsWith()", "dyn has no method startsWith()"},
        {"size(object) + 'a' == 'b'", "column 14: '+' does not take (int, string)"},
        {"size(object)", "the result must be of type bool, not int"},
        {"has(object['a'])", "has() takes a field"},
        {"object.name.matches('(')", "is no regular expression"},
        {"object.name.matches('\\d')", "column 22: unknown escape"},
        {"duration('1d') > duration('0')", "'1d' is no duration"},
        {"object.name = 'a'", "column 13: expected an operator, not '='"},
        {"object.name == 'a", "column 16: the string does not end"},
        {"(true", "expected ')', but the expression ends"},
        {"9223372036854775808 > 0", "the number is out of range"},
        {"", "expected a value"},
        {nested("(", "true", ")", 300), "more than 250 levels"},
        {nested("", "object", ".a", 300), "more than 250 levels"},
        {nested("true && ", "true", "", 20000), "longer than 100000 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (cel_compile(arena, cases[i][0], VARIABLES, CEL_BOOL, (Location){"config.yaml", 7}, &err))
            fail_test("compiled: %s", cases[i][0]);
        assert_contains(err.message, cases[i][1]);
        assert_int_equal(err.at.line, 7);
    }
}

TEST(what_is_unknown_decides_nothing) {
    static const char *const cases[][2] = {
        {"unknown && false", "false"},
        {"unknown || true", "true"},
        {"unknown && true", "unknown"},
        {"1 / 0 == 0 || unknown", "unknown"},
        {"unknown + 1 / 0", "error"},
        {"unknown ? true : true", "unknown"},
        {"true ? true : unknown", "true"},
        {"has(unknown.a) || unknown.?a.hasValue() || unknown == unknown", "unknown"},
        {"authorizer.group('').resource('pods').namespace('a').check('get').allowed()", "unknown"},
        {"object.count == 2 && type(object.count) == int && size(object.list) == 2", "true"},
        {"object.image.endsWith(':latest')", "unknown"},
        {"has(object.image) && object.?image.hasValue()", "true"},
        {"has(object.whole)", "unknown"},
        {"'a' in object.list", "true"},
        {"'b' in object.list", "unknown"},
        {"object.list.all(x, x == 'b')", "false"},
        {"object.list.all(x, x == 'a')", "unknown"},
        {"object.list.exists_one(x, x == 'a')", "unknown"},
        {"(object.list + ['a']).exists_one(x, x == 'a')", "false"},
        {"object.list.filter(x, x == 'a').size() == 1", "unknown"},
        {"object.list.map(x, x + 's')[0] == 'as'", "true"},
        {"object.list == ['b', 'c']", "false"},
        {"object.list == ['a', 'c']", "unknown"},
        {"object.list.isSorted() || object.list.max() == 'a' || object.list.sort()[0] == 'a'", "unknown"},
        {"object.list.join() == 'a' || '%s'.format([object.list]) == '' || size(object.list.distinct()) == 1",
         "unknown"},
        {"object.labels.app == 'web' && object.labels.exists(k, k == 'app')", "true"},
        {"has(object.labels.tier)", "unknown"},
        {"size(object.labels) == 2", "unknown"},
        {"object.labels.all(k, k == 'app')", "unknown"},
        {"object.labels == {'app': 'other'}", "false"},
        {"timestamp(0).getHours('Europe/Berlin') == 1", "unknown"},
        {"quantity('1e40') == quantity('1e41')", "unknown"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_outcome(cases[i][0], cases[i][1]);
}

TEST(whatever_depends_on_a_secret_is_marked) {
    for (const char *const *text = WORDS(
             "object.data.password", "'x' + object.data.password.upperAscii()", "size(object.data.password)",
             "object.data.password == 'a' ? 'yes' : 'no'", "object.data.map(k, object.data[k])",
             "'%s'.format([{'all': object.data}])", "object.?data.password");
         *text; text++)
        assert_true(value_of(*text).secret);
    assert_false(value_of("object.name + '!'").secret);
    for (const char *const *text =
             WORDS("int(object.data.password)", "{'a': 1}[object.data.password]",
                   "quantity(object.data.password)", "'a'.matches(object.data.password + '(')");
         *text; text++) {
        CelValue error = value_of(*text);
        assert_true(error.kind == CEL_ERROR && error.secret);
        assert_null(strstr(error.text.data, "hunter"));
    }
    assert_string_equal(value_of("int(object.name)").text.data, "cannot convert \"web\" to int");
}

TEST(a_lazy_variable_is_evaluated_once_and_only_if_it_is_read) {
    const char *const *names = WORDS("object", "variables.name", "variables.key", "variables.broken");
    CelValue bindings[] = {
        cel_node(&view, yaml(manifest)),
        cel_lazy(compiled("object.name", WORDS("object"), CEL_ANY)),
        cel_lazy(
            compiled("variables.name + object.data.password", WORDS("object", "variables.name"), CEL_ANY)),
        cel_lazy(compiled("1 / 0", WORDS("object"), CEL_ANY)),
    };
    CelValue key = cel_eval(arena, compiled("variables.key", names, CEL_STRING), bindings);
    assert_string_equal(key.text.data, "webhunter2");
    assert_int_equal(bindings[2].kind, CEL_STRING);
    assert_int_equal(bindings[3].kind, CEL_LAZY);
    assert_true(cel_eval(arena, compiled("size(variables.key)", names, CEL_ANY), bindings).secret);
    assert_false(cel_eval(arena, compiled("variables.name", names, CEL_ANY), bindings).secret);
    assert_string_equal(cel_eval(arena, compiled("variables.name", names, CEL_BOOL), bindings).text.data,
                        "expected bool, not string");
    assert_null(cel_compile(arena, "variables.nmae", names, CEL_ANY, NOWHERE, &err));
    assert_contains(err.message, "undeclared variable 'variables.nmae'; did you mean 'variables.name'?");
}

TEST(cost_size_and_depth_are_bounded) {
    const char *const bombs[] = {
        nested("[1, 2, 3].all(x, ", "true", ")", 30),
        nested("", "['ab']", ".map(s, s + s)", 60),
        nested("", "[[1]]", ".map(l, l + l)", 60),
        str_format(arena, "%s.all(l, l == l)", nested("", "[1]", ".map(l, [l, l])", 60)),
        nested("", "'aaaaaaaa'", ".replace('a', 'aaaaaaaa')", 30),
        "lists.range(9223372036854775807).size() > 0 || true",
    };
    for (size_t i = 0; i < COUNT_OF(bombs); i++) {
        size_t before = arena_bytes_in_use();
        CelValue value = value_of(bombs[i]);
        assert_true(value.kind == CEL_ERROR && value.over_limit);
        assert_true(arena_bytes_in_use() - before < 100 << 20);
    }
    CelValue endless[] = {cel_lazy(compiled("[a]", WORDS("a"), CEL_ANY))};
    assert_contains(cel_eval(arena, endless[0].program, endless).text.data, "nested too deeply");
}

TEST(an_ordinary_check_allocates_nothing) {
    const CelProgram *program =
        compiled("has(object.labels.app) && object.list.exists(x, x in ['a', 'b']) && "
                 "!object.name.endsWith(':latest') && object.count * 2 < 5",
                 WORDS("object"), CEL_BOOL);
    CelValue object = cel_node(&view, yaml(manifest));
    Arena *empty = arena_new(arena, "evaluation");
    size_t before = arena_bytes_in_use();
    for (int i = 0; i < 1000; i++)
        assert_true(cel_is(cel_eval(empty, program, &object), true));
    assert_int_equal(arena_bytes_in_use(), before);
}

RUN_TESTS(UNIT_TEST(expressions_mean_what_they_do_to_an_api_server),
          UNIT_TEST(a_mistake_does_not_compile_and_says_where_it_is),
          UNIT_TEST(what_is_unknown_decides_nothing), UNIT_TEST(whatever_depends_on_a_secret_is_marked),
          UNIT_TEST(a_lazy_variable_is_evaluated_once_and_only_if_it_is_read),
          UNIT_TEST(cost_size_and_depth_are_bounded), UNIT_TEST(an_ordinary_check_allocates_nothing))
