/* What every unit test uses: cmocka, an arena for each test, and quick ways to make inputs. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has its own; use fail_test */

#include "snapshot/compose.h"

#define fail_test(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), abort())

/* Fresh for each test that is listed with UNIT_TEST. */
extern Arena *arena;
extern Error err;

int unit_setup(void **state);
int unit_teardown(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define UNIT_TEST(name) cmocka_unit_test_setup_teardown(name, unit_setup, unit_teardown)
#define RUN_TESTS(...)                                                                                       \
    int main(void) {                                                                                         \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                     \
        return cmocka_run_group_tests(tests, NULL, NULL);                                                    \
    }

/* Fails the test with the message in `err` unless `outcome` is true or not NULL. */
#define assert_ok(outcome) ((outcome) ? (void)0 : fail_test("%s", error_format(&err)))
#define assert_contains(text, part)                                                                          \
    (strstr((text), (part)) ? (void)0 : fail_test("\"%s\" lacks \"%s\"", (text), (part)))

/* The first document of `text`, as the file test.yaml. */
Node *yaml(const char *text);
const char *as_json(const Node *node);
/* A snapshot from WORDS(path, content, path, content, ...). */
const Snapshot *files(const char *const *paths_and_contents);

/* A seeded generator for property tests: a number below `bound`. */
uint32_t random_below(uint64_t *seed, uint32_t bound);
