/* Reading the key `policy`, at the top level and in a cluster: how strict to be, what to protect, the
 * admin's own checks, and who may go ahead anyway. */
#include <ctype.h>

#include "base/path.h"
#include "cel/cel.h"
#include "config/policy.h"
#include "config/sections.h"

static Strings read_kinds(ConfigReader *reader, const Node *section, const char *key) {
    Strings kinds = reader_strings(reader, section, key);
    /* A few kinds are in lower case, as postgresql.acid.zalan.do is. Without a group, lower case is a
     * typo. */
    vec_each (kind, &kinds)
        if (!(isupper((unsigned char)*kind) || (islower((unsigned char)*kind) && strchr(kind, '.'))) ||
            strpbrk(kind, "/ ,"))
            reader_fail(reader, node_get(section, key),
                        "'%s' is no kind; write Kind or Kind.group, as in Vault.vault.banzaicloud.com", kind);
    return kinds;
}

static void add_patterns(ConfigReader *reader, const Node *section, Policy *policy) {
    const Node *list = node_get(section, "protect");
    Strings texts = reader_strings(reader, section, "protect");
    vec_each (text, &texts) {
        const Node *entry = text_index < node_items(list)->len ? list->list.items[text_index] : list;
        ProtectPattern pattern = {.text = text, .at = node_location(entry)};
        Error err = error_in(reader->arena);
        /* No kind starts with such a byte. It is the curly quote that a word processor or a chat puts in. */
        if ((unsigned char)*text >= 0x80)
            reader_fail(reader, entry, "%s starts with a character that no kind has; use straight quotes",
                        text);
        else if (strpbrk(text, " ,") || !object_name_parse(reader->arena, text, &pattern.globs, &err))
            reader_fail(reader, entry,
                        "'%s' is no pattern; write KIND[.GROUP]/[NAMESPACE/]NAME with * for any text, as in "
                        "HelmRelease/rook-ceph/*",
                        text);
        else
            vec_push(reader->arena, &policy->protect, pattern);
    }
}

/* The name stands in allowances, in the ledger's lists of rules, and in shell commands. */
static const char *read_check_name(ConfigReader *reader, const Node *entry, const Policy *policy) {
    const char *name = reader_required(reader, entry, "name");
    const Node *at = node_get(entry, "name");
    if (!rule_name_is_valid(name))
        reader_fail(reader, at, "'%s' cannot name a check; use letters, digits, '-', '_' and '.'", name);
    if (words_contain(rule_names, name))
        reader_fail(reader, at, "'%s' is one of custody's own rules; give the check another name", name);
    if (policy_check(policy, name))
        reader_fail(reader, at, "two checks are named '%s'", name);
    return name;
}

static unsigned read_changes(ConfigReader *reader, const Node *entry) {
    const Node *at = node_get(entry, "changes");
    if (node_is_nil(at))
        return 1U << CHANGE_CREATED | 1U << CHANGE_UPDATED | 1U << CHANGE_MOVED;
    unsigned changes = 0;
    Strings names = reader_strings(reader, entry, "changes");
    vec_each (name, &names) {
        int kind = str_index(name, change_names);
        if (kind < 0)
            reader_fail(reader, at, "each entry of 'changes' must be %s, not '%s'",
                        str_alternatives(reader->arena, change_names), name);
        else
            changes |= 1U << kind;
    }
    if (!changes)
        reader_fail(reader, at, "'changes' is empty, so the check would never run");
    return changes;
}

static const CelProgram *read_expression(ConfigReader *reader, const Node *entry, const PolicyCheck *check) {
    const Node *at = node_get(entry, "expression");
    Error err = error_in(reader->arena);
    const CelProgram *program =
        cel_compile(reader->arena, check->expression, WORDS(CHECK_VARIABLES), CEL_BOOL, NOWHERE, &err);
    if (!program)
        reader_fail(reader, at, "the check '%s' does not compile: %s", check->name, err.message);
    return program;
}

static void add_check(ConfigReader *reader, const Node *entry, Policy *policy) {
    reader_keys(reader, entry, "a check",
                WORDS("name", "kinds", "changes", "expression", "message", "severity"));
    PolicyCheck check = {.name = read_check_name(reader, entry, policy), .at = node_location(entry)};
    check.kinds = read_kinds(reader, entry, "kinds");
    if (node_is(node_get(entry, "kinds"), NODE_LIST) && !check.kinds.len)
        reader_fail(reader, node_get(entry, "kinds"), "'kinds' is empty; leave it out to check all kinds");
    check.changes = read_changes(reader, entry);
    check.expression = reader_required(reader, entry, "expression");
    check.program = read_expression(reader, entry, &check);
    check.message = reader_text(reader, entry, "message");
    check.severity = reader_choice(reader, entry, "severity", severity_names, SEVERITY_ERROR);
    vec_push(reader->arena, &policy->checks, check);
}

