#include "base/text.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/wrap.h"

/* Of each list only the start is shown. */
enum { MOST_TOPICS = 25, MOST_ENTRIES = 10, MOST_DETAILS = 20, MOST_CHANGES = 20 };

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[1;32m"
#define YELLOW "\033[1;33m"
#define PLAIN "\033[0m"

typedef struct {
    Arena *arena;
    Buf *out;
    TextStyle style;
} TextReport;

static void add_coloured(TextReport *page, const char *colour, const char *text) {
    buf_printf(page->out, "%s%s%s", page->style.colour ? colour : "", text_line(page->arena, text),
               page->style.colour ? PLAIN : "");
}

static void add_line(TextReport *page, const char *lead, const char *text) {
    buf_printf(page->out, "%s%s\n", lead, text_line(page->arena, text));
}

static void add_rest(TextReport *page, const char *lead, size_t count, size_t most) {
    if (count > most)
        buf_printf(page->out, "%s... and %zu more\n", lead, count - most);
}

static void add_title(TextReport *page, const Topic *topic) {
    const Finding *first = topic->items[0].finding;
    add_coloured(page, finding_blocks(first) ? RED : YELLOW,
                 str_format(page->arena, "%s[%s]", finding_label(first), finding_rule(first)));
    buf_add_char(page->out, ' ');
    add_coloured(page, BOLD, topic_title(page->arena, topic));
    buf_add_char(page->out, '\n');
}

static void add_explanation(TextReport *page, const Finding *finding) {
    if (finding->why)
        wrap_add(page->out, "  ", finding->why);
    for (size_t i = 0; i < finding->details.len && i < MOST_DETAILS; i++)
        add_line(page, "    ", finding->details.items[i]);
    add_rest(page, "    ", finding->details.len, MOST_DETAILS);
    if (!finding->fix || finding->allowed_by)
        return;
    wrap_add(page->out, "  fix: ", finding->fix);
    vec_each (line, &finding->fix_lines)
        add_line(page, "         ", line);
}

static void add_topic(TextReport *page, const Topic *topic) {
    const Finding *first = topic->items[0].finding;
    buf_add_char(page->out, '\n');
    add_title(page, topic);
    if (topic->len == 1) {
        const char *place = topic_item_place(page->arena, &topic->items[0]);
        if (*place)
            add_line(page, "  --> ", place);
    } else {
        for (size_t i = 0; i < topic->len && i < MOST_ENTRIES; i++)
            add_line(page, "  --> ", topic_entry(page->arena, topic, i));
        if (topic->len > MOST_ENTRIES)
            wrap_add(page->out, "  ... ", topic_rest(page->arena, topic, MOST_ENTRIES));
        if (first->why || first->fix)
            buf_add_str(page->out, "  For the first of them:\n");
    }
    add_explanation(page, first);
}

/* What is left out is counted by rule, so that no kind of fault goes unmentioned. */
static void add_left_out(TextReport *page, const Topics *topics) {
    Strings rules = {0};
    for (size_t i = MOST_TOPICS; i < topics->len; i++)
        vec_each (entry, &topics->items[i])
            vec_push(page->arena, &rules, finding_rule(entry.finding));
    buf_add_char(page->out, '\n');
    wrap_add(page->out, "not shown: ",
             str_format(page->arena, "%s; `custody check --format json` lists every finding",
                        rule_counts_format(page->arena, &rules)));
}

static void add_findings(TextReport *page, const Verdict *verdict) {
    Topics topics = summary_topics(page->arena, verdict);
    for (size_t i = 0; i < topics.len && i < MOST_TOPICS; i++)
        add_topic(page, &topics.items[i]);
    if (topics.len > MOST_TOPICS)
        add_left_out(page, &topics);
    Strings allowances = summary_allowances(page->arena, verdict);
    if (allowances.len && !page->style.with_old_faults)
        buf_printf(page->out, "%sto go ahead anyway: %s\n", topics.len == 1 ? "  " : "\n",
                   summary_push_command(page->arena, &allowances));
}

static const char *change_line(Arena *arena, const Change *change, bool name_cluster) {
    Buf line = buf_new(arena);
    buf_printf(&line, "%s %s", change_names[change->kind], identity_format(arena, change->id));
    if (change->from)
        buf_printf(&line, " from %s", change->from->name);
    if (change->to)
        buf_printf(&line, " to %s", change->to->name);
    if (name_cluster)
        buf_printf(&line, " in %s", change->cluster);
    buf_printf(&line, " (%s)", outcome_names[change->outcome]);
    return line.data;
}

/* Lists moves and removals, which are what can lose an object. */
static void add_changes(TextReport *page, const Verdict *verdict) {
    add_line(page, "changes: ", summary_changes(page->arena, verdict));
    size_t count = 0;
    vec_each_ref (change, verdict_changes(verdict))
        if (change->outcome != OUTCOME_NONE && count++ < MOST_CHANGES)
            add_line(page, "  ", change_line(page->arena, change, verdict->coverage.clusters > 1));
    add_rest(page, "  ", count, MOST_CHANGES);
}

void report_text(Buf *out, const Verdict *verdict, TextStyle style) {
    TextReport page = {out->arena, out, style};
    Strings notes = summary_notes(page.arena, verdict);
    if (style.with_old_faults && verdict->findings.len > 0)
        vec_push(page.arena, &notes,
                 "this lists old faults too; a push is refused only for those that it introduces");
    const char *unseen = summary_unseen(page.arena, verdict);
    bool nothing_else = style.quiet && verdict->accepted && verdict->findings.len == 0 && notes.len == 0;
    if (nothing_else && !unseen)
        return;
    buf_add_str(out, "custody: ");
    add_coloured(&page, verdict->accepted ? GREEN : RED, summary_headline(page.arena, verdict));
    buf_add_str(out, nothing_else ? "; " : "\n");
    add_findings(&page, verdict);

    bool summarise = !style.quiet && verdict->plan;
    if (verdict->findings.len > 0 && (notes.len > 0 || unseen || summarise))
        buf_add_char(out, '\n');
    vec_each (note, &notes)
        wrap_add(out, "note: ", note);
    if (unseen)
        add_line(&page, "not checked: ", unseen);
    if (summarise) {
        /* With nothing to compare with, every object would count as created. */
        if (verdict->base)
            add_changes(&page, verdict);
        wrap_add(out, "checked: ", summary_coverage(page.arena, verdict));
    }
}
