#include "base/buf.h"
#include "tests/support/schemas.h"

static const char *verdict(const char *schema, const char *spec) {
    return problems_of(catalog_with_thing(schema), thing_text(spec), VALIDATE_VARIABLES);
}

TEST(each_keyword_takes_one_value_and_refuses_another) {
    static const char *const cases[][4] = {
        {"{type: integer}", "2.0", "2.5", "must be an integer"},
        {"{type: integer, format: int32}", "-2147483648", "2147483648", "32-bit"},
        {"{x-kubernetes-int-or-string: true}", "http", "true", "an integer or a string"},
        {"{type: string, nullable: true}", "null", "[]", "must be a string"},
        {"{type: object, properties: {a: {type: string}, b: {type: string, default: x}}}", "{b: null}",
         "{a: null}", "not null"},
        {"{type: object, required: [a, b], properties: {a: {type: string}, b: {type: string, default: x}}}",
         "{a: ''}", "{b: x}", "spec.a is required"},
        {"{type: object, properties: {a: {type: string}}}", "{}", "{quite: new}", "unknown field"},
        {"{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}}",
         "{b: 1}", "{a: 1}", "string"},
        {"{type: object, x-kubernetes-embedded-resource: true, properties: {a: {type: string}}}",
         "{apiVersion: v1, kind: K, metadata: {}}", "{kind: K}", "apiVersion is required"},
        {"{type: object, additionalProperties: {type: integer}, maxProperties: 1}", "{a: 1}", "{a: 1, b: 2}",
         "at most 1 entry"},
        {"{type: object, minProperties: 1, properties: {a: {type: string, default: x}}}", "{}", "[]",
         "must be a map"},
        {"{type: string, format: byte, x-kubernetes-validations: [{rule: size(self) <= 3}]}", "YWJj", "abc",
         "is not base64"},
        {"{type: string, format: ipv4}", "'::ffff:1.2.3.4'", "'::1'", "not an IPv4 address"},
        {"{type: integer, enum: [1, 16]}", "0x10", "2", "must be 1 or 16"},
        {"{type: number, minimum: 0, exclusiveMinimum: true}", "0.1", "0", "more than 0"},
        {"{type: number, multipleOf: 0.1}", "0.3", "0.35", "a multiple of 0.1"},
        {"{type: string, maxLength: 2}", "éé", "abc", "at most 2 characters"},
        {"{type: string, pattern: '^a+$'}", "aa", "''", "may not be"},
        {"{type: string, format: date-time}", "2026-01-02T03:04:05Z", "today", "not a time"},
        {"{type: array, x-kubernetes-list-type: set, items: {type: string}}", "[a, b]", "[a, b, a]",
         "spec[2] repeats"},
        {"{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a, b], items: {type: "
         "object, "
         "properties: {a: {type: integer}, b: {type: string, default: x}}}}",
         "[{a: 1}, {a: 1, b: z}]", "[{a: 1}, {a: 1, b: x}]", "repeats the a \"1\" and b \"x\""},
        {"{type: object, oneOf: [{required: [a]}, {required: [b]}]}", "{a: 1}", "{a: 1, b: 1}", "only one"},
        {"{type: string, anyOf: [{format: ipv4}, {format: ipv6}]}", "'::1'", "host", "none of the forms"},
        {"{type: string, allOf: [{minLength: 1}, {maxLength: 1}]}", "a", "ab", "at most 1 character"},
        {"{type: object, properties: {a: {type: string, default: x}}, not: {properties: {a: {enum: [x]}}}}",
         "{a: '${A}'}", "{}", "forbids"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(verdict(cases[i][0], cases[i][1]), "");
        assert_contains(verdict(cases[i][0], cases[i][2]), cases[i][3]);
    }
}

TEST(a_malformed_schema_refuses_nothing) {
    for (const char *const *schema = WORDS("7", "[]", "{type: [], enum: 1, oneOf: [], required: a, items: 2}",
                                           "{type: string, pattern: '(', maxLength: many, format: novel}");
         *schema; schema++)
        assert_string_equal(verdict(*schema, "text"), "");
}

TEST(only_the_versions_of_a_crd_are_served) {
    assert_string_equal(problems_of(catalog_with_thing("{}"), object_text("example.org/v2", "Thing", ""), 0),
                        "apiVersion example.org/v2 is not served by its CustomResourceDefinition");
    assert_false(
        validation_of(catalog_with_thing("{}"), object_text("example.org/v1", "Other", ""), 0).has_schema);
}

TEST(a_crd_is_found_whatever_its_plural) {
    Catalog *catalog = catalog_with_thing("{}");
    const Node *crd = yaml("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,"
                           " metadata: {name: mice.example.org}, spec: {names: {kind: Mouse}}}");
    catalog_add(catalog, object_new(arena, identity_of(arena, crd), crd));
    assert_true(catalog_find(catalog, "example.org/v1", "Mouse")->from_crd);
    assert_false(catalog_find(catalog, "example.org/v1", "Mic")->from_crd);
}

TEST(a_mutating_webhook_may_fill_in_what_is_required) {
    Catalog *catalog = catalog_with_thing("{type: object, required: [a]}");
    const Node *webhook = yaml(object_text("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration",
                                           "webhooks: [{rules: [{apiGroups: [example.org]}]}]"));
    catalog_add(catalog, object_new(arena, identity_of(arena, webhook), webhook));
    assert_string_equal(problems_of(catalog, thing_text("{}"), 0), "?spec.a is required");
}

static bool breaks(const char *rule) {
    const char *schema = str_format(
        arena,
        "{type: object, x-kubernetes-validations: [{rule: \"%s\"}], properties: {"
        "s: {type: string}, n: {type: integer}, v: {type: string}, absent: {type: string}, "
        "d: {type: string, default: x}, l: {type: array, items: {type: integer}}, "
        "m: {type: object, additionalProperties: {type: string}}, "
        "ratio: {type: number, default: 2}, port: {x-kubernetes-int-or-string: true, default: 80}, "
        "namespace: {type: string, default: a}, x-y.z: {type: string, default: b}, "
        "nothing: {type: string, nullable: true, default: c}, "
        "wait: {type: string, format: duration, default: 90m}, day: {type: string, format: date, default: "
        "'2026-01-02'}, "
        "blob: {type: string, format: byte, default: YWJj}, "
        "deep: {type: object, default: {}, properties: {a: {type: integer, default: 1}}}, "
        "set: {type: array, x-kubernetes-list-type: set, items: {type: string}, default: [a, b]}, "
        "keyed: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], default: [{k: "
        "a}, {k: b}], "
        "items: {type: object, properties: {k: {type: string}}}}}}",
        rule);
    return *verdict(schema, "{s: text, n: 2, l: [1, 2, 2], m: {k: v}, v: '${V}', nothing: null}");
}

TEST(cel_rules_and_their_opposites_disagree) {
    static const char *const truths[] = {
        "has(self.s) && !has(self.absent) && has(self.d)",
        "self.d == 'x' && self.s != 'other'",
        "self.n > 1 && self.n <= 2 && self.n + 1 >= 3 && -1 < self.n",
        "size(self.l) == 3 && self.s.size() == 4",
        "self.s in ['a', 'text'] && 2 in self.l && 'k' in self.m",
        "self.s.startsWith('te') && self.s.endsWith('xt') && self.s.contains('ex') && "
        "self.s.matches(r'^t.+t$')",
        "self.l.all(a, self.l.exists(b, b >= a)) && self.l.exists_one(a, a == 1) && !self.l.exists_one(a, a "
        "== 2)",
        "self.n == 2 ? self.m['k'] == 'v' : false",
        "self.l[0] == 1 || isURL(self.v)",
        "!isURL(self.s) && self.n * 2 == 4 && self.?s.orValue('') == 'text' && self.s.split('x').size() == 2",
        "self.l.filter(a, a > 1).size() == 2 && size(self.m) == 1 && 'oldSelf' != self.s",
        "type(self.ratio) == double && type(self.port) == int && !has(self.nothing)",
        "self.__namespace__ == 'a' && self.namespace == 'a' && self.x__dash__y__dot__z == 'b'",
        "self.wait == duration('1.5h') && self.day.getDate() == 2 && self.blob == b'abc'",
        "self.deep.a == 1 && self.deep == {'a': 1}",
        "self.set == ['b', 'a'] && size(self.set + ['a', 'c']) == 3 && self.l != [2, 2, 1]",
        "self.keyed == [self.keyed[1], self.keyed[0]] && size(self.keyed + self.keyed) == 2",
    };
    for (size_t i = 0; i < COUNT_OF(truths); i++)
        if (breaks(truths[i]) || !breaks(str_format(arena, "!(%s)", truths[i])))
            fail_test("misjudged: %s", truths[i]);
}

TEST(cel_that_is_not_understood_refuses_nothing) {
    Buf deep = buf_new(arena), costly = buf_new(arena);
    buf_repeat(&deep, '(', 5000);
    for (int i = 0; i < 30; i++)
        buf_add_str(&costly, "self.l.all(a, ");
    buf_add_str(&costly, "true");
    buf_repeat(&costly, ')', 30);
    for (const char *const *rule =
             WORDS("self.v == 'a'", "novel(self.s)", "false false", "'open", "self.", "self.l.all(", "",
                   "size(self.v) > 0", "has(self.v)", "self.unlisted == 1", deep.data, costly.data);
         *rule; rule++)
        if (breaks(*rule) || breaks(str_format(arena, "!(%s)", *rule)))
            fail_test("refused: %s", *rule);
}

static Catalog *catalog_with_rule(const char *rule) {
    return catalog_with_thing(str_format(
        arena,
        "{type: object, required: [n], properties: {n: {type: integer}, a: {type: string}, m: {type: object, "
        "additionalProperties: {type: string}}}, x-kubernetes-validations: [%s]}",
        rule));
}

TEST(a_broken_rule_gives_its_message_at_its_field) {
    Catalog *catalog = catalog_with_rule("{rule: self.n < 2, message: too many, fieldPath: \".m['a.b']\", "
                                         "messageExpression: \"self.a + ' has ' + string(self.n)\"}");
    assert_string_equal(problems_of(catalog, thing_text("{n: 2, a: web}"), 0),
                        "spec.m.a.b breaks a rule of its kind: web has 2");
    const char *fixed = "spec.m.a.b breaks a rule of its kind: too many";
    assert_string_equal(problems_of(catalog, thing_text("{n: 2}"), 0), fixed);
    assert_string_equal(problems_of(catalog, thing_text("{n: 2, a: web}"), VALIDATE_DISCREET), fixed);
    assert_string_equal(validation_of(catalog, thing_text("{n: 2, a: web}"), 0).problems.items[0].key,
                        validation_of(catalog, thing_text("{n: 3, a: web}"), 0).problems.items[0].key);
}

TEST(a_rule_that_fails_is_broken_unless_another_problem_explains_it) {
    Catalog *catalog = catalog_with_rule("{rule: self.n > 0 && int(self.a) > 0, message: count}");
    assert_string_equal(problems_of(catalog, thing_text("{n: 1}"), 0),
                        "spec breaks a rule of its kind: count (the rule fails with no such key: a)");
    assert_contains(problems_of(catalog, thing_text("{n: 1, a: hunter}"), 0),
                    "cannot convert \"hunter\" to int");
    assert_contains(problems_of(catalog, thing_text("{n: 1, a: hunter}"), VALIDATE_DISCREET),
                    "cannot convert (hidden) to int");
    assert_string_equal(problems_of(catalog, thing_text("{a: '1'}"), 0), "spec.n is required");
    assert_string_equal(problems_of(catalog, thing_text("{n: x, a: '1'}"), 0),
                        "spec.n must be an integer, not \"x\"");
}

TEST(a_mutating_webhook_may_fill_in_what_a_rule_wants) {
    Catalog *catalog =
        catalog_with_rule("{rule: has(self.a), message: absent}, {rule: self.n > 1, message: small}");
    const Node *webhook = yaml(object_text("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration",
                                           "webhooks: [{rules: [{apiGroups: [example.org]}]}]"));
    catalog_add(catalog, object_new(arena, identity_of(arena, webhook), webhook));
    assert_string_equal(problems_of(catalog, thing_text("{n: 1}"), 0),
                        "?spec breaks a rule of its kind: absent\nspec breaks a rule of its kind: small");
}

TEST(an_optional_old_self_is_absent_only_for_a_new_object) {
    Catalog *catalog = catalog_with_rule("{rule: self.n < 9 && (oldSelf.hasValue() || self.n == 1), "
                                         "optionalOldSelf: true, message: start at 1}");
    assert_string_equal(problems_of(catalog, thing_text("{n: 2}"), 0), "");
    assert_string_equal(problems_of(catalog, thing_text("{n: 1}"), VALIDATE_CREATE), "");
    assert_string_equal(problems_of(catalog, thing_text("{n: 2}"), VALIDATE_CREATE),
                        "?spec breaks a rule of its kind: start at 1");
    assert_string_equal(problems_of(catalog, thing_text("{n: 9}"), VALIDATE_CREATE),
                        "spec breaks a rule of its kind: start at 1");
}

RUN_TESTS(UNIT_TEST(a_broken_rule_gives_its_message_at_its_field),
          UNIT_TEST(a_rule_that_fails_is_broken_unless_another_problem_explains_it),
          UNIT_TEST(a_mutating_webhook_may_fill_in_what_a_rule_wants),
          UNIT_TEST(an_optional_old_self_is_absent_only_for_a_new_object),
          UNIT_TEST(each_keyword_takes_one_value_and_refuses_another),
          UNIT_TEST(a_malformed_schema_refuses_nothing), UNIT_TEST(a_crd_is_found_whatever_its_plural),
          UNIT_TEST(a_mutating_webhook_may_fill_in_what_is_required),
          UNIT_TEST(only_the_versions_of_a_crd_are_served), UNIT_TEST(cel_rules_and_their_opposites_disagree),
          UNIT_TEST(cel_that_is_not_understood_refuses_nothing))
