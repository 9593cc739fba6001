#include "web/view.h"

#include <time.h>

#include "base/attempt.h"
#include "base/embedded.h"
#include "base/text.h"

#define MARKUP_DIR "lib/web/markup/"

View *view_new(Arena *arena) {
    View *view = NEW(arena, View);
    *view = (View){.arena = arena, .map = value_new_map(arena, NULL)};
    return view;
}

void view_text(View *view, const char *key, const char *text) {
    const char *escaped = text_html(view->arena, str_or(text, ""));
    value_put(view->arena, view->map, key, value_copy_string(view->arena, escaped, strlen(escaped)));
}

void view_number(View *view, const char *key, int64_t number) {
    value_put(view->arena, view->map, key, value_int(number));
}

void view_flag(View *view, const char *key, bool flag) {
    value_put(view->arena, view->map, key, value_bool(flag));
}

bool view_has(const View *view, const char *key) {
    return value_truth(value_get(view->map, key));
}

View *view_part(View *view, const char *key) {
    View *part = view_new(view->arena);
    value_put(view->arena, view->map, key, part->map);
    return part;
}

View *view_add(View *view, const char *key) {
    View *item = view_new(view->arena);
    TemplateValueList *list = MAP_ENSURE(view->arena, &view->lists, key, TemplateValueList);
    vec_push(view->arena, list, item->map);
    value_put(view->arena, view->map, key, value_list(*list, NULL));
    return item;
}

View *view_add_link(View *view, const char *key, const char *text, const char *href) {
    View *link = view_add(view, key);
    view_text(link, "text", text);
    view_text(link, "href", href);
    return link;
}

void view_prose(View *view, const char *key, const char *text) {
    Strings parts = text ? str_split(view->arena, text, '`') : (Strings){0};
    vec_each (part, &parts)
        view_flag(view_add_link(view, key, part, NULL), "is_code", part_index % 2);
}

static const char *how_long_ago(Arena *arena, Millis time) {
    static const struct {
        Millis span;
        const char *unit;
    } units[] = {{HOURS(24 * 365), "year"},
                 {HOURS(24 * 30), "month"},
                 {HOURS(24), "day"},
                 {HOURS(1), "hour"},
                 {MINUTES(1), "minute"}};
    Millis span = clock_now() - time;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        size_t count = (size_t)(llabs(span) / units[i].span);
        if (count)
            return str_format(arena, "%s%zu %s%s%s", span < 0 ? "in " : "", count, units[i].unit,
                              plural(count), span < 0 ? "" : " ago");
    }
    return span < -SECONDS(1) ? "in under a minute" : "just now";
}

void view_time(View *view, const char *key, Millis time) {
    struct tm parts;
    char month[16];
    if (!time || !gmtime_r(&(time_t){time / 1000}, &parts) || !strftime(month, sizeof month, "%b", &parts))
        return;
    View *shown = view_part(view, key);
    view_text(shown, "iso", time_format(view->arena, time));
    view_text(shown, "day", str_format(view->arena, "%d %s %d", parts.tm_mday, month, parts.tm_year + 1900));
    view_text(shown, "clock", str_format(view->arena, "%02d:%02d", parts.tm_hour, parts.tm_min));
    view_text(shown, "ago", how_long_ago(view->arena, time));
}

struct Markup {
    TemplateDialect *dialect;
    Map templates; /* by path */
};

const char *markup_file(Arena *arena, const char *name) {
    return embedded_text(str_concat(arena, WORDS(MARKUP_DIR, name)));
}

const Markup *markup_load(Arena *arena, Error *err) {
    Markup *markup = NEW(arena, Markup);
    markup->dialect = template_dialect(arena, "{{", "}}", MISSING_KEY_IS_NOTHING);
    for (size_t i = 0; i < embedded_file_count; i++) {
        const EmbeddedFile *file = &embedded_files[i];
        if (!str_starts(file->path, MARKUP_DIR) || !str_ends(file->path, ".html"))
            continue;
        const Template *parsed =
            template_parse(arena, markup->dialect, value_string(file->text), (Location){file->path, 1}, err);
        if (!parsed || !template_has_all_functions(parsed, err))
            return NULL;
        map_put(arena, &markup->templates, file->path, parsed);
    }
    return markup;
}

void markup_render(Buf *out, const Markup *markup, const char *name, const View *view) {
    TemplateRun *run = template_run_new(out->arena, markup->dialect);
    vec_each (entry, &markup->templates)
        template_define(run, entry.key, entry.value);
    TemplateValue text;
    Error err = error_in(out->arena);
    if (!template_execute(run, name, view->map, &text, &err))
        abandon(ERROR_SYSTEM, "%s", error_format(&err));
    buf_add(out, text.text, text.len);
}
