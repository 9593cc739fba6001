#include "web/pages/push_diff.h"

#include <ctype.h>

#include "report/diff.h"
#include "timeline/range.h"

/* Objects and lines on one page, and the lines of an object that starts unfolded. */
enum {
    MOST_OBJECTS = 200,
    MOST_LINES = 6000,
    MOST_LINES_OF_ONE = 1000,
    MOST_OPEN_LINES = 80,
    LONGEST_LINE = 2000
};

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || (c & 0x80);
}

/* The bytes that two lines share at their starts and ends, in whole words. */
typedef struct {
    size_t start, end;
} SharedEnds;

static SharedEnds shared_ends(const char *a, const char *b) {
    size_t a_len = strlen(a), b_len = strlen(b), start = 0, end = 0;
    while (a[start] && a[start] == b[start])
        start++;
    while (start && is_in_word(a[start - 1]) && (is_in_word(a[start]) || is_in_word(b[start])))
        start--;
    while (start + end < a_len && start + end < b_len && a[a_len - end - 1] == b[b_len - end - 1])
        end++;
    while (end && is_in_word(a[a_len - end]))
        end--;
    return (SharedEnds){start, end};
}

/* With a `counterpart` that is much like it, the part in which the line differs is marked. */
static void add_side(View *row, const char *key, long number, const char *line, const char *counterpart) {
    Arena *arena = row->arena;
    SharedEnds ends = counterpart ? shared_ends(line, counterpart) : (SharedEnds){0};
    size_t len = strlen(line);
    View *side = view_part(row, key);
    view_number(side, "number", number);
    if (len > LONGEST_LINE || ends.start + ends.end <= strspn(line, " -")) {
        view_text(side, "start", len > LONGEST_LINE ? str_format(arena, "%.*s…", LONGEST_LINE, line) : line);
        return;
    }
    view_text(side, "start", str_copy_n(arena, line, ends.start));
    view_text(side, "middle", str_copy_n(arena, line + ends.start, len - ends.start - ends.end));
    view_text(side, "rest", line + len - ends.end);
}

static size_t run_of(const Strings *lines, size_t at, char sign) {
    size_t count = 0;
    while (at + count < lines->len && *lines->items[at + count] == sign)
        count++;
    return count;
}

static void add_rows(View *object, const Strings *lines) {
    long old_number = 0, new_number = 0;
    for (size_t at = 0; at < lines->len;) {
        const char *line = lines->items[at];
        size_t removed = run_of(lines, at, '-'), added = run_of(lines, at + removed, '+');
        if (*line == '@') {
            old_number = strtol(strchr(line, '-') + 1, NULL, 10);
            new_number = strtol(strchr(line, '+') + 1, NULL, 10);
            if (at > 0)
                view_flag(view_add(object, "rows"), "gap", true);
        } else if (*line == ' ') {
            View *row = view_add(object, "rows");
            view_flag(row, "same", true);
            add_side(row, "old", old_number++, line + 1, NULL);
            add_side(row, "new", new_number++, line + 1, NULL);
        }
        for (size_t i = 0; i < removed || i < added; i++) {
            const char *was = i < removed ? lines->items[at + i] + 1 : NULL,
                       *is = i < added ? lines->items[at + removed + i] + 1 : NULL;
            View *row = view_add(object, "rows");
            if (was)
                add_side(row, "old", old_number++, was, is);
            if (is)
                add_side(row, "new", new_number++, is, was);
        }
        at += removed + added ? removed + added : 1;
    }
}

static void add_group(Page *page, const FleetDiff *diff, const DiffGroup *group, size_t *room) {
    const ObjectDiff *change = group->object;
    const Object *object = change->after ? change->after : change->before;
    View *view = view_add(page->view, "objects");
    /* A name that a Secret's value has gone into gets no link. */
    const char *name = diff_object_name(diff, change);
    if (str_eq(name, identity_format(page->arena, object->id)))
        view_object(page, view, object->id);
    view_text(view, "name", name);
    view_text(view, "change", change_names[change->kind]);
    view_text(view, "owner", change->owner->name);
    view_text(view, "from", change->from ? change->from->name : NULL);
    view_text(view, "place", location_format(page->arena, object->at));
    vec_each (cluster, &group->clusters)
        view_add_link(view, "clusters", cluster, NULL);
    view_number(view, "added", (int64_t)group->lines.added);
    view_number(view, "removed", (int64_t)group->lines.removed);
    view_flag(view, "only_hidden", group->lines.only_hidden);
    Strings lines = group->lines.lines;
    size_t most = *room < MOST_LINES_OF_ONE ? *room : MOST_LINES_OF_ONE;
    view_flag(view, "open", lines.len <= MOST_OPEN_LINES && lines.len <= most);
    view_number(view, "cut", lines.len > most ? (int64_t)(lines.len - most) : 0);
    lines.len = lines.len > most ? most : lines.len;
    *room -= lines.len;
    add_rows(view, &lines);
}

static void add_diff(Page *page, const FleetDiff *diff) {
    vec_each_ref (owner, &diff->owners) {
        if (!owner->not_compared)
            continue;
        View *view = view_add_link(page->view, "not_compared", owner->owner->name, NULL);
        view_text(view, "cluster", owner->owner->target);
        view_text(view, "why",
                  owner->caveats.len ? str_join(page->arena, &owner->caveats, "; ") : owner->not_compared);
    }
    DiffGroups all = diff_groups(diff, MOST_OBJECTS);
    size_t room = MOST_LINES;
    vec_each_ref (group, &all.groups)
        add_group(page, diff, group, &room);
    view_number(page->view, "left_out", (int64_t)all.left_out);
}

static bool is_gone(Page *page, const char *id) {
    return id && !repo_resolve(page->arena, page->workspace->repo, id, &(Error){.arena = page->arena});
}

/* Returns a word for the template, or NULL if the push can be rendered. */
static const char *why_no_diff(Page *page, ListRow push) {
    if (str_eq(row_text(push, "standing"), "ignored") ||
        (!row_text(push, "commit") && !view_has(page->view, "deploys")))
        return "ignored";
    if (str_eq(row_text(push, "origin"), "import") && !row_text(push, "base") &&
        !view_has(page->view, "changes"))
        return "baseline";
    if (is_gone(page, row_text(push, "commit")))
        return row_number(push, "accepted") ? "gone" : "refused";
    return is_gone(page, row_text(push, "base")) ? "base-gone" : NULL;
}

bool push_diff_fill(Page *page, const void *context) {
    const PushDiff *asked = context;
    const char *why = why_no_diff(page, asked->push), *base = row_text(asked->push, "base"),
               *commit = row_text(asked->push, "commit");
    view_text(page->view, "no_diff", why);
    if (why)
        return true;
    /* Without the ledger the plan starts from `base` itself, and not from what has been pushed since. */
    Workspace past = *page->workspace;
    past.ledger = NULL;
    const char *ref = view_has(page->view, "deploys") ? row_text(asked->push, "ref") : NULL;
    const Plan *plan = judge_plan(page->arena, &past, ref, base, commit, &page->err);
    if (!plan)
        return false;
    FleetDiff diff = diff_fleets(page->arena, plan->before, plan->after);
    if (asked->cluster)
        diff_keep_cluster(&diff, asked->cluster);
    add_diff(page, &diff);
    view_text(page->view, "commits",
              base && commit ? str_format(page->arena, "%.10s..%.10s", base, commit) : NULL);
    return true;
}
