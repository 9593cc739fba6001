/* Sprig's functions of strings and paths. Those that are applied to whole blocks of YAML keep the
 * marks of each byte. */
#include <ctype.h>

#include "base/attempt.h"
#include "base/path.h"
#include "template/format.h"
#include "template/function.h"

enum { AT_START = 1, AT_END = 2 };

static TemplateValue of_buf(const Buf *buf) {
    return value_of_bytes(buf_bytes(buf));
}

static TemplateValue part(const TemplateCall *call, TemplateValue string, size_t from, size_t to) {
    return value_copy_string(call->arena, string.text + from, to - from);
}

/* What is left between two places, where the ends were cut for what they hold. */
static TemplateValue trimmed(const TemplateCall *call, TemplateValue string, size_t from, size_t to) {
    if (!string.masked)
        return value_substring(call->arena, string, from, to);
    TemplateText out = marked_new(call->arena);
    marked_drop_part(&out, string, 0, from);
    marked_add_part(&out, string, from, to);
    marked_drop_part(&out, string, to, string.len);
    return marked_finish(&out);
}

static bool holds_rune(Bytes set, uint32_t wanted) {
    uint32_t rune;
    attempt_steps(set.len / 8);
    for (size_t at = 0; at < set.len;) {
        at += rune_at(set, at, &rune);
        if (rune == wanted)
            return true;
    }
    return false;
}

static bool is_cut(const TemplateCall *call, uint32_t rune) {
    return call->count == 1 ? rune_is_space(rune) : holds_rune(value_bytes(call->arg[0]), rune);
}

static TemplateValue trim(const TemplateCall *call) {
    TemplateValue string = call->arg[call->count - 1];
    size_t from = 0, to = string.len, len;
    uint32_t rune;
    while (from < to && (len = rune_at(value_bytes(string), from, &rune), is_cut(call, rune)))
        from += len;
    for (; to > from; to -= len) {
        for (len = 1; len < 4 && to - len > from && (string.text[to - len] & 0xc0) == 0x80;)
            len++;
        if (rune_at(value_bytes(string), to - len, &rune) != len) {
            len = 1;
            rune = 0xfffd;
        }
        if (!is_cut(call, rune))
            break;
    }
    return value_marked(trimmed(call, string, from, to),
                        call->count == 1 ? 0 : marks_derived(call->arg[0].marks));
}

static bool has_affix(const TemplateCall *call) {
    TemplateValue affix = call->arg[0], string = call->arg[1];
    size_t at = call->function->variant == AT_END ? string.len - affix.len : 0;
    return affix.len <= string.len && memcmp(string.text + at, affix.text, affix.len) == 0;
}

static TemplateValue test_affix(const TemplateCall *call) {
    return value_bool(has_affix(call));
}

static TemplateValue trim_affix(const TemplateCall *call) {
    TemplateValue string = call->arg[1];
    size_t len = call->arg[0].len;
    if (has_affix(call))
        string = call->function->variant == AT_END ? trimmed(call, string, 0, string.len - len)
                                                   : trimmed(call, string, len, string.len);
    return value_marked(string, marks_derived(call->arg[0].marks));
}

static TemplateValue contains(const TemplateCall *call) {
    return value_bool(memmem(call->arg[1].text, call->arg[1].len, call->arg[0].text, call->arg[0].len));
}

static size_t repeats(const TemplateCall *call, int64_t count, size_t each) {
    if (count < 0)
        template_fail(call->run, "the count is negative");
    size_t total;
    return __builtin_mul_overflow((size_t)count, each, &total) || total > SIZE_MAX / 4 ? SIZE_MAX / 4 : total;
}

static TemplateValue indent(const TemplateCall *call) {
    TemplateValue string = call->arg[1];
    size_t width = repeats(call, call->arg[0].integer, 1), lines = 1;
    for (const char *at = string.text; (at = memchr(at, '\n', (size_t)(string.text + string.len - at))); at++)
        lines++;
    size_t room = string.len + repeats(call, (int64_t)lines, width) + 2;
    TemplateText out = {.buf = {call->arena, arena_alloc(call->arena, room), 0, room}};
    buf_add(&out.buf, "\n", call->function->variant);
    for (size_t from = 0, to; lines--; from = to) {
        const char *end = memchr(string.text + from, '\n', string.len - from);
        to = end ? (size_t)(end + 1 - string.text) : string.len;
        buf_repeat(&out.buf, ' ', width);
        marked_add_part(&out, string, from, to);
    }
    return value_marked(marked_finish(&out), marks_derived(call->arg[0].marks));
}

