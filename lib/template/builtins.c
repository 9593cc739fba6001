/* Dialects, and the functions that every Go template has. */
#include <ctype.h>

#include "template/format.h"
#include "template/function.h"

TemplateDialect *template_dialect(Arena *arena, const char *left, const char *right,
                                  TemplateMissingKey missing_key) {
    TemplateDialect *dialect = NEW(arena, TemplateDialect);
    *dialect = (TemplateDialect){.arena = arena, .left = left, .right = right, .missing_key = missing_key};
    template_add_functions(dialect, builtin_functions);
    return dialect;
}

void template_add_functions(TemplateDialect *dialect, const TemplateFunction *table) {
    for (; table->name; table++)
        map_put(dialect->arena, &dialect->functions, table->name, table);
}

void template_remove_functions(TemplateDialect *dialect, const char *const *names) {
    for (; *names; names++)
        map_put(dialect->arena, &dialect->functions, *names, NULL);
}

void template_add_sprig(TemplateDialect *dialect) {
    const TemplateFunction *const tables[] = {string_functions,     casing_functions,  number_functions,
                                              collection_functions, pattern_functions, encoding_functions,
                                              chance_functions,     password_functions};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        template_add_functions(dialect, tables[i]);
}

void template_add_slim_sprig(TemplateDialect *dialect) {
    template_add_sprig(dialect);
    template_remove_functions(
        dialect, WORDS("abbrev", "abbrevboth", "add1f", "addf", "bcrypt", "buildCustomCert", "camelcase",
                       "date", "dateInZone", "dateModify", "date_in_zone", "date_modify", "decryptAES",
                       "deepCopy", "derivePassword", "divf", "encryptAES", "genCA", "genCAWithKey",
                       "genPrivateKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert",
                       "genSignedCertWithKey", "getHostByName", "htmlDate", "htmlDateInZone", "htpasswd",
                       "initials", "kebabcase", "merge", "mergeOverwrite", "mulf", "mustDeepCopy",
                       "mustMerge", "mustMergeOverwrite", "nospace", "now", "randAlpha", "randAlphaNum",
                       "randAscii", "randBytes", "randNumeric", "semver", "semverCompare", "sha512sum",
                       "shuffle", "snakecase", "subf", "swapcase", "untitle", "uuidv4", "wrap", "wrapWith"));
}

TemplateValue value_emptiness(TemplateValue value, bool answer) {
    return value_marked(value_bool(answer), value_truth_known(value) ? 0 : MARK_UNKNOWN);
}

static TemplateValue negation(const TemplateCall *call) {
    return value_emptiness(call->arg[0], !value_truth(call->arg[0]));
}

static TemplateValue length(const TemplateCall *call) {
    TemplateValue value = call->arg[0];
    if (value.kind < VALUE_STRING || value_is_struct(value))
        template_fail(call->run, "%s has no length", value_type_name(value));
    return value_marked(value_int((int64_t)value_len(value)), marks_derived(value_marks(value)));
}

static size_t position(const TemplateCall *call, TemplateValue index, size_t most) {
    if (index.kind != VALUE_INT)
        template_fail(call->run, "a list or string cannot be indexed with %s", value_type_name(index));
    if (index.integer < 0 || (uint64_t)index.integer >= most)
        template_fail(call->run, "index out of range: %lld", (long long)index.integer);
    return (size_t)index.integer;
}

static TemplateValue item_of(const TemplateCall *call, TemplateValue whole, TemplateValue index) {
    if (whole.kind == VALUE_LIST)
        return value_taken(whole, whole.items[position(call, index, whole.len)]);
    if (whole.kind == VALUE_STRING)
        return (TemplateValue){.kind = VALUE_INT,
                               .marks = marks_derived(whole.marks),
                               .type = &go_byte,
                               .integer = (unsigned char)whole.text[position(call, index, whole.len)]};
    if (!value_is_map(whole))
        template_fail(call->run, "%s cannot be indexed", whole.kind ? value_type_name(whole) : "nil");
    if (!value_is_string(index))
        template_fail(call->run, "a map's key has to be a string, and is %s", value_type_name(index));
    const TemplateValue *found = dict_find(whole.dict, dict_key(value_bytes(index)));
    return found ? value_taken(whole, *found)
                 : value_marked(whole.type == &go_string_map ? value_string("") : NIL_VALUE,
                                marks_derived(value_marks(whole)));
}

