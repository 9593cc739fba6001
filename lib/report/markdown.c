/* Markdown for a pull request's comment, in the dialect that GitHub, GitLab and Gitea share. */
#include "base/text.h"
#include "report/diff_mask.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/versions.h"

enum { MOST_TOPICS = 30, MOST_LINES = 30, MOST_CHANGES = 100, LONGEST_UNSEEN = 1000 };
/* Where each part has to end, in bytes. The diff gets what is left of LONGEST_MARKDOWN. */
enum { END_OF_FINDINGS = 30000, END_OF_REMARKS = 38000, END_OF_TABLES = 52000 };

/* Whether a forge would make the word a link, a mention, a reference or an emoji. Backslashes
 * prevent none of those. */
static bool is_active(const char *word) {
    const char *colon = strchr(word, ':');
    return strpbrk(word, "@#$") || strstr(word, "://") || strcasestr(word, "www.") ||
           (colon && strchr(colon + 1, ':'));
}

static size_t longest_backtick_run(const char *text) {
    size_t longest = 0, run = 0;
    for (; *text; text++) {
        run = *text == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

static void add_code(Buf *out, const char *text) {
    text = text_line(out->arena, text);
    size_t fence = longest_backtick_run(text) + 1;
    const char *pad = fence > 1 ? " " : "";
    buf_repeat(out, '`', fence);
    buf_printf(out, "%s%s%s", pad, text, pad);
    buf_repeat(out, '`', fence);
}

static void add_word(Buf *out, const char *word) {
    if (is_active(word)) {
        add_code(out, word);
        return;
    }
    for (const char *c = word; *c; c++) {
        if (*c == '<')
            buf_add_str(out, "&lt;");
        else
            buf_printf(out, strchr("\\`*_[]>&|~!", *c) ? "\\%c" : "%c", *c);
    }
}

/* Running text. It never starts a line, where more characters have a meaning. */
static void add_prose(Buf *out, const char *text) {
    Strings words = str_split(out->arena, text_line(out->arena, text), ' ');
    vec_each (word, &words) {
        buf_add_char(out, ' ');
        add_word(out, word);
    }
}

static void add_item(Buf *out, const char *label, const char *text) {
    buf_printf(out, "\n**%s:**", label);
    add_prose(out, text);
    buf_add_char(out, '\n');
}

static void add_block(Buf *out, const Strings *lines) {
    if (lines->len == 0)
        return;
    Buf body = buf_new(out->arena);
    for (size_t i = 0; i < lines->len && i < MOST_LINES; i++)
        buf_printf(&body, "%s\n", text_line(out->arena, lines->items[i]));
    if (lines->len > MOST_LINES)
        buf_printf(&body, "... and %zu more\n", lines->len - MOST_LINES);
    Buf fence = buf_new(out->arena);
    buf_repeat(&fence, '`', longest_backtick_run(body.data) + 3);
    buf_printf(out, "\n%s\n%s%s\n", fence.data, body.data, fence.data);
}

static void add_places(Buf *out, const Topic *topic) {
    const char *place = topic_item_place(out->arena, &topic->items[0]);
    if (topic->len > 1) {
        Strings entries = {0};
        for (size_t i = 0; i < topic->len; i++)
            vec_push(out->arena, &entries, topic_entry(out->arena, topic, i));
        add_block(out, &entries);
        buf_add_str(out, "\nTaking the first as an example:\n");
    } else if (*place) {
        add_item(out, "Where", place);
    }
}

static void add_topic(Buf *out, const Topic *topic) {
    const Finding *first = topic->items[0].finding;
    buf_printf(out, "\n### %s `%s`:", finding_label(first), finding_rule(first));
    add_prose(out, topic_title(out->arena, topic));
    buf_add_char(out, '\n');
    add_places(out, topic);
    if (first->why)
        add_item(out, "Why", first->why);
    add_block(out, &first->details);
    if (first->fix && !first->allowed_by) {
        add_item(out, "Fix", first->fix);
        add_block(out, &first->fix_lines);
    }
}

static void add_way_ahead(Buf *out, const Verdict *verdict) {
    Strings allowances = summary_allowances(out->arena, verdict), trailers = {0}, command = {0};
    if (allowances.len == 0)
        return;
    vec_each (allowance, &allowances)
        vec_push(out->arena, &trailers, str_format(out->arena, "Custody-Allow: %s", allowance));
    if (verdict->needs_reason)
        vec_push(out->arena, &trailers, "Custody-Reason: WHY");
    vec_push(out->arena, &command, summary_push_command(out->arena, &allowances));
    buf_add_str(out, "\n### To go ahead anyway\n\nEnd a commit's message with:\n");
    add_block(out, &trailers);
    buf_add_str(out, "\nOr push with:\n");
    add_block(out, &command);
}

/* A bar ends a cell even within code, and a backslash before it would undo its escape. */
static void add_cell(Buf *out, const char *text) {
    buf_add_char(out, ' ');
    if (!str_empty(text))
        add_code(out, str_replace(out->arena, text, "|", "\\x7c"));
    buf_add_str(out, " |");
}

/* Takes back what was added since `mark` if the text has passed `most_bytes`. */
static bool keep_if_it_fits(Buf *out, size_t mark, size_t most_bytes) {
    if (out->len > most_bytes)
        buf_truncate(out, mark);
    return out->len > mark;
}

static void add_rest(Buf *out, size_t count) {
    if (count)
        buf_printf(out, "\n... and %zu more, which `custody check --format json` lists\n", count);
}

static void add_topics(Buf *out, const Verdict *verdict) {
    Topics topics = summary_topics(out->arena, verdict);
    size_t shown = 0;
    for (size_t i = 0; i < topics.len && shown < MOST_TOPICS; i++) {
        size_t mark = out->len;
        add_topic(out, &topics.items[i]);
        shown += keep_if_it_fits(out, mark, END_OF_FINDINGS);
    }
    add_rest(out, topics.len - shown);
}

static void add_remarks(Buf *out, const Verdict *verdict) {
    size_t mark = out->len;
    add_way_ahead(out, verdict);
    keep_if_it_fits(out, mark, END_OF_REMARKS);
    const char *unseen = summary_unseen(out->arena, verdict);
    if (unseen)
        add_item(out, "Not checked", str_format(out->arena, "%.*s", LONGEST_UNSEEN, unseen));
    Strings notes = summary_notes(out->arena, verdict);
    size_t shown = 0;
    vec_each (note, &notes) {
        mark = out->len;
        add_item(out, "Note", note);
        shown += keep_if_it_fits(out, mark, END_OF_REMARKS);
    }
    add_rest(out, notes.len - shown);
}

/* A move or a removal, and the clusters in which it is the same. */
typedef struct {
    const Change *change;
    Strings clusters;
} ChangeRow;

static const char *name_of(const Owner *owner) {
    return owner ? owner->name : "";
}

/* Removals first. */
static Map change_rows(Arena *arena, const Changes *changes) {
    Map rows = {0};
    for (int kind = CHANGE_REMOVED; kind >= CHANGE_CREATED; kind--)
        vec_each_ref (change, changes) {
            if ((int)change->kind != kind)
                continue;
            const char *key =
                str_format(arena, "%d\n%d\n%s\n%s\n%s", kind, change->outcome,
                           identity_key(arena, change->id), name_of(change->from), name_of(change->to));
            ChangeRow *row = MAP_ENSURE(arena, &rows, key, ChangeRow);
            row->change = change;
            vec_push(arena, &row->clusters, change->cluster);
        }
    return rows;
}

static void add_change(Buf *out, const ChangeRow *row, const Strings *secrets) {
    const Change *change = row->change;
    buf_printf(out, "| %s |", change_names[change->kind]);
    const char *const cells[] = {identity_format(out->arena, change->id),
                                 str_join(out->arena, &row->clusters, ", "), name_of(change->from),
                                 name_of(change->to)};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        add_cell(out, mask_text(out->arena, cells[i], secrets));
    buf_printf(out, " %s |\n", outcome_names[change->outcome]);
}

static void add_changes(Buf *out, const Verdict *verdict, const Strings *secrets) {
    Map rows = change_rows(out->arena, verdict_changes(verdict));
    add_item(out, "Changes", summary_changes(out->arena, verdict));
    if (rows.len == 0)
        return;
    buf_add_str(out, "\n| Change | Object | Cluster | From | To | Outcome |\n|---|---|---|---|---|---|\n");
    size_t shown = 0;
    for (size_t i = 0; i < rows.len && shown < MOST_CHANGES; i++) {
        size_t mark = out->len;
        add_change(out, rows.items[i].value, secrets);
        shown += keep_if_it_fits(out, mark, END_OF_TABLES);
    }
    if (rows.len > shown)
        buf_printf(out, "\n... and %zu more\n", rows.len - shown);
}

static void add_versions(Buf *out, const FleetDiff *diff) {
    VersionChanges changes = diff_versions(diff);
    if (changes.len == 0)
        return;
    buf_add_str(out, "\n| Version of | Name | From | To | In |\n|---|---|---|---|---|\n");
    size_t shown = 0;
    vec_each (change, &changes) {
        size_t mark = out->len, others = change.objects.len - 1;
        buf_printf(out, "| %s |", change.what);
        add_cell(out, change.name);
        add_cell(out, change.before);
        add_cell(out, change.after);
        add_cell(out, others ? str_format(out->arena, "%s and %zu more", change.objects.items[0], others)
                             : change.objects.items[0]);
        buf_add_char(out, '\n');
        shown += keep_if_it_fits(out, mark, END_OF_TABLES);
    }
    if (changes.len > shown)
        buf_printf(out, "\n... and %zu more\n", changes.len - shown);
}

void report_markdown(Buf *out, const Verdict *verdict) {
    Buf text = buf_new(out->arena);
    buf_add_str(&text, "## custody:");
    add_prose(&text, summary_headline(out->arena, verdict));
    buf_add_char(&text, '\n');
    add_topics(&text, verdict);
    add_remarks(&text, verdict);
    const Plan *plan = verdict->plan;
    FleetDiff diff = plan && plan->before && verdict->base
                         ? diff_fleets(out->arena, plan->before, plan->after)
                         : (FleetDiff){.arena = out->arena};
    if (plan) {
        Strings secrets = fleets_secrets(out->arena, plan->before, plan->after);
        add_changes(&text, verdict, &secrets);
        add_versions(&text, &diff);
        add_item(&text, "Checked", summary_coverage(out->arena, verdict));
    }
    if (diff.owners.len && text.len < LONGEST_MARKDOWN) {
        buf_add_char(&text, '\n');
        diff_markdown(&text, &diff, false, LONGEST_MARKDOWN - text.len);
    }
    buf_add_str(out, text.data);
}