static TemplateValue repeat(const TemplateCall *call) {
    TemplateValue string = call->arg[1];
    size_t len = repeats(call, call->arg[0].integer, string.len);
    char *text = arena_alloc(call->arena, len + 1);
    for (size_t at = 0; at < len; at += string.len)
        memcpy(text + at, string.text, string.len);
    return value_of_bytes((Bytes){text, len});
}

static TemplateValue replace(const TemplateCall *call) {
    TemplateValue from = call->arg[0], to = call->arg[1], string = call->arg[2];
    if (from.len)
        return value_marked(value_replace(call->arena, string, value_bytes(from), to),
                            marks_derived(from.marks));
    TemplateText out = marked_new(call->arena);
    uint32_t rune;
    for (size_t at = 0, len; marked_add(&out, to), at < string.len; at += len) {
        len = rune_at(value_bytes(string), at, &rune);
        marked_add_part(&out, string, at, at + len);
    }
    return value_marked(marked_finish(&out), marks_derived(from.marks | string.marks));
}

static TemplateValue truncated(const TemplateCall *call) {
    int64_t count = call->arg[0].integer, len = call->arg[1].len;
    if (count < 0 && len + count > 0)
        return part(call, call->arg[1], (size_t)(len + count), (size_t)len);
    return count >= 0 && len > count ? part(call, call->arg[1], 0, (size_t)count) : call->arg[1];
}

static TemplateValue substring(const TemplateCall *call) {
    int64_t from = call->arg[0].integer, to = call->arg[1].integer, len = call->arg[2].len;
    if (from < 0)
        from = 0;
    else if (to < 0 || to > len)
        to = len;
    if (from > to || to > len)
        template_fail(call->run, "the bounds are out of range");
    return part(call, call->arg[2], (size_t)from, (size_t)to);
}

static const char *shortened(const TemplateCall *call, const char *text, int64_t offset, int64_t width) {
    int64_t len = (int64_t)strlen(text), room = width - 3;
    if (len <= width)
        return text;
    offset = offset > len - room ? len - room : offset;
    if (offset <= 4)
        return str_format(call->arena, "%.*s...", (int)room, text);
    if (width < 7)
        return "";
    return str_format(call->arena, "...%s",
                      offset + room < len ? shortened(call, text + offset, 0, room) : text + len - room);
}

static TemplateValue abbreviate(const TemplateCall *call) {
    int64_t offset = call->count == 3 ? call->arg[0].integer : 0, width = call->arg[call->count - 2].integer;
    TemplateValue string = call->arg[call->count - 1];
    return width < 4 || (offset > 0 && width < 7) ? string
                                                  : value_string(shortened(call, string.text, offset, width));
}

static TemplateValue wrap(const TemplateCall *call) {
    bool breaks_words = call->count == 3;
    Bytes text = value_bytes(call->arg[call->count - 1]);
    const char *newline = breaks_words ? str_or(call->arg[1].text, "\n") : "\n";
    size_t width = call->arg[0].integer < 1 ? 1 : (size_t)call->arg[0].integer, at = 0;
    Buf out = buf_new(call->arena);
    while (text.len - at > width) {
        const char *line = text.data + at, *space = memrchr(line, ' ', width + 1);
        attempt_steps(width / 16);
        if (*line == ' ') {
            at++;
            continue;
        }
        if (!space && !breaks_words && !(space = memchr(line + width, ' ', text.len - at - width)))
            break;
        size_t len = space ? (size_t)(space - line) : width;
        buf_add(&out, line, len);
        buf_add_str(&out, newline);
        at += len + (space != NULL);
    }
    buf_add(&out, text.data + at, text.len - at);
    return of_buf(&out);
}