static TemplateValue indexed(const TemplateCall *call) {
    TemplateValue value = call->arg[0];
    if (value.kind == VALUE_NIL)
        template_fail(call->run, "nil cannot be indexed");
    for (size_t i = 1; i < call->count; i++) {
        if (value.kind == VALUE_NIL && value.marks & MARK_UNKNOWN)
            break;
        value = value_marked(item_of(call, value, call->arg[i]), marks_derived(call->arg[i].marks));
    }
    if (value.kind == VALUE_NIL)
        value.type = &go_interface;
    return value;
}

static TemplateValue slice(const TemplateCall *call) {
    TemplateValue whole = call->arg[0];
    if ((whole.kind != VALUE_STRING && whole.kind != VALUE_LIST) || call->count > 3)
        template_fail(call->run, "%s cannot be sliced so", value_type_name(whole));
    size_t to = call->count > 2 ? position(call, call->arg[2], whole.len + 1) : whole.len;
    size_t from = call->count > 1 ? position(call, call->arg[1], to + 1) : 0;
    if (whole.kind == VALUE_STRING)
        return value_substring(call->arena, whole, from, to);
    whole.items = from ? whole.items + from : whole.items;
    whole.len = (uint32_t)(to - from);
    return whole;
}

static bool is_basic(TemplateValue value) {
    return value.kind != VALUE_NIL && value.kind < VALUE_LIST && value.type != &go_bytes;
}

static bool same(const TemplateCall *call, TemplateValue a, TemplateValue b) {
    if (a.kind == VALUE_NIL || b.kind == VALUE_NIL)
        return (a.kind == VALUE_NIL || value_is_unmade(a)) && (b.kind == VALUE_NIL || value_is_unmade(b));
    if (a.kind != b.kind || is_basic(a) != is_basic(b))
        template_fail(call->run, "incompatible types for comparison: %s and %s", value_type_name(a),
                      value_type_name(b));
    if (!is_basic(a) && (value_is_unmade(a) || value_is_unmade(b)))
        return value_is_unmade(a) && value_is_unmade(b);
    if (!is_basic(a) && !value_is_struct(a))
        template_fail(call->run, "%s cannot be compared", value_type_name(a));
    a.type = b.type = NULL;
    return value_equal(a, b);
}

static TemplateValue equal(const TemplateCall *call) {
    bool found = false;
    unsigned marks = call->arg[0].marks;
    for (size_t i = 1; i < call->count && !found; i++) {
        found = same(call, call->arg[0], call->arg[i]);
        marks |= call->arg[i].marks;
    }
    return value_marked(value_bool(found != call->function->variant), marks_derived(marks));
}

enum { LESS = 1, SAME = 2, MORE = 4 };

static TemplateValue ordered(const TemplateCall *call) {
    TemplateValue a = call->arg[0], b = call->arg[1];
    if (!is_basic(a) || a.kind != b.kind || a.kind == VALUE_BOOL)
        template_fail(call->run, "incompatible types for comparison: %s and %s", value_type_name(a),
                      value_type_name(b));
    int order = a.kind == VALUE_STRING ? memcmp(a.text, b.text, a.len < b.len ? a.len : b.len) : 0;
    bool less = a.kind == VALUE_INT     ? a.integer < b.integer
                : a.kind == VALUE_FLOAT ? a.number < b.number
                : order                 ? order < 0
                                        : a.len < b.len;
    return value_bool(call->function->variant & (less ? LESS : same(call, a, b) ? SAME : MORE));
}

