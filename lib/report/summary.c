#include "report/summary.h"

#include "base/buf.h"
#include "base/map.h"
#include "base/text.h"

/* How many findings are summarised: of those that share a phrase, and of those that share only a rule. */
enum { MANY_ALIKE = 4, MANY_OF_A_RULE = 11 };
enum { MOST_KINDS = 12, MOST_CLUSTERS = 10, MOST_UNSEEN = 3 };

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
    if (tally.audited)
        vec_push(arena, &counts,
                 str_format(arena, "%zu error%s in audit mode", tally.audited, plural(tally.audited)));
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
    return finding->allowed_by ? "allowed" : finding->audited ? "audited" : severity_names[finding->severity];
}

/* "a, b and 3 more" */
static const char *first_few(Arena *arena, const Strings *names, size_t most) {
    if (names->len <= most)
        return str_join(arena, names, ", ");
    return str_format(arena, "%s and %zu more", str_join(arena, &(Strings){names->items, most, most}, ", "),
                      names->len - most);
}

const char *topic_item_place(Arena *arena, const TopicItem *item) {
    const Finding *finding = item->finding;
    Buf place = buf_new(arena);
    buf_add_str(&place, location_format(arena, finding->at));
    if (finding->was && !str_eq(finding->was, finding->at.file))
        buf_printf(&place, place.len ? " (was %s)" : "was %s", finding->was);
    if (item->clusters.len)
        buf_printf(&place, "%scluster%s %s", place.len ? ", " : "", plural(item->clusters.len),
                   first_few(arena, &item->clusters, MOST_CLUSTERS));
    return place.data;
}

typedef VEC(TopicItem) TopicItems;

/* All that a report prints of a finding, but for its cluster. */
static const char *printed_text(Arena *arena, const Finding *finding) {
    return str_format(arena, "%s\n%d\n%s\n%s\n%s\n%s\n%s\n%s\n%s", finding_label(finding), finding->rule,
                      finding->message, location_format(arena, finding->at), str_or(finding->was, ""),
                      str_or(finding->why, ""), str_or(finding->fix, ""),
                      str_join(arena, &finding->details, "\n"), str_join(arena, &finding->fix_lines, "\n"));
}

static TopicItems across_clusters(Arena *arena, const Findings *findings) {
    Map by_text = {0};
    vec_each_ref (finding, findings) {
        TopicItem *item = MAP_ENSURE(arena, &by_text, printed_text(arena, finding), TopicItem);
        if (!item->finding)
            item->finding = finding;
        if (finding->cluster)
            strings_add(arena, &item->clusters, str_or(finding->cluster, "."));
    }
    TopicItems items = {0};
    vec_each (entry, &by_text)
        vec_push(arena, &items, *(TopicItem *)entry.value);
    return items;
}

/* Gathers the items that have no topic yet, wherever at least `many` share a rule and, if asked, a
 * phrase. */
static void gather(Arena *arena, const TopicItems *items, Topic **topic_of, bool by_phrase, size_t many) {
    Map alike = {0}; /* of Topic */
    Topic **candidate = NEW_ARRAY(arena, Topic *, items->len);
    vec_each (item, items) {
        const Finding *finding = item.finding;
        if (topic_of[item_index] || (by_phrase && !finding->group))
            continue;
        const char *phrase = by_phrase ? finding->group : NULL;
        const char *key =
            str_format(arena, "%s %s %s", finding_label(finding), finding_rule(finding), str_or(phrase, ""));
        Topic *topic = candidate[item_index] = MAP_ENSURE(arena, &alike, key, Topic);
        topic->phrase = phrase;
        vec_push(arena, topic, item);
    }
    for (size_t i = 0; i < items->len; i++)
        if (candidate[i] && candidate[i]->len >= many)
            topic_of[i] = candidate[i];
}

Topics summary_topics(Arena *arena, const Verdict *verdict) {
    TopicItems items = across_clusters(arena, &verdict->findings);
    Topic **topic_of = NEW_ARRAY(arena, Topic *, items.len);
    gather(arena, &items, topic_of, true, MANY_ALIKE);
    gather(arena, &items, topic_of, false, MANY_OF_A_RULE);
    Topics topics = {0};
    vec_each (item, &items) {
        Topic *topic = topic_of[item_index];
        if (!topic) {
            topic = NEW(arena, Topic);
            vec_push(arena, topic, item);
        }
        if (topic->items[0].finding == item.finding)
            vec_push(arena, &topics, *topic);
    }
    return topics;
}