/* quote, squote and cat, by the mark that goes around each argument. */
static TemplateValue quoted(const TemplateCall *call) {
    char quote = (char)call->function->variant;
    Buf out = buf_new(call->arena);
    bool first = true;
    for (size_t i = 0; i < call->count; i++) {
        TemplateValue arg = call->arg[i];
        if (arg.kind == VALUE_NIL)
            continue;
        buf_add(&out, " ", !first);
        first = false;
        if (quote == '"') {
            format_quoted(&out, value_bytes(format_string(call->arena, arg)));
            continue;
        }
        TemplateValue text = format_printf(call->arena, value_string(quote ? "'%v'" : "%v"), &arg, 1);
        buf_add(&out, text.text, text.len);
    }
    return of_buf(&out);
}

static TemplateValue to_string(const TemplateCall *call) {
    return format_string(call->arena, call->arg[0]);
}

static TemplateValue plural_form(const TemplateCall *call) {
    return call->arg[call->arg[2].integer == 1 ? 0 : 1];
}

/* As strings.SplitN. */
static TemplateValueList pieces(const TemplateCall *call, TemplateValue separator, TemplateValue string,
                                int64_t most) {
    TemplateValueList list = {0};
    size_t at = 0;
    uint32_t rune;
    while (most && (int64_t)list.len != most - 1 && at < string.len) {
        const char *found = separator.len
                                ? memmem(string.text + at, string.len - at, separator.text, separator.len)
                                : string.text + at + rune_at(value_bytes(string), at, &rune);
        if (!found)
            break;
        size_t end = (size_t)(found - string.text);
        vec_push(call->arena, &list, part(call, string, at, end));
        at = end + separator.len;
    }
    if (most && (separator.len || at < string.len))
        vec_push(call->arena, &list, part(call, string, at, string.len));
    return list;
}

static TemplateValue split_list(const TemplateCall *call) {
    return value_list(pieces(call, call->arg[0], call->arg[1], -1), &go_strings);
}

static TemplateValue split(const TemplateCall *call) {
    int64_t most = call->count == 3 && call->arg[1].integer >= 0 ? call->arg[1].integer : -1;
    TemplateValueList list = pieces(call, call->arg[0], call->arg[call->count - 1], most);
    TemplateValue map = value_new_map(call->arena, &go_string_map);
    vec_each (piece, &list)
        vec_push(
            call->arena, map.dict,
            (TemplateDictEntry){dict_key(bytes_of(str_format(call->arena, "_%zu", piece_index))), piece});
    dict_sort(map.dict);
    return map;
}

static TemplateValueList as_strings(const TemplateCall *call, TemplateValue value) {
    TemplateValueList strings = {0}, items = value.kind == VALUE_LIST ? call_items(call, value)
                                                                      : (TemplateValueList){&value, 1, 1};
    vec_each (item, &items)
        if (item.kind != VALUE_NIL)
            vec_push(call->arena, &strings, format_string(call->arena, item));
    return strings;
}

static TemplateValue to_strings(const TemplateCall *call) {
    return value_list(as_strings(call, call->arg[0]), &go_strings);
}

static TemplateValue join(const TemplateCall *call) {
    TemplateValueList strings = as_strings(call, call->arg[1]);
    TemplateText out = marked_new(call->arena);
    vec_each (string, &strings) {
        if (string_index)
            marked_add(&out, call->arg[0]);
        marked_add(&out, string);
    }
    unsigned marks = call->arg[1].marks;
    for (size_t i = 0; call->arg[1].kind == VALUE_LIST && i < call->arg[1].len; i++)
        marks |= call->arg[1].items[i].kind == VALUE_NIL ? call->arg[1].items[i].marks : 0;
    return value_marked(marked_finish(&out), marks_derived(marks));
}

static int compare_strings(const void *left, const void *right) {
    const TemplateValue *a = left, *b = right;
    size_t shared = a->len < b->len ? a->len : b->len;
    attempt_steps(1 + shared / 64);
    int order = memcmp(a->text, b->text, shared);
    return order ? order : (a->len > b->len) - (a->len < b->len);
}

static TemplateValue sort_alpha(const TemplateCall *call) {
    TemplateValue value = call->arg[0];
    TemplateValueList strings =
        as_strings(call, value.kind == VALUE_LIST ? value : format_string(call->arena, value));
    vec_sort(&strings, compare_strings);
    return value_list(strings, value.type == &go_nil_strings ? value.type : &go_strings);
}

