#include "builder/envsubst.h"

#include <ctype.h>

#include "base/attempt.h"
#include "base/glob.h"
#include "base/limits.h"

/* What fnmatch reads in the time of one step of a regular expression. */
enum { BYTES_PER_STEP = 4 };

typedef struct {
    Arena *arena;
    const char *next;
    Expansion *expansion;
    const char *problem;
    int depth;
} EnvsubstParser;

/* Operators, each before those that are its prefixes. */
static const char *const operators[] = {":=", ":-", ":?", ":+", "=",  ":",  "//", "/#", "/%", "/", "##",
                                        "#",  "%%", "%",  "^^", ",,", "^,", ",^", "^",  ",",  "",  NULL};

typedef struct {
    const char *name, *op;
    const char *first, *second; /* arguments; NULL if absent */
    bool length;
} EnvsubstExpression;

static bool read_expression(EnvsubstParser *reader, Buf *out);

bool envsubst_next_expression(const char **text, Buf *plain) {
    while (**text) {
        const char *dollar = strchrnul(*text, '$');
        bool opens = str_starts(dollar, "${"), literal = *dollar && !opens;
        if (plain)
            buf_add(plain, *text, dollar - *text + literal);
        *text = dollar + (opens || str_starts(dollar, "$$") ? 2 : literal);
        if (opens)
            return true;
    }
    return false;
}

ExpressionHead envsubst_take_head(Arena *arena, const char **text) {
    bool length = **text == '#';
    const char *name = *text + length, *end = name;
    while (isalnum((unsigned char)*end) || *end == '_' || (*end & 0x80))
        end++;
    *text = end;
    return (ExpressionHead){str_copy_n(arena, name, end - name), length};
}

static bool take(EnvsubstParser *reader, const char *word) {
    const char *rest = str_after(reader->next, word);
    if (rest)
        reader->next = rest;
    return rest != NULL;
}

static bool take_run(EnvsubstParser *reader, const char *characters) {
    size_t len = strspn(reader->next, characters);
    reader->next += len;
    return len > 0;
}

static bool is_escape(const char *text) {
    return str_starts(text, "$$") || str_starts(text, "\\/") || str_starts(text, "\\\\");
}

/* One nested expression, or some text up to one of `stops`. */
static bool read_piece(EnvsubstParser *reader, const char *stops, bool escapes, Buf *out) {
    if (take(reader, "${"))
        return read_expression(reader, out);
    const char *start = reader->next;
    while (*reader->next && !str_starts(reader->next, "${")) {
        if (escapes && is_escape(reader->next))
            reader->next++;
        else if (strchr(stops, *reader->next))
            break;
        buf_add_char(out, *reader->next++);
    }
    return reader->next > start;
}

static bool read_argument(EnvsubstParser *reader, const char *stops, bool escapes, const char **argument) {
    Buf text = buf_new(reader->arena);
    bool read = read_piece(reader, stops, escapes, &text);
    *argument = text.data;
    return read;
}

static bool is_default(const char *op) {
    return str_index(op, WORDS(":=", ":-", ":?", ":+", "=")) >= 0;
}

static bool read_default(EnvsubstParser *reader, EnvsubstExpression *expression) {
    Buf text = buf_new(reader->arena);
    while (*reader->next != '}') {
        if (!read_piece(reader, "}", false, &text))
            return false;
    }
    expression->first = text.data;
    return true;
}

static bool read_arguments(EnvsubstParser *reader, EnvsubstExpression *expression) {
    if (is_default(expression->op))
        return read_default(reader, expression);
    switch (*expression->op) {
    case ':':
        return read_argument(reader, ":}", false, &expression->first) &&
               (!take_run(reader, ":") || read_argument(reader, "}", false, &expression->second));
    case '/':
        return read_argument(reader, "/", true, &expression->first) && take_run(reader, "/") &&
               (*reader->next == '}' || read_argument(reader, "}", true, &expression->second));
    case '#':
    case '%':
        return read_argument(reader, "}", false, &expression->first);
    default:
        return true;
    }
}

static bool add_slice(Buf *out, const char *value, const EnvsubstExpression *expression) {
    int64_t size = (int64_t)strlen(value), start, count = size;
    if (!str_to_int(expression->first, &start) ||
        (expression->second && !str_to_int(expression->second, &count))) {
        buf_add_str(out, value);
        return true;
    }
    if (start < 0)
        start = start < -size ? 0 : size + start;
    if (count >= size - start)
        count = start < size ? size - start : 0;
    if (count > 0)
        buf_add(out, value + start, count);
    return count >= 0;
}