/* Returns the word for what a topic's findings are about. */
static const char *subjects_of(Arena *arena, const Topic *topic) {
    if (topic->items[0].finding->object)
        return "objects";
    Map files = {0};
    vec_each (item, topic)
        map_put(arena, &files, str_or(item.finding->at.file, ""), NULL);
    return files.len == topic->len ? "files" : "places";
}

const char *topic_title(Arena *arena, const Topic *topic) {
    const Finding *first = topic->items[0].finding;
    if (topic->len == 1)
        return first->message;
    if (!topic->phrase)
        return str_format(arena, "%zu findings", topic->len);
    return str_format(arena, "%zu %s %s", topic->len, subjects_of(arena, topic), topic->phrase);
}

const char *topic_entry(Arena *arena, const Topic *topic, size_t index) {
    const Finding *finding = topic->items[index].finding;
    const char *place = topic_item_place(arena, &topic->items[index]);
    if (topic->phrase && !finding->object && *place)
        return place;
    const char *what =
        topic->phrase && finding->object ? identity_format(arena, *finding->object) : finding->message;
    return *place ? str_format(arena, "%s: %s", what, place) : what;
}

const char *topic_rest(Arena *arena, const Topic *topic, size_t shown) {
    Map kinds = {0}; /* of size_t */
    for (size_t i = shown; i < topic->len; i++) {
        const char *kind = topic->items[i].finding->object ? topic->items[i].finding->object->kind : "other";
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
    return str_format(arena, "%s covers %zu error%s; it was given%s%s %s", name, allowance->uses,
                      plural(allowance->uses), allowance->branch ? " on " : "", str_or(allowance->branch, ""),
                      allowance_credit(arena, allowance));
}

Strings summary_notes(Arena *arena, const Verdict *verdict) {
    Strings notes = {0};
    if (verdict->accepted && verdict_tally(verdict).errors > 0)
        vec_push(arena, &notes,
                 verdict->enforcement == REF_AUDITED
                     ? "in enforce mode this would have been rejected; audit mode only records it"
                     : "no cluster follows this ref, so this is advice: a deploy branch would reject it");
    if (verdict_tally(verdict).audited)
        vec_push(arena, &notes,
                 "an error in a cluster that is in audit mode is recorded, and refuses nothing");
    /* A grant that is waiting for another push does not concern this pusher. */
    vec_each_ref (allowance, &verdict->allowances)
        if (allowance->uses > 0 || allowance->via != VIA_GRANT)
            vec_push(arena, &notes, allowance_note(arena, allowance));
    vec_append(arena, &notes, &verdict->notes);
    if (verdict->needs_reason && verdict->notes.len == 0)
        vec_push(arena, &notes,
                 "an allowance has to say why, with -o custody.reason=TEXT or the trailer Custody-Reason");
    return notes;
}

const char *summary_unseen(Arena *arena, const Verdict *verdict) {
    vec_each_ref (finding, &verdict->findings)
        if (finding->rule == RULE_UNSEEN)
            return NULL;
    Map known = {0};
    Strings owners = {0}, remedies = {0};
    vec_each (unseen, &verdict->unseen) {
        if (map_add(arena, &known, unseen.owner, NULL))
            vec_push(arena, &owners, unseen.owner);
        if (unseen.remedy)
            strings_add(arena, &remedies, unseen.remedy);
    }
    if (owners.len == 0)
        return NULL;
    const char *names = first_few(arena, &owners, MOST_UNSEEN);
    if (remedies.len == 0)
        return str_format(arena, "%s (%s)", names, verdict->unseen.items[0].reason);
    return str_format(arena, "%s; custody can see %s once you %s", names,
                      owners.len == 1 ? "its objects" : "more", str_join(arena, &remedies, ", and "));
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

const char *rule_counts_format(Arena *arena, const Strings *rules) {
    Map by_name = {0}; /* of size_t */
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        map_put(arena, &by_name, rule_names[rule], NEW(arena, size_t));
    vec_each (rule, rules)
        ++*MAP_ENSURE(arena, &by_name, rule, size_t);
    Strings counts = {0};
    vec_each (entry, &by_name)
        if (*(size_t *)entry.value)
            vec_push(arena, &counts, str_format(arena, "%zu %s", *(size_t *)entry.value, entry.key));
    return str_join(arena, &counts, ", ");
}
