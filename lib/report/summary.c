#include "report/summary.h"

#include "base/buf.h"
#include "base/map.h"
#include "base/text.h"

/* How many findings are summarised: of those that share a phrase, and of those that share only a rule. */
enum { MANY_ALIKE = 4, MANY_OF_A_RULE = 11 };
enum { MOST_KINDS = 12 };

static const char *result_word(const Verdict *verdict, Tally tally) {
    if (!verdict->accepted)
        return "rejected";
    if (tally.errors == 0)
        return "accepted";
    return verdict->enforcement == REF_AUDITED ? "accepted in audit mode" : "accepted with advice";
}

const char *summary_headline(Arena *arena, const Verdict *verdict) {
    Tally tally = verdict_tally(verdict);
    Strings counts = {0};
    if (tally.errors)
        vec_push(arena, &counts, str_format(arena, "%zu error%s", tally.errors, plural(tally.errors)));
    if (tally.allowed)
        vec_push(arena, &counts,
                 str_format(arena, "%zu error%s allowed", tally.allowed, plural(tally.allowed)));
    if (tally.warnings)
        vec_push(arena, &counts, str_format(arena, "%zu warning%s", tally.warnings, plural(tally.warnings)));
    Buf line = buf_new(arena);
    if (verdict->ref)
        buf_printf(&line, "%s ", verdict->ref);
    buf_add_str(&line, result_word(verdict, tally));
    if (counts.len)
        buf_printf(&line, " (%s)", str_join(arena, &counts, ", "));
    return line.data;
}

const char *finding_label(const Finding *finding) {
    return finding->allowed_by ? "allowed" : severity_names[finding->severity];
}

const char *finding_place(Arena *arena, const Finding *finding) {
    Buf place = buf_new(arena);
    buf_add_str(&place, location_format(arena, finding->at));
    if (finding->was && !str_eq(finding->was, finding->at.file))
        buf_printf(&place, place.len ? " (was %s)" : "was %s", finding->was);
    if (finding->cluster)
        buf_printf(&place, "%scluster %s", place.len ? ", " : "", str_or(finding->cluster, "."));
    return place.data;
}

/* Gathers the findings that have no topic yet, wherever at least `many` share a rule and, if asked,
 * a phrase. */
static void gather(Arena *arena, const Findings *findings, Topic **topic_of, bool by_phrase, size_t many) {
    Map alike = {0}; /* of Topic */
    vec_each_ref (finding, findings) {
        if (topic_of[finding - findings->items] || (by_phrase && !finding->group))
            continue;
        const char *key = str_format(arena, "%s %s %s", finding_label(finding), rule_names[finding->rule],
                                     by_phrase ? finding->group : "");
        if (!map_has(&alike, key))
            map_put(arena, &alike, key,
                    arena_copy(arena, &(Topic){.phrase = by_phrase ? finding->group : NULL}, sizeof(Topic)));
        Topic *topic = map_get(&alike, key);
        vec_push(arena, topic, finding);
    }
    vec_each (entry, &alike) {
        Topic *topic = entry.value;
        for (size_t i = 0; topic->len >= many && i < topic->len; i++)
            topic_of[topic->items[i] - findings->items] = topic;
    }
}

Topics summary_topics(Arena *arena, const Verdict *verdict) {
    Topic **topic_of = NEW_ARRAY(arena, Topic *, verdict->findings.len);
    gather(arena, &verdict->findings, topic_of, true, MANY_ALIKE);
    gather(arena, &verdict->findings, topic_of, false, MANY_OF_A_RULE);
    Topics topics = {0};
    vec_each_ref (finding, &verdict->findings) {
        Topic *topic = topic_of[finding - verdict->findings.items];
        if (!topic) {
            topic = NEW(arena, Topic);
            vec_push(arena, topic, finding);
        }
        if (topic->items[0] == finding)
            vec_push(arena, &topics, *topic);
    }
    return topics;
}

const char *topic_title(Arena *arena, const Topic *topic) {
    const Finding *first = topic->items[0];
    if (topic->len == 1)
        return first->message;
    if (!topic->phrase)
        return str_format(arena, "%zu findings", topic->len);
    return str_format(arena, "%zu %s %s", topic->len, first->object ? "objects" : "files", topic->phrase);
}

