/* The config's `policy` key: how strict to be, and who may go ahead anyway. */
#include <ctype.h>

#include "config/sections.h"

static void read_severities(ConfigReader *reader, const Node *rules, Policy *policy) {
    reader_keys(reader, rules, "policy.rules", rule_names);
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        policy->rules[rule].set = !node_is_nil(node_get(rules, rule_names[rule]));
        policy->rules[rule].severity =
            reader_choice(reader, rules, rule_names[rule], severity_names, SEVERITY_OFF);
    }
}

/* "*" stands for the rules that are not named. */
static void read_allowers(ConfigReader *reader, const Node *allow, Policy *policy) {
    const char *keys[RULE_COUNT + 2] = {[RULE_COUNT] = "*"};
    memcpy(keys, rule_names, RULE_COUNT * sizeof *keys);
    reader_keys(reader, allow, "policy.allow", keys);
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        const char *key = node_get(allow, rule_names[rule]) ? rule_names[rule] : "*";
        policy->allow[rule].pushers = reader_strings(reader, allow, key);
        policy->allow[rule].restricted =
            node_get(allow, key) && !strings_contain(&policy->allow[rule].pushers, "*");
    }
}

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

Policy policy_read(ConfigReader *reader, const Node *top) {
    const Node *section = node_get(top, "policy");
    reader_keys(reader, section, "policy",
                WORDS("mode", "rules", "allow", "stateful", "stateless", "settle", "on_error"));
    const Node *on_error_in = node_get(section, "on_error") ? section : top;
    Policy policy = {
        .audit = reader_choice(reader, section, "mode", WORDS("enforce", "audit"), 0),
        .accept_on_error = reader_choice(reader, on_error_in, "on_error", WORDS("reject", "accept"), 0),
        .stateful = read_kinds(reader, section, "stateful"),
        .stateless = read_kinds(reader, section, "stateless"),
        .settle = reader_duration(reader, section, "settle", MINUTES(10)),
    };
    read_severities(reader, node_get(section, "rules"), &policy);
    read_allowers(reader, node_get(section, "allow"), &policy);
    return policy;
}

bool config_may_allow(const Config *config, Rule rule, const char *who) {
    return !config->policy.allow[rule].restricted ||
           strings_contain(&config->policy.allow[rule].pushers, who);
}
