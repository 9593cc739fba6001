#include "yaml/events.h"

#include "base/attempt.h"
#include "base/buf.h"

static void release(void *handle) {
    Events *events = handle;
    yaml_event_delete(&events->event);
    yaml_parser_delete(&events->parser);
}

Events *events_open(Arena *arena, Bytes text, Location origin) {
    Events *events = NEW(arena, Events);
    events->text = text;
    events->origin = origin;
    if (!yaml_parser_initialize(&events->parser))
        abandon(ERROR_SYSTEM, "out of memory");
    arena_defer(arena, release, events);
    yaml_parser_set_input_string(&events->parser, (const unsigned char *)text.data, text.len);
    return events;
}

static Location on_line(const Events *events, size_t line) {
    return (Location){events->origin.file, events->origin.line + (int)line};
}

Location events_location(const Events *events) {
    return on_line(events, events->event.start_mark.line);
}

static size_t offset_of(Events *events, yaml_mark_t mark) {
    if (mark.index < events->cursor_index)
        events->cursor_index = events->cursor_offset = 0;
    for (; events->cursor_index < mark.index && events->cursor_offset < events->text.len;
         events->cursor_index++)
        do
            events->cursor_offset++;
        while (events->cursor_offset < events->text.len &&
               (events->text.data[events->cursor_offset] & 0xc0) == 0x80);
    return events->cursor_offset;
}

Bytes events_source(Events *events) {
    size_t start = offset_of(events, events->event.start_mark);
    return (Bytes){events->text.data + start, offset_of(events, events->event.end_mark) - start};
}

static char byte_at(const Events *events, size_t offset) {
    return offset < events->text.len ? events->text.data[offset] : '\0';
}

#define NO_BREAK_SPACE "\xc2\xa0"

/* Returns advice for pasted text that is easy to overlook in a line, or NULL if the line has none. */
static const char *pasted_text_hint(const char *line) {
    const char *indented = line + strspn(line, " -");
    if (str_starts(line, "<<<<<<< "))
        return "a merge conflict is not resolved";
    if (str_starts(line, "```"))
        return "a Markdown code fence is not YAML; remove the line";
    if (str_starts(indented, NO_BREAK_SPACE) || strstr(line, ":" NO_BREAK_SPACE))
        return "a no-break space (U+00A0) stands where YAML needs a plain one";
    return NULL;
}

/* libyaml reports pasted text on its own line or on the next, so both are examined. */
static bool explain_pasted_text(const Events *events, Error *err) {
    size_t last = events->parser.problem_mark.line;
    const char *at = events->text.data, *end = at + events->text.len;
    for (size_t line = 0; line <= last && at < end; line++) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        size_t len = (size_t)((line_end ? line_end : end) - at);
        const char *cause = line + 1 >= last ? pasted_text_hint(str_copy_n(err->arena, at, len)) : NULL;
        if (cause) {
            error_set(err, ERROR_YAML, on_line(events, line), "%s", cause);
            return true;
        }
        at += len + (line_end != NULL);
    }
    return false;
}

static bool explain(Events *events, Error *err) {
    const yaml_parser_t *parser = &events->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        abandon(ERROR_SYSTEM, "out of memory");
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 0;
        for (size_t i = 0; i < parser->problem_offset; i++)
            line += byte_at(events, i) == '\n';
        return fail_as(err, ERROR_YAML, on_line(events, line), "%s; save the file as UTF-8 text",
                       parser->problem);
    }
    if (explain_pasted_text(events, err))
        return false;
    Location at = on_line(events, parser->problem_mark.line);
    size_t offset = offset_of(events, parser->problem_mark);
    if (byte_at(events, offset) == '\t')
        return fail_as(err, ERROR_YAML, at, "a tab is used to indent; YAML allows only spaces");
    /* An unclosed quote or bracket is noticed at the end, and has to be mended at its start. */
    if (parser->context && (offset == events->text.len || strstr(parser->context, "simple key")))
        return fail_as(err, ERROR_YAML, on_line(events, parser->context_mark.line), "%s %s", parser->problem,
                       parser->context);
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        return fail_as(err, ERROR_YAML, at, "%s %s that starts on line %d", parser->problem, parser->context,
                       on_line(events, parser->context_mark.line).line);
    return fail_as(err, ERROR_YAML, at, "%s%s%s", parser->problem, parser->context ? " " : "",
                   str_or(parser->context, ""));
}

bool events_next(Events *events, Error *err) {
    yaml_event_delete(&events->event);
    return yaml_parser_parse(&events->parser, &events->event) || explain(events, err);
}

static Bytes spliced(Arena *arena, Bytes text, size_t start, size_t end, const char *replacement) {
    Buf out = buf_new(arena);
    buf_add(&out, text.data, start);
    buf_add_str(&out, replacement);
    buf_add(&out, text.data + end, text.len - end);
    return buf_bytes(&out);
}

static bool is_space(char c) {
    return c == ' ' || c == '\t' || c == '\n';
}

/* go-yaml looks past white space, tabs too, for the next line of a comment. */
static bool tab_leads_comment(const Events *events, size_t tab) {
    size_t after = tab, before = tab;
    while (is_space(byte_at(events, after)))
        after++;
    while (before && is_space(byte_at(events, before - 1)))
        before--;
    while (before && byte_at(events, before - 1) != '\n')
        before--;
    while (is_space(byte_at(events, before)))
        before++;
    return byte_at(events, after) == '#' && before < tab && byte_at(events, before) == '#';
}

bool events_respell(Arena *arena, Events *events, Bytes *text) {
    const yaml_parser_t *parser = &events->parser;
    if (parser->error != YAML_SCANNER_ERROR)
        return false;
    size_t start = offset_of(events, parser->context_mark), at = offset_of(events, parser->problem_mark);
    if (byte_at(events, at) == '\t' && tab_leads_comment(events, at)) {
        *text = spliced(arena, events->text, at, at + 1, " ");
    } else if (byte_at(events, at) == '\\' && byte_at(events, at + 1) == '\'') {
        *text = spliced(arena, events->text, at, at + 1, "");
    } else if (str_eq(parser->problem, "found unexpected ':'") && start <= at && at < events->text.len) {
        const char *plain = str_copy_n(arena, events->text.data + start, at + 1 - start);
        *text = spliced(arena, events->text, start, at + 1,
                        str_format(arena, "'%s'", str_replace(arena, plain, "'", "''")));
    } else {
        return false;
    }
    return true;
}