const char *topic_entry(Arena *arena, const Topic *topic, size_t index) {
    const Finding *finding = topic->items[index];
    const char *place = finding_place(arena, finding);
    if (topic->phrase && !finding->object && *place)
        return place;
    const char *what =
        topic->phrase && finding->object ? identity_format(arena, *finding->object) : finding->message;
    return *place ? str_format(arena, "%s: %s", what, place) : what;
}

const char *topic_rest(Arena *arena, const Topic *topic, size_t shown) {
    Map kinds = {0}; /* of size_t */
    for (size_t i = shown; i < topic->len; i++) {
        const char *kind = topic->items[i]->object ? topic->items[i]->object->kind : "other";
        if (!map_has(&kinds, kind))
            map_put(arena, &kinds, kind, NEW(arena, size_t));
        ++*(size_t *)map_get(&kinds, kind);
    }
    const char *rest = str_format(arena, "and %zu more", topic->len - shown);
    if (kinds.len > MOST_KINDS || (kinds.len == 1 && map_has(&kinds, "other")))
        return rest;
    Strings counts = {0};
    vec_each (entry, &kinds)
        vec_push(arena, &counts, str_format(arena, "%zu %s", *(size_t *)entry.value, entry.key));
    return str_format(arena, "%s (%s)", rest, str_join(arena, &counts, ", "));
}

Strings summary_allowances(Arena *arena, const Verdict *verdict) {
    if (verdict->accepted)
        return (Strings){0};
    vec_each_ref (finding, &verdict->findings)
        if (finding_blocks(finding) && !rule_may_be_allowed(finding->rule))
            return (Strings){0};
    return verdict->push_needs.len ? verdict->push_needs : allowances_to_cover(arena, &verdict->findings);
}

const char *summary_push_command(Arena *arena, const Strings *allowances) {
    Buf command = buf_new(arena);
    buf_add_str(&command, "git push");
    vec_each (allowance, allowances) {
        const char *option = str_format(arena, "custody.allow=%s", text_line(arena, allowance));
        buf_printf(&command, " -o %s", text_shell_word(arena, option));
    }
    return command.data;
}

static const char *allowance_note(Arena *arena, const Allowance *allowance) {
    static const char *const sources[] = {[VIA_PUSH_OPTION] = "push option",
                                          [VIA_TRAILER] = "commit trailer",
                                          [VIA_GRANT] = "granted on the server"};
    const char *name = str_format(arena, "the allowance %s (%s)", allowance->text, sources[allowance->via]);
    if (allowance->uses == 0)
        return str_format(arena, "%s matched nothing", name);
    return str_format(arena, "%s covers %zu error%s", name, allowance->uses, plural(allowance->uses));
}

Strings summary_notes(Arena *arena, const Verdict *verdict) {
    Strings notes = {0};
    if (verdict->accepted && verdict_tally(verdict).errors > 0)
        vec_push(arena, &notes,
                 verdict->enforcement == REF_AUDITED
                     ? "in enforce mode this would have been rejected; audit mode only records it"
                     : "no cluster follows this ref, so this is advice: a deploy branch would reject it");
    /* A grant that is waiting for another push does not concern this pusher. */
    vec_each_ref (allowance, &verdict->allowances)
        if (allowance->uses > 0 || allowance->via != VIA_GRANT)
            vec_push(arena, &notes, allowance_note(arena, allowance));
    vec_append(arena, &notes, &verdict->notes);
    return notes;
}

const char *summary_changes(Arena *arena, const Verdict *verdict) {
    Tally tally = verdict_tally(verdict);
    Strings counts = {0};
    for (size_t kind = 0; kind < COUNT_OF(tally.changes); kind++)
        if (tally.changes[kind])
            vec_push(arena, &counts, str_format(arena, "%zu %s", tally.changes[kind], change_names[kind]));
    return counts.len ? str_join(arena, &counts, ", ") : "none";
}

const char *summary_coverage(Arena *arena, const Verdict *verdict) {
    const char *seen = coverage_format(arena, verdict->coverage);
    if (verdict->unchecked == 0)
        return seen;
    return str_format(arena, "%s; no known schema for %zu object%s", seen, verdict->unchecked,
                      plural(verdict->unchecked));
}

const char *rule_counts_format(Arena *arena, const size_t by_rule[RULE_COUNT]) {
    Strings counts = {0};
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        if (by_rule[rule])
            vec_push(arena, &counts, str_format(arena, "%zu %s", by_rule[rule], rule_names[rule]));
    return str_join(arena, &counts, ", ");
}