static TemplateValue clean(const TemplateCall *call, const char *path) {
    return value_string(str_or(path_clean(call->arena, path), "."));
}

static TemplateValue clean_path(const TemplateCall *call) {
    return clean(call, call->arg[0].text);
}

static TemplateValue directory(const TemplateCall *call) {
    const char *path = call->arg[0].text;
    return clean(call, str_copy_n(call->arena, path, (size_t)(path_base(path) - path)));
}

static TemplateValue base_name(const TemplateCall *call) {
    TemplateValue path = call->arg[0];
    size_t end = path.len;
    while (end && path.text[end - 1] == '/')
        end--;
    return value_string(!path.len ? "." : !end ? "/" : path_base(part(call, path, 0, end).text));
}

static TemplateValue extension(const TemplateCall *call) {
    return value_string(str_or(strrchr(path_base(call->arg[0].text), '.'), ""));
}

static TemplateValue is_absolute(const TemplateCall *call) {
    return value_bool(*call->arg[0].text == '/');
}

static TemplateValue refuse(const TemplateCall *call) {
    template_fail(call->run, "%s", call->arg[0].text);
}

static TemplateValue hello(const TemplateCall *call) {
    (void)call;
    return value_string("Hello!");
}

const TemplateFunction string_functions[] = {
    {"trim", "s", trim, FLOW_OWN, 0},
    {"trimAll", "ss", trim, FLOW_OWN, 0},
    {"trimall", "ss", trim, FLOW_OWN, 0},
    {"trimPrefix", "ss", trim_affix, FLOW_OWN, AT_START},
    {"trimSuffix", "ss", trim_affix, FLOW_OWN, AT_END},
    {"hasPrefix", "ss", test_affix, FLOW_ALL, AT_START},
    {"hasSuffix", "ss", test_affix, FLOW_ALL, AT_END},
    {"contains", "ss", contains, FLOW_ALL, 0},
    {"indent", "is", indent, FLOW_OWN, 0},
    {"nindent", "is", indent, FLOW_OWN, 1},
    {"repeat", "is", repeat, FLOW_ALL, 0},
    {"replace", "sss", replace, FLOW_OWN, 0},
    {"trunc", "is", truncated, FLOW_ALL, 0},
    {"substr", "iis", substring, FLOW_ALL, 0},
    {"abbrev", "is", abbreviate, FLOW_ALL, 0},
    {"abbrevboth", "iis", abbreviate, FLOW_ALL, 0},
    {"wrap", "is", wrap, FLOW_ALL, 0},
    {"wrapWith", "iss", wrap, FLOW_ALL, 0},
    {"quote", "a*", quoted, FLOW_ALL, '"'},
    {"squote", "a*", quoted, FLOW_ALL, '\''},
    {"cat", "a*", quoted, FLOW_ALL, 0},
    {"toString", "a", to_string, FLOW_OWN, 0},
    {"toStrings", "a", to_strings, FLOW_ALL, 0},
    {"plural", "ssi", plural_form, FLOW_ALL, 0},
    {"split", "ss", split, FLOW_ALL, 0},
    {"splitn", "sis", split, FLOW_ALL, 0},
    {"splitList", "ss", split_list, FLOW_ALL, 0},
    {"join", "sa", join, FLOW_OWN, 0},
    {"sortAlpha", "a", sort_alpha, FLOW_ALL, 0},
    {"base", "s", base_name, FLOW_ALL, 0},
    {"osBase", "s", base_name, FLOW_ALL, 0},
    {"dir", "s", directory, FLOW_ALL, 0},
    {"osDir", "s", directory, FLOW_ALL, 0},
    {"clean", "s", clean_path, FLOW_ALL, 0},
    {"osClean", "s", clean_path, FLOW_ALL, 0},
    {"ext", "s", extension, FLOW_ALL, 0},
    {"osExt", "s", extension, FLOW_ALL, 0},
    {"isAbs", "s", is_absolute, FLOW_ALL, 0},
    {"osIsAbs", "s", is_absolute, FLOW_ALL, 0},
    {"fail", "s", refuse, FLOW_ALL, 0},
    {"hello", "", hello, FLOW_ALL, 0},
    {0},
};
