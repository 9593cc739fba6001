/* A diff for a terminal, and for a pull request's comment. */
#include "base/text.h"
#include "report/diff.h"
#include "report/table.h"

/* The shortest section is longer than this, and the closing line is shorter than that. */
enum { SHORTEST_SECTION = 40, ROOM_FOR_CLOSING = 200 };

typedef struct {
    Buf *out;
    bool colour;
} Terminal;

static void print_line(Terminal terminal, const char *colour, const char *line) {
    line = text_line(terminal.out->arena, line);
    if (terminal.colour && colour)
        buf_printf(terminal.out, "\033[%sm%s\033[0m\n", colour, line);
    else
        buf_printf(terminal.out, "%s\n", line);
}

static void print_object(Terminal terminal, const FleetDiff *diff, const ObjectDiff *object) {
    Arena *arena = diff->arena;
    print_line(terminal, "1",
               str_format(arena, "%s %s (%s)", diff_object_name(diff, object),
                          diff_object_change(diff, object),
                          location_format(arena, (object->after ? object->after : object->before)->at)));
    DiffLines lines = diff_lines(diff, object);
    vec_each (line, &lines.lines)
        print_line(terminal, *line == '+' ? "32" : *line == '-' ? "31" : *line == '@' ? "36" : NULL, line);
    if (lines.only_hidden)
        print_line(terminal, NULL, " (only hidden values differ)");
    buf_add_char(terminal.out, '\n');
}

void diff_text(Buf *out, const FleetDiff *diff, bool colour) {
    Terminal terminal = {out, colour};
    vec_each_ref (owner, &diff->owners) {
        print_line(terminal, "1;4",
                   str_format(diff->arena, "=== %s in %s", diff_owner_name(diff, owner->owner),
                              owner->owner->target));
        vec_each_ref (object, &owner->objects)
            print_object(terminal, diff, object);
        if (!owner->not_compared)
            continue;
        print_line(terminal, "33",
                   str_format(diff->arena, "not compared, nor is what it applies: %s", owner->not_compared));
        vec_each (caveat, &owner->caveats)
            print_line(terminal, NULL, str_format(diff->arena, "  %s", caveat));
        buf_add_char(out, '\n');
    }
}

static const char *line_counts(Arena *arena, const DiffLines *lines) {
    return lines->only_hidden ? "only hidden values differ"
                              : str_format(arena, "+%zu -%zu", lines->added, lines->removed);
}

void diff_stat(Buf *out, const FleetDiff *diff) {
    static const Column columns[] = {
        {.name = "cluster"}, {.name = "owner"}, {.name = "object"}, {.name = "change"}, {.name = "lines"}};
    Arena *arena = diff->arena;
    Table table = TABLE_OF(columns);
    vec_each_ref (owner, &diff->owners) {
        const char *cluster = owner->owner->target, *name = diff_owner_name(diff, owner->owner);
        if (owner->not_compared)
            table_add(
                arena, &table,
                WORDS(cluster, name, NULL, str_format(arena, "not compared: %s", owner->not_compared), NULL));
        vec_each_ref (object, &owner->objects) {
            DiffLines lines = diff_lines(diff, object);
            table_add(arena, &table,
                      WORDS(cluster, name, diff_object_name(diff, object), diff_object_change(diff, object),
                            line_counts(arena, &lines)));
        }
    }
    table_print(out, &table, TABLE_TEXT);
}

/* Within an HTML block a forge reads no Markdown, and within <code> it makes no mention or link. */
static const char *code(Arena *arena, const char *text) {
    return str_format(arena, "<code>%s</code>", text_html(arena, text));
}

static const char *group_title(const FleetDiff *diff, const DiffGroup *group) {
    Arena *arena = diff->arena;
    const ObjectDiff *object = group->object;
    Strings clusters = {0};
    vec_each (cluster, &group->clusters)
        vec_push(arena, &clusters, code(arena, cluster));
    return str_format(arena, "%s %s%s%s %s %s, in %s (%s)", code(arena, diff_object_name(diff, object)),
                      change_names[object->kind], object->from ? " from " : "",
                      object->from ? code(arena, diff_owner_name(diff, object->from)) : "",
                      object->from ? "to" : "by", code(arena, diff_owner_name(diff, object->owner)),
                      str_join(arena, &clusters, ", "), line_counts(arena, &group->lines));
}

static const char *plain_section(Arena *arena, const char *title) {
    return str_format(arena, "\n<div>%s</div>\n", title);
}

/* Each line starts with a sign, but one that starts with a space could still close a fence. */
static const char *folded_section(Arena *arena, const char *title, const Strings *lines) {
    Buf body = buf_new(arena), fence = buf_new(arena);
    vec_each (line, lines)
        buf_printf(&body, "%s\n", text_line(arena, line));
    size_t longest = strlen("``");
    for (const char *c = body.data; (c = strchr(c, '`')); c += strspn(c, "`"))
        longest = strspn(c, "`") > longest ? strspn(c, "`") : longest;
    buf_repeat(&fence, '`', longest + 1);
    return str_format(arena, "\n<details><summary>%s</summary>\n\n%sdiff\n%s%s\n\n</details>\n", title,
                      fence.data, body.data, fence.data);
}

static bool add_if_it_fits(Buf *text, const char *section, size_t most_bytes) {
    bool fits = text->len + strlen(section) + ROOM_FOR_CLOSING <= most_bytes;
    if (fits)
        buf_add_str(text, section);
    return fits;
}

void diff_markdown(Buf *out, const FleetDiff *diff, bool stat, size_t most_bytes) {
    Arena *arena = diff->arena;
    Buf text = buf_new(arena);
    DiffGroups all = diff_groups(diff, most_bytes / SHORTEST_SECTION);
    size_t left_out = all.left_out;
    add_if_it_fits(&text, str_format(arena, "**Rendered diff:** %s\n", diff_counts(diff)), most_bytes);
    vec_each_ref (owner, &diff->owners)
        if (owner->not_compared) {
            const char *title = str_format(arena, "%s in %s was not compared: %s",
                                           code(arena, diff_owner_name(diff, owner->owner)),
                                           code(arena, owner->owner->target), owner->not_compared);
            left_out += !add_if_it_fits(&text, plain_section(arena, title), most_bytes);
        }
    vec_each_ref (group, &all.groups) {
        const char *title = group_title(diff, group);
        bool has_lines = !stat && group->lines.lines.len;
        if (has_lines && add_if_it_fits(&text, folded_section(arena, title, &group->lines.lines), most_bytes))
            continue;
        title = has_lines ? str_format(arena, "%s, too long to show", title) : title;
        left_out += add_if_it_fits(&text, plain_section(arena, title), most_bytes) ? 0 : group->clusters.len;
    }
    if (left_out && most_bytes >= ROOM_FOR_CLOSING)
        buf_printf(&text, "\n... and %zu more, which `custody diff` shows\n", left_out);
    buf_add_str(out, text.data);
}