/* print puts a space between two operands of which neither is a string. */
static TemplateValue print(const TemplateCall *call, bool line, TemplateValue nil) {
    TemplateText out = marked_new(call->arena);
    bool was_string = true;
    for (size_t i = 0; i < call->count; i++) {
        TemplateValue arg =
            call->arg[i].kind == VALUE_NIL ? value_marked(nil, call->arg[i].marks) : call->arg[i];
        if (i && (line || (!was_string && !value_is_string(arg))))
            buf_add_char(&out.buf, ' ');
        was_string = value_is_string(arg);
        format_value(&out, arg);
    }
    buf_add_str(&out.buf, line ? "\n" : "");
    return marked_finish(&out);
}

static TemplateValue printed(const TemplateCall *call) {
    return print(call, call->function->variant, NIL_VALUE);
}

static TemplateValue formatted(const TemplateCall *call) {
    return format_printf(call->arena, call->arg[0], call->arg + 1, call->count - 1);
}

static void escape_html(Buf *out, Bytes character, uint32_t rune) {
    const char *entity = rune == '"'    ? "&#34;"
                         : rune == '\'' ? "&#39;"
                         : rune == '&'  ? "&amp;"
                         : rune == '<'  ? "&lt;"
                         : rune == '>'  ? "&gt;"
                         : !rune        ? "\xef\xbf\xbd"
                                        : NULL;
    buf_add(out, entity ? entity : character.data, entity ? strlen(entity) : character.len);
}

static void escape_js(Buf *out, Bytes character, uint32_t rune) {
    if (rune == '\\' || rune == '\'' || rune == '"')
        buf_printf(out, "\\%c", (char)rune);
    else if (rune == '<' || rune == '>' || rune == '&' || rune == '=' ||
             (rune != 0x7f && !rune_is_printable(rune)))
        buf_printf(out, "\\u%04X", rune);
    else
        buf_add(out, character.data, character.len);
}

static void escape_query(Buf *out, Bytes character, uint32_t rune) {
    if (rune == ' ' || (rune && rune < 0x80 && (isalnum((int)rune) || strchr("-_.~", (int)rune))))
        buf_add_char(out, rune == ' ' ? '+' : (char)rune);
    else
        for (size_t i = 0; i < character.len; i++)
            buf_printf(out, "%%%02X", (unsigned char)character.data[i]);
}

static TemplateValue escaped(const TemplateCall *call) {
    static void (*const escapers[])(Buf *, Bytes, uint32_t) = {escape_html, escape_js, escape_query};
    Bytes text = value_bytes(print(call, false, value_string("<no value>")));
    Buf out = buf_new(call->arena);
    for (size_t at = 0, len; at < text.len; at += len) {
        uint32_t rune;
        len = rune_at(text, at, &rune);
        escapers[call->function->variant](&out, (Bytes){text.data + at, len}, rune);
    }
    return value_of_bytes(buf_bytes(&out));
}

static TemplateValue call_value(const TemplateCall *call) {
    template_fail(call->run, "%s is no function", value_type_name(call->arg[0]));
}

const TemplateFunction builtin_functions[] = {
    {"and", "aa*", NULL, FLOW_LAZY, false},    {"or", "aa*", NULL, FLOW_LAZY, true},
    {"not", "a", negation, FLOW_OWN, 0},       {"len", "a", length, FLOW_OWN, 0},
    {"index", "aa*", indexed, FLOW_OWN, 0},    {"slice", "aa*", slice, FLOW_ALL, 0},
    {"eq", "aaa*", equal, FLOW_OWN, false},    {"ne", "aa", equal, FLOW_OWN, true},
    {"lt", "aa", ordered, FLOW_ALL, LESS},     {"le", "aa", ordered, FLOW_ALL, LESS | SAME},
    {"gt", "aa", ordered, FLOW_ALL, MORE},     {"ge", "aa", ordered, FLOW_ALL, MORE | SAME},
    {"print", "a*", printed, FLOW_OWN, false}, {"println", "a*", printed, FLOW_OWN, true},
    {"printf", "sa*", formatted, FLOW_OWN, 0}, {"html", "a*", escaped, FLOW_ALL, 0},
    {"js", "a*", escaped, FLOW_ALL, 1},        {"urlquery", "a*", escaped, FLOW_ALL, 2},
    {"call", "aa*", call_value, FLOW_ALL, 0},  {0},
};
