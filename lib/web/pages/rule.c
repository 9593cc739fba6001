/* The manual's page on a rule. The ledger keeps only a finding's message, and this says how to fix it. It
 * reads as much of Markdown as docs/rules/ uses. */
#include "base/embedded.h"
#include "web/pages/pages.h"

/* Drops the marks of emphasis, and the targets of links, which lead to files that are not served. */
static const char *plain(Arena *arena, const char *text) {
    Buf out = buf_new(arena);
    for (const char *c = text; *c; c++) {
        const char *close = *c == '[' ? strchr(c, ']') : NULL,
                   *end = close && close[1] == '(' ? strchr(close, ')') : NULL;
        if (end) {
            buf_add(&out, c + 1, (size_t)(close - c - 1));
            c = end;
        } else if (str_starts(c, "**")) {
            c++;
        } else {
            buf_add_char(&out, *c);
        }
    }
    return out.data;
}

static void add_table_row(View *block, const char *line) {
    Strings cells = str_split(block->arena, line, '|');
    View *row = str_starts(line, "|-") ? NULL : view_add(block, "rows");
    for (size_t i = 1; row && i + 1 < cells.len; i++)
        view_prose(view_add(row, "cells"), "text", plain(block->arena, cells.items[i]));
}

static void add_block(View *view, const char *text) {
    Arena *arena = view->arena;
    View *block = view_add(view, "blocks");
    Strings lines = str_split(arena, text, '\n');
    if (*text == '#') {
        view_text(block, "heading", text + strspn(text, "# "));
    } else if (*text == '|') {
        vec_each (line, &lines)
            add_table_row(block, line);
    } else if (str_starts(text, "    ") || str_starts(text, "```")) {
        vec_each (line, &lines)
            if (!str_starts(line, "```"))
                view_add_link(block, "code",
                              line + (*text == ' ' && str_starts(line, "    ") ? strlen("    ") : 0), NULL);
    } else if (str_starts(text, "- ")) {
        Strings items =
            str_split(arena, str_replace(arena, str_replace(arena, text + 2, "\n- ", "\r"), "\n", " "), '\r');
        vec_each (item, &items)
            view_prose(view_add(block, "items"), "text", plain(arena, item));
    } else {
        view_prose(block, "text", plain(arena, str_replace(arena, text, "\n", " ")));
    }
}

bool show_rule(Page *page) {
    const char *name = page->arguments[0],
               *text = embedded_text(str_format(page->arena, "docs/rules/%s.md", name));
    if (!text)
        return page_fail(page, HTTP_NOT_FOUND, "custody has no rule %s of its own", name);
    Strings blocks =
        str_split(page->arena, str_replace(page->arena, str_trim(page->arena, text), "\n\n", "\f"), '\f');
    for (size_t i = 1; i < blocks.len; i++)
        add_block(page->view, blocks.items[i]);
    view_text(page->view, "pushes", page_link(page, "/pushes?rule=%s", page_escape(page, name)));
    return page_show(page, "rule", name);
}
