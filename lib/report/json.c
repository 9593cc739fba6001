#include "report/json.h"

#include "report/report.h"
#include "report/summary.h"

json_t *json_identity(const Identity *id) {
    if (!id)
        return json_null();
    return json_pack("{s:o, s:o, s:o, s:o}", "group", json_text(id->group), "kind", json_text(id->kind),
                     "namespace", json_text(id->namespace), "name", json_text(id->name));
}

json_t *json_strings(const Strings *strings) {
    json_t *array = json_array();
    vec_each (text, strings)
        json_array_append_new(array, json_text(text));
    return array;
}

static void set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, json_text(text));
}

static void set_count(json_t *object, const char *key, size_t count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

/* With the lines to paste, so that the field alone is enough to act on. */
static const char *whole_fix(Arena *arena, const Finding *finding) {
    if (!finding->fix || finding->fix_lines.len == 0)
        return finding->fix;
    return str_format(arena, "%s\n%s", finding->fix, str_join(arena, &finding->fix_lines, "\n"));
}

static json_t *finding_json(Arena *arena, const Finding *finding) {
    json_t *json = json_object();
    set_text(json, "rule", finding_rule(finding));
    set_text(json, "severity", severity_names[finding->severity]);
    set_text(json, "cluster", finding->cluster);
    json_object_set_new(json, "object", json_identity(finding->object));
    set_text(json, "file", finding->at.file);
    json_object_set_new(json, "line", finding->at.line > 0 ? json_integer(finding->at.line) : json_null());
    set_text(json, "message", finding->message);
    set_text(json, "fix", whole_fix(arena, finding));
    set_text(json, "why", finding->why);
    json_object_set_new(json, "details", json_strings(&finding->details));
    set_text(json, "owner", finding->owner);
    set_text(json, "was", finding->was);
    set_text(json, "allowed_by", finding->allowed_by);
    json_object_set_new(json, "audited", json_boolean(finding->audited));
    return json;
}

static json_t *change_json(const Change *change) {
    json_t *json = json_object();
    set_text(json, "change", change_names[change->kind]);
    set_text(json, "cluster", change->cluster);
    json_object_set_new(json, "object", json_identity(&change->id));
    set_text(json, "from", change->from ? change->from->name : NULL);
    set_text(json, "to", change->to ? change->to->name : NULL);
    set_text(json, "outcome", str_or(outcome_names[change->outcome], NULL));
    set_text(json, "from_file", change->before ? change->before->at.file : NULL);
    set_text(json, "to_file", change->after ? change->after->at.file : NULL);
    return json;
}

static json_t *allowance_json(const Allowance *allowance) {
    json_t *json = json_object();
    set_text(json, "allowance", allowance->text);
    set_text(json, "via", allowance_via_names[allowance->via]);
    set_count(json, "uses", allowance->uses);
    set_text(json, "granted_by", allowance->givers.len ? allowance->givers.items[0] : NULL);
    set_text(json, "reason", allowance->reason);
    return json;
}

static json_t *unseen_json(const UnseenOwners *all) {
    json_t *array = json_array();
    vec_each_ref (unseen, all)
        json_array_append_new(array, json_pack("{so so so so}", "cluster", json_text(unseen->cluster),
                                               "owner", json_text(unseen->owner), "reason",
                                               json_text(unseen->reason), "fix", json_text(unseen->remedy)));
    return array;
}

static json_t *charts_json(const JudgedCharts *charts) {
    json_t *array = json_array();
    vec_each_ref (chart, charts)
        json_array_append_new(array,
                              json_pack("{so so so so}", "reference", json_text(chart->reference), "state",
                                        json_text(chart->state), "version", json_text(chart->version),
                                        "digest", json_text(chart->digest)));
    return array;
}

static json_t *coverage_json(const Verdict *verdict) {
    json_t *json = json_object();
    set_count(json, "clusters", verdict->coverage.clusters);
    set_count(json, "owners", verdict->coverage.owners);
    for (InventoryState state = INVENTORY_WHOLE; state <= INVENTORY_FAILED; state++)
        set_count(json, inventory_state_name(state), verdict->coverage.owners_by_state[state]);
    set_count(json, "objects", verdict->coverage.objects);
    set_count(json, "unchecked", verdict->unchecked);
    return json;
}

void report_json(Buf *out, const Verdict *verdict) {
    json_t *findings = json_array(), *changes = json_array(), *allowances = json_array();
    vec_each_ref (finding, &verdict->findings)
        json_array_append_new(findings, finding_json(out->arena, finding));
    vec_each_ref (change, verdict_changes(verdict))
        json_array_append_new(changes, change_json(change));
    vec_each_ref (allowance, &verdict->allowances)
        json_array_append_new(allowances, allowance_json(allowance));
    Strings needed = summary_allowances(out->arena, verdict);

    json_t *json = json_object();
    json_object_set_new(json, "accepted", json_boolean(verdict->accepted));
    json_object_set_new(json, "findings", findings);
    json_object_set_new(json, "changes", changes);
    set_text(json, "base", verdict->base);
    set_text(json, "commit", verdict->commit);
    set_text(json, "standing", enforcement_names[verdict->enforcement]);
    json_object_set_new(json, "allowances", allowances);
    json_object_set_new(json, "allowances_needed", json_strings(&needed));
    json_object_set_new(json, "notes", json_strings(&verdict->notes));
    json_object_set_new(json, "coverage", coverage_json(verdict));
    json_object_set_new(json, "unseen", unseen_json(&verdict->unseen));
    json_object_set_new(json, "charts", charts_json(&verdict->charts));
    json_print(out, json);
}
