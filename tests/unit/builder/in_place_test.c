#include "builder/in_place.h"
#include "builder/postbuild.h"
#include "tests/support/unit.h"

static const char *pick(uint64_t *seed, const char *const *words, size_t count) {
    return words[random_below(seed, (uint32_t)count)];
}

static const char *random_text(uint64_t *seed, const char *const *pieces, size_t count, uint32_t most) {
    const char *text = "";
    for (uint32_t left = random_below(seed, most) + 1; left; left--)
        text = str_concat(arena, WORDS(text, pick(seed, pieces, count)));
    return text;
}

static Variables random_variables(uint64_t *seed) {
    static const char *const pieces[] = {"a", "a", "b", "/", "1", "0", "e",  "x", ".", "-", ":",  "@",
                                         ",", "=", "+", "_", " ", "#", "\"", "'", "[", "*", "no", "null"};
    Variables variables = {.active = true, .open = random_below(seed, 2)};
    map_put(arena, &variables.values, "A", random_text(seed, pieces, COUNT_OF(pieces), 3));
    map_put(arena, &variables.values, "B", random_text(seed, pieces, 8, 2));
    return variables;
}

static Node *random_object(uint64_t *seed) {
    static const char *const pieces[] = {
        "${A}", "${A}", "${B}",
        "${B}", "${C}", "$${A}",
        "$$",   "$",    "{",
        "}",    " ",    "\n",
        ":",    "#",    "-",
        "'",    "\"",   "\\",
        "1",    ".",    "\t",
        "é",    "?",    "[",
        "!",    ": ",   "%",
        "~",    "---",  "a line that is long enough for the writer to fold it at one of its many spaces"};
    Node *object = yaml("{kind: ConfigMap, count: 0x1F, list: [yes, ~]}");
    node_set_string(arena, object, "text", random_text(seed, pieces, COUNT_OF(pieces), 5));
    node_append(arena, node_get(object, "list"),
                node_new_string(arena, random_text(seed, pieces, COUNT_OF(pieces), 2), NOWHERE));
    return object;
}

/* An expression with an operator, anywhere in the object, forces the long way. */
static Node *the_long_way(Node *object, const Variables *variables) {
    Remarks remarks = {0};
    node_set_string(arena, object, "a", "${NOT_SET:=word}");
    Node *result = postbuild_apply(arena, object, variables, &remarks, &err);
    assert_ok(result);
    assert_true(node_remove(result, "a"));
    assert_int_equal(remarks.len, 0);
    return result;
}

TEST(the_short_cut_gives_what_writing_and_reading_give) {
    uint64_t seed = 8;
    size_t taken = 0;
    for (int i = 0; i < 10000; i++) {
        Variables variables = random_variables(&seed);
        Node *object = random_object(&seed), *direct = substitute_in_place(arena, object, &variables);
        taken += direct != NULL;
        if (direct)
            assert_string_equal(as_json(direct), as_json(the_long_way(object, &variables)));
    }
    assert_in_range(taken, 5000, 9000);
}

RUN_TESTS(UNIT_TEST(the_short_cut_gives_what_writing_and_reading_give))