static void add_replaced(Buf *out, const char *value, const EnvsubstExpression *expression) {
    const char *from = expression->first, *to = str_or(expression->second, ""), *found = NULL;
    char form = expression->op[1];
    if (form == '/' && *from) {
        buf_add_str(out, str_replace(out->arena, value, from, to));
        return;
    }
    if (!form)
        found = strstr(value, from);
    else if (form == '#' && expression->second && str_starts(value, from))
        found = value;
    else if (form == '%' && expression->second && str_ends(value, from))
        found = value + strlen(value) - strlen(from);
    if (found)
        buf_printf(out, "%.*s%s%s", (int)(found - value), value, to, found + strlen(from));
    else
        buf_add_str(out, value);
}

static char *reversed(Arena *arena, const char *text) {
    size_t len = strlen(text);
    char *copy = arena_alloc(arena, len + 1);
    for (size_t i = 0; i < len; i++)
        copy[i] = text[len - 1 - i];
    return copy;
}

/* The length of the shortest or longest prefix that matches, or 0. `text` is restored. */
static size_t matching_prefix(char *text, const char *pattern, bool longest, const char *file) {
    size_t size = strlen(text);
    for (size_t step = 0; step < size; step++) {
        attempt_progress(file);
        size_t len = longest ? size - step : step + 1;
        attempt_match_steps(pattern, len / BYTES_PER_STEP);
        char cut = text[len];
        text[len] = '\0';
        bool matched = glob_matches(pattern, text);
        text[len] = cut;
        if (matched)
            return len;
    }
    return 0;
}

/* Flux trims a suffix by reversing the value and the pattern's text, brackets and all. */
static void add_trimmed(Buf *out, const char *value, const EnvsubstExpression *expression, const char *file) {
    bool suffix = *expression->op == '%';
    char *(*prepare)(Arena *, const char *) = suffix ? reversed : str_copy;
    size_t cut = matching_prefix(prepare(out->arena, value), prepare(out->arena, expression->first),
                                 expression->op[1], file);
    buf_add(out, value + (suffix ? 0 : cut), strlen(value) - cut);
}

static void add_cased(Buf *out, const char *value, const char *op) {
    for (const char *c = value; *c; c++) {
        bool changes = op[1] ? op[1] == op[0] : c == value;
        buf_add_char(out, changes ? (char)(*op == '^' ? toupper : tolower)((unsigned char)*c) : *c);
    }
}

static bool evaluate(EnvsubstParser *reader, const EnvsubstExpression *expression, Buf *out) {
    Expansion *expansion = reader->expansion;
    const char *op = expression->op;
    const char *value = expansion->value(expansion->context, expression->name, is_default(op));
    if (!value)
        buf_printf(out, "${%s}", expression->name);
    else if (expression->length)
        buf_printf(out, "%zu", strlen(value));
    else if (!*op || is_default(op))
        buf_add_str(out, str_or(value, str_or(expression->first, "")));
    else if (*op == ':')
        return add_slice(out, value, expression);
    else if (*op == '/')
        add_replaced(out, value, expression);
    else if (*op == '#' || *op == '%')
        add_trimmed(out, value, expression, expansion->at.file);
    else
        add_cased(out, value, op);
    return true;
}

/* Keeps the innermost problem. */
static bool refuse(EnvsubstParser *reader, const EnvsubstExpression *expression, const char *problem) {
    if (!reader->problem) {
        reader->problem = problem;
        reader->expansion->fault_name = expression->name;
    }
    return false;
}

/* Reads what follows "${". */
static bool read_expression(EnvsubstParser *reader, Buf *out) {
    ExpressionHead head = envsubst_take_head(reader->arena, &reader->next);
    EnvsubstExpression expression = {.name = head.name, .length = head.length, .op = ""};
    if (!*expression.name)
        return refuse(reader, &expression, "has no variable name");
    if (++reader->depth > limits.nesting)
        abandon(ERROR_LIMIT, "variables are nested more than %lld deep (limits.nesting)",
                (long long)limits.nesting);
    for (const char *const *op = operators; !expression.length && !*expression.op && *op; op++)
        expression.op = take(reader, *op) ? *op : "";
    if (!read_arguments(reader, &expression) || !take(reader, "}"))
        return refuse(reader, &expression, "is no form that Flux knows, or lacks its closing brace");
    reader->depth--;
    return evaluate(reader, &expression, out) || refuse(reader, &expression, "has a negative length");
}

bool envsubst(Buf *out, const char *text, Expansion *expansion, Error *err) {
    EnvsubstParser reader = {.arena = out->arena, .next = text, .expansion = expansion};
    while (envsubst_next_expression(&reader.next, out))
        if (!read_expression(&reader, out))
            return fail_at(err, expansion->at,
                           "postBuild cannot substitute: ${%s...} %s (write $${ to keep it as text)",
                           expansion->fault_name, reader.problem);
    return true;
}
