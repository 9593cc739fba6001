/* SARIF 2.1.0, which code-scanning services show beside a pull request's lines. */
#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "report/report.h"

/* In a message "[text](uri)" would be a link, and "{0}" a placeholder. */
static void add_message_line(Buf *message, const char *lead, const char *text) {
    buf_printf(message, "%s%s", message->len ? "\n" : "", lead);
    for (const char *c = text_line(message->arena, text); *c; c++) {
        if (strchr("[]\\", *c))
            buf_add_char(message, '\\');
        else if (strchr("{}", *c))
            buf_add_char(message, *c);
        buf_add_char(message, *c);
    }
}

static const char *message_text(Arena *arena, const Finding *finding) {
    Buf message = buf_new(arena);
    add_message_line(&message, "", finding->message);
    if (finding->why)
        add_message_line(&message, "", finding->why);
    vec_each (detail, &finding->details)
        add_message_line(&message, "  ", detail);
    if (finding->fix)
        add_message_line(&message, "fix: ", finding->fix);
    vec_each (line, &finding->fix_lines)
        add_message_line(&message, "  ", line);
    return message.data;
}

static json_t *locations(Arena *arena, const Finding *finding) {
    json_t *location = json_object();
    const char *file = str_or(finding->at.file, finding->was);
    if (file) {
        json_t *physical = json_pack("{s:{s:s}}", "artifactLocation", "uri", url_escape(arena, file, "/"));
        if (finding->at.file && finding->at.line > 0)
            json_object_set_new(physical, "region", json_pack("{s:i}", "startLine", finding->at.line));
        json_object_set_new(location, "physicalLocation", physical);
    }
    if (finding->object)
        json_object_set_new(location, "logicalLocations",
                            json_pack("[{s:o, s:s}]", "fullyQualifiedName",
                                      json_text(identity_format(arena, *finding->object)), "kind",
                                      "resource"));
    json_t *array = json_array();
    if (json_object_size(location) > 0)
        json_array_append(array, location);
    json_decref(location);
    return array;
}

/* Returns an id that a finding keeps from one run to the next, wherever its line has gone. */
static const char *fingerprint(Arena *arena, const Finding *finding) {
    const char *subject = finding->object ? identity_key(arena, *finding->object) : finding->at.file;
    return sha256_hex(arena, bytes_of(str_format(arena, "%s\n%s\n%s\n%s", finding_rule(finding),
                                                 str_or(finding->cluster, ""), str_or(subject, ""),
                                                 str_or(finding->key, ""))));
}

static json_t *with_text(const char *key, const char *text) {
    return json_pack("{s:o}", key, json_text(text));
}

static json_t *result(Arena *arena, const Verdict *verdict, const Finding *finding, const Strings *checks) {
    json_t *json = with_text("ruleId", finding_rule(finding));
    json_object_set_new(json, "ruleIndex",
                        json_integer(finding->check ? RULE_COUNT + str_index(finding->check, checks->items)
                                                    : (int)finding->rule));
    json_object_set_new(json, "level", json_text(severity_names[finding->severity]));
    json_object_set_new(json, "message", with_text("text", message_text(arena, finding)));
    json_object_set_new(json, "locations", locations(arena, finding));
    json_object_set_new(json, "partialFingerprints", with_text("custody/v1", fingerprint(arena, finding)));
    json_object_set_new(json, "properties", with_text("cluster", finding->cluster));
    if (finding->allowed_by) {
        const Allowance *allowance = verdict_allowance_of(verdict, finding);
        const char *credit =
            allowance ? str_format(arena, ", given %s", allowance_credit(arena, allowance)) : "";
        json_t *suppression =
            with_text("justification", str_format(arena, "allowed by %s%s", finding->allowed_by, credit));
        json_object_set_new(suppression, "kind", json_text("external"));
        json_object_set_new(json, "suppressions", json_pack("[o]", suppression));
    }
    return json;
}

static json_t *rule_descriptor(Arena *arena, Rule rule, const char *name) {
    const char *help = str_format(arena, "Run `custody explain %s`.", rule_names[rule]);
    json_t *json = with_text("id", name);
    json_object_set_new(json, "shortDescription", with_text("text", rule_summary(rule)));
    json_object_set_new(json, "help", with_text("text", help));
    return json;
}

static json_t *driver(Arena *arena, const Strings *checks) {
    json_t *rules = json_array();
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        json_array_append_new(rules, rule_descriptor(arena, rule, rule_names[rule]));
    vec_each (check, checks)
        if (check)
            json_array_append_new(rules, rule_descriptor(arena, RULE_CHECK, check));
    return json_pack("{s:s, s:s, s:o}", "name", "custody", "version", CUSTODY_VERSION, "rules", rules);
}

void report_sarif(Buf *out, const Verdict *verdict) {
    Strings checks = {0}; /* NULL-terminated */
    vec_each_ref (finding, &verdict->findings)
        if (finding->check)
            strings_add(out->arena, &checks, finding->check);
    vec_push(out->arena, &checks, NULL);
    json_t *results = json_array();
    vec_each_ref (finding, &verdict->findings)
        json_array_append_new(results, result(out->arena, verdict, finding, &checks));
    json_print(out, json_pack("{s:s, s:s, s:[{s:{s:o}, s:o}]}", "$schema",
                              "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                              "tool", "driver", driver(out->arena, &checks), "results", results));
}
