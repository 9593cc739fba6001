/* Markdown for a pull request's comment, in the dialect that GitHub, GitLab and Gitea share. */
#include "base/text.h"
#include "report/report.h"
#include "report/summary.h"

/* Forges cut long comments off. */
enum { MOST_TOPICS = 30, MOST_LINES = 30, MOST_CHANGES = 100 };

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

static void add_change(Buf *out, const Change *change) {
    buf_printf(out, "| %s |", change_names[change->kind]);
    add_cell(out, identity_format(out->arena, change->id));
    add_cell(out, change->cluster);
    add_cell(out, change->from ? change->from->name : NULL);
    add_cell(out, change->to ? change->to->name : NULL);
    buf_printf(out, " %s |\n", outcome_names[change->outcome]);
}

static void add_changes(Buf *out, const Verdict *verdict) {
    const Changes *changes = verdict_changes(verdict);
    add_item(out, "Changes", summary_changes(out->arena, verdict));
    if (changes->len == 0)
        return;
    buf_add_str(out, "\n| Change | Object | Cluster | From | To | Outcome |\n|---|---|---|---|---|---|\n");
    size_t shown = 0;
    for (int kind = CHANGE_REMOVED; kind >= CHANGE_CREATED; kind--)
        vec_each_ref (change, changes)
            if ((int)change->kind == kind && shown++ < MOST_CHANGES)
                add_change(out, change);
    if (shown > MOST_CHANGES)
        buf_printf(out, "\n... and %zu more\n", shown - MOST_CHANGES);
}

void report_markdown(Buf *out, const Verdict *verdict) {
    buf_add_str(out, "## custody:");
    add_prose(out, summary_headline(out->arena, verdict));
    buf_add_char(out, '\n');
    Topics topics = summary_topics(out->arena, verdict);
    for (size_t i = 0; i < topics.len && i < MOST_TOPICS; i++)
        add_topic(out, &topics.items[i]);
    if (topics.len > MOST_TOPICS)
        buf_printf(out, "\n... and %zu more, which `custody check --format json` lists\n",
                   topics.len - MOST_TOPICS);
    add_way_ahead(out, verdict);
    Strings notes = summary_notes(out->arena, verdict);
    vec_each (note, &notes)
        add_item(out, "Note", note);
    const char *unseen = summary_unseen(out->arena, verdict);
    if (unseen)
        add_item(out, "Not checked", unseen);
    if (verdict->plan) {
        add_changes(out, verdict);
        add_item(out, "Checked", summary_coverage(out->arena, verdict));
    }
}