/* The names of the rules and the checks, and `more` unless it is NULL. */
static const char *const *rule_keys(Arena *arena, const Policy *policy, const char *more) {
    Strings keys = {0};
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        vec_push(arena, &keys, rule_names[rule]);
    vec_each_ref (check, &policy->checks)
        vec_push(arena, &keys, check->name);
    vec_push(arena, &keys, more);
    vec_push(arena, &keys, NULL);
    return keys.items;
}

/* The rule `check` stands for the checks that are not named. */
static void read_severities(ConfigReader *reader, const Node *rules, Policy *policy) {
    reader_keys(reader, rules, "policy.rules", rule_keys(reader->arena, policy, NULL));
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        policy->rules[rule].set |= !node_is_nil(node_get(rules, rule_names[rule]));
        policy->rules[rule].severity =
            reader_choice(reader, rules, rule_names[rule], severity_names, policy->rules[rule].severity);
    }
    vec_each_ref (check, &policy->checks) {
        const char *key = node_get(rules, check->name) ? check->name : rule_names[RULE_CHECK];
        check->severity = reader_choice(reader, rules, key, severity_names, check->severity);
    }
}

/* By the first of `keys` that the cluster's map or the top level's has. */
static Allowers read_allowers(ConfigReader *reader, const Node *own, const Node *top,
                              const char *const *keys) {
    for (; *keys; keys++) {
        const Node *map = node_get(own, *keys) ? own : top;
        if (node_get(map, *keys)) {
            Strings pushers = reader_strings(reader, map, *keys);
            return (Allowers){!strings_contain(&pushers, "*"), pushers};
        }
    }
    return (Allowers){0};
}

/* "*" stands for the rules that are not named. */
static void read_allow(ConfigReader *reader, const Node *own, const Node *top, Policy *policy) {
    reader_keys(reader, own, "policy.allow", rule_keys(reader->arena, policy, "*"));
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        policy->allow[rule] = read_allowers(reader, own, top, WORDS(rule_names[rule], "*"));
    vec_each_ref (check, &policy->checks)
        check->allow = read_allowers(reader, own, top, WORDS(check->name, rule_names[RULE_CHECK], "*"));
}

/* Lays `section` over `under`, which was read from `top`. */
static Policy read_over(ConfigReader *reader, const Node *section, const Policy *under, const Node *top) {
    reader_keys(reader, section, "policy",
                WORDS("mode", "rules", "allow", "stateful", "stateless", "protect", "require_reason",
                      "checks", "settle", "on_error"));
    Policy policy = *under;
    policy.audit = reader_choice(reader, section, "mode", WORDS("enforce", "audit"), under->audit);
    policy.require_reason = reader_flag(reader, section, "require_reason", under->require_reason);
    if (!node_is_nil(node_get(section, "stateful")))
        policy.stateful = read_kinds(reader, section, "stateful");
    if (!node_is_nil(node_get(section, "stateless")))
        policy.stateless = read_kinds(reader, section, "stateless");

    policy.protect = (ProtectPatterns){0};
    vec_append(reader->arena, &policy.protect, &under->protect);
    add_patterns(reader, section, &policy);
    policy.checks = (PolicyChecks){0};
    vec_append(reader->arena, &policy.checks, &under->checks);
    vec_each (entry, reader_list(reader, section, "checks"))
        add_check(reader, entry, &policy);

    read_severities(reader, node_get(section, "rules"), &policy);
    read_allow(reader, node_get(section, "allow"), node_get(top, "allow"), &policy);
    return policy;
}

static void read_cluster_policy(ConfigReader *reader, const Node *cluster, const Node *top, Config *config) {
    const Node *section = node_get(cluster, "policy");
    const char *path = reader_text(reader, cluster, "path");
    if (node_is_nil(section))
        return;
    if (!path)
        reader_fail(reader, cluster,
                    "a cluster with a 'policy' needs a 'path', since a push can change its name");
    vec_each (field, node_fields(section))
        if (words_contain(WORDS("settle", "on_error"), field.key))
            reader_fail(reader, field.value, "'%s' holds for all clusters; set it in the top-level policy",
                        field.key);
    ClusterPolicy entry = {.root = path_confine(reader->arena, str_or(path, "")),
                           .policy = read_over(reader, section, &config->policy, top)};
    vec_each_ref (other, &config->cluster_policies)
        if (str_eq(other->root, entry.root))
            reader_fail(reader, cluster, "two clusters with the path '%s' have a policy", str_or(path, ""));
    vec_push(reader->arena, &config->cluster_policies, entry);
}

void policies_read(ConfigReader *reader, const Node *top, Config *config) {
    const Node *section = node_get(top, "policy");
    const Node *on_error_in = node_get(section, "on_error") ? section : top;
    Policy base = {
        .accept_on_error = reader_choice(reader, on_error_in, "on_error", WORDS("reject", "accept"), 0),
        .settle = reader_duration(reader, section, "settle", MINUTES(10)),
    };
    config->policy = read_over(reader, section, &base, NULL);
    vec_each (cluster, reader_list(reader, top, "clusters"))
        read_cluster_policy(reader, cluster, section, config);
}
