#include "model/allowance.h"

#include "base/map.h"
#include "base/text.h"

/* Past this many findings of a rule, the line to paste names the rule alone. */
enum { MOST_NAMED = 8 };

const char *const allowance_via_names[] = {"push-option", "trailer", "grant", NULL};

bool allowance_parse(Arena *arena, const char *text, AllowanceVia via, Allowance *allowance, Error *err) {
    char *rule = str_trim(arena, text);
    *allowance = (Allowance){.text = str_copy(arena, rule), .via = via};
    char *at = strrchr(rule, '@');
    if (at) {
        *at = '\0';
        allowance->cluster = at + 1;
    }
    char *colon = strchr(rule, ':');
    if (colon) {
        *colon = '\0';
        allowance->subject = colon + 1;
    }
    if (!*rule || (at && !at[1]) || (colon && !colon[1]))
        return fail_at(err, NOWHERE,
                       "'%s' is no allowance; write RULE[:OBJECT][@CLUSTER], as in "
                       "unsafe-move:HelmRelease/assistant/influxdb",
                       text);
    int index = str_index(rule, rule_names);
    allowance->rule = index < 0 ? RULE_CHECK : (Rule)index;
    allowance->check = allowance->rule == RULE_CHECK ? rule : NULL;
    if (!rule_may_be_allowed(allowance->rule))
        return fail_at(err, NOWHERE, "no allowance lifts '%s'; `custody explain %s` says what does", rule,
                       rule);
    return true;
}

const char *allowance_rule(const Allowance *allowance) {
    return str_or(allowance->check, rule_names[allowance->rule]);
}

static bool subject_matches(const char *subject, const Finding *finding) {
    if (str_eq(subject, finding->at.file) || (!finding->object && str_eq(subject, finding->owner)))
        return true;
    if (!finding->object || !str_ends(subject, finding->object->name))
        return false;
    Arena *scratch = arena_new(NULL, "allowance");
    Error ignored = error_in(scratch);
    ObjectName name;
    bool matches =
        object_name_parse(scratch, subject, &name, &ignored) && object_name_matches(&name, *finding->object);
    arena_free(scratch);
    return matches;
}

const char *excused_key(Arena *arena, const char *cluster, const char *object, const char *file) {
    return str_concat(arena, WORDS(str_or(cluster, ""), "\n", str_or(object, str_or(file, ""))));
}

static bool was_excused(const Allowance *allowance, const Finding *finding) {
    Arena *scratch = arena_new(NULL, "allowance");
    const char *object = finding->object ? identity_format(scratch, *finding->object) : NULL;
    bool found =
        map_has(&allowance->excused, excused_key(scratch, finding->cluster, object, finding->at.file));
    arena_free(scratch);
    return found;
}

const char *allowance_credit(Arena *arena, const Allowance *allowance) {
    return str_format(arena, "by %s%s%s", allowance->givers.len ? allowance->givers.items[0] : UNKNOWN_PUSHER,
                      allowance->reason ? ": " : "", str_or(allowance->reason, ""));
}

bool allowance_matches(const Allowance *allowance, const Finding *finding) {
    const char *cluster = allowance->cluster;
    if (cluster && finding->cluster && !str_eq(cluster, "*") && !str_eq(cluster, finding->cluster))
        return false;
    if (allowance->rule != finding->rule || !str_eq(allowance->check, finding->check) || finding->audited)
        return false;
    return allowance->branch ? was_excused(allowance, finding)
                             : !allowance->subject || subject_matches(allowance->subject, finding);
}

bool allowance_matches_an_error(const Allowance *allowance, const Findings *findings) {
    vec_each_ref (finding, findings)
        if (finding->severity == SEVERITY_ERROR && allowance_matches(allowance, finding))
            return true;
    return false;
}

Strings allowance_clusters(Arena *arena, const Allowance *allowance, const Findings *findings) {
    Strings clusters = {0};
    vec_each_ref (finding, findings)
        if (finding->severity == SEVERITY_ERROR && finding->cluster && allowance_matches(allowance, finding))
            strings_add(arena, &clusters, finding->cluster);
    return clusters;
}

/* NULL if the finding has none that survives being printed, pasted and parsed. */
static const char *subject_of(Arena *arena, const Finding *finding) {
    const char *subject = finding->object ? identity_format(arena, *finding->object) : finding->at.file;
    bool usable = !str_empty(subject) && !strchr(subject, '@') && text_line(arena, subject) == subject &&
                  subject_matches(subject, finding);
    return usable ? subject : NULL;
}

static const char *covering(Arena *arena, const Finding *finding, const char *subject, const Findings *all) {
    const char *text =
        str_format(arena, "%s%s%s", finding_rule(finding), subject ? ":" : "", str_or(subject, ""));
    if (allowance_clusters(
            arena, &(Allowance){.rule = finding->rule, .check = finding->check, .subject = subject}, all)
            .len < 2)
        return text;
    const char *cluster = finding->cluster;
    bool usable = subject && cluster && !strchr(cluster, '@') && text_line(arena, cluster) == cluster;
    return str_format(arena, "%s@%s", text, usable ? cluster : "*");
}

Strings allowances_to_cover(Arena *arena, const Findings *findings) {
    size_t counts[RULE_COUNT] = {0};
    vec_each_ref (finding, findings)
        counts[finding->rule] += finding_blocks(finding);
    Strings texts = {0};
    Map done = {0};
    vec_each_ref (finding, findings) {
        if (!finding_blocks(finding) || !rule_may_be_allowed(finding->rule))
            continue;
        const char *subject = counts[finding->rule] > MOST_NAMED ? NULL : subject_of(arena, finding);
        const char *key = str_format(arena, "%s\n%s\n%s", finding_rule(finding), str_or(subject, ""),
                                     str_or(finding->cluster, ""));
        if (map_add(arena, &done, key, NULL))
            strings_add(arena, &texts, covering(arena, finding, subject, findings));
    }
    return texts;
}
