#include "base/semver.h"

#include <errno.h>

enum { PART_COUNT = 3 };

#define SPACES " \t\r\n"

typedef enum { EQUAL, OTHER, BELOW, AT_MOST, ABOVE, AT_LEAST, TILDE, CARET } Operator;

typedef struct {
    Operator op;
    Semver version;
} Bound;

typedef VEC(Bound) Bounds;

#define LABEL_CHARACTERS "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz.-"

/* Returns what follows the version, or NULL. */
static const char *read_version(Arena *arena, const char *text, Semver *version) {
    *version = (Semver){.prerelease = ""};
    text += *text == 'v';
    for (int i = 0; i < PART_COUNT && (i == 0 || *text == '.'); i++) {
        text += i > 0;
        size_t digits = strspn(text, "0123456789");
        if (!digits && !(*text && strchr("xX*", *text)))
            return NULL;
        if (digits && version->given == i)
            version->parts[version->given++] = strtoull(text, NULL, 10);
        text += digits ? digits : 1;
    }
    if (*text == '-') {
        version->prerelease = str_copy_n(arena, text + 1, strspn(text + 1, LABEL_CHARACTERS));
        text += 1 + strlen(version->prerelease);
    }
    return *text == '+' ? text + 1 + strspn(text + 1, LABEL_CHARACTERS) : text;
}

static int compare_labels(const char *a, size_t a_len, const char *b, size_t b_len) {
    bool a_number = strspn(a, "0123456789") == a_len, b_number = strspn(b, "0123456789") == b_len;
    if (a_number != b_number)
        return a_number ? -1 : 1;
    int by_length = (a_len > b_len) - (a_len < b_len);
    if (a_number && by_length)
        return by_length;
    int by_text = memcmp(a, b, a_len < b_len ? a_len : b_len);
    return by_text ? by_text : by_length;
}

static int compare_prereleases(const char *a, const char *b) {
    if (!*a || !*b)
        return !*a - !*b;
    while (*a && *b) {
        size_t a_len = strcspn(a, "."), b_len = strcspn(b, ".");
        int order = compare_labels(a, a_len, b, b_len);
        if (order)
            return order;
        a += a_len + (a[a_len] == '.');
        b += b_len + (b[b_len] == '.');
    }
    return !*b - !*a;
}

static int compare_parts(const Semver *a, const Semver *b, int count) {
    for (int i = 0; i < count; i++) {
        if (a->parts[i] != b->parts[i])
            return a->parts[i] < b->parts[i] ? -1 : 1;
    }
    return 0;
}

int semver_compare(const Semver *a, const Semver *b) {
    int order = compare_parts(a, b, PART_COUNT);
    order = order ? order : compare_prereleases(a->prerelease, b->prerelease);
    return (order > 0) - (order < 0);
}

/* Returns what follows labels with dots between them, or NULL if one is empty or, unless `padded`, is a
 * number with a leading zero. */
static const char *skip_labels(const char *text, bool padded) {
    for (;; text++) {
        size_t len = 0;
        while (text[len] && text[len] != '.' && strchr(LABEL_CHARACTERS, text[len]))
            len++;
        if (!len || (!padded && len > 1 && *text == '0' && strspn(text, "0123456789") == len))
            return NULL;
        text += len;
        if (*text != '.')
            return text;
    }
}

bool semver_parse_strict(Arena *arena, const char *text, Semver *version) {
    const char *at = text;
    for (int i = 0; i < PART_COUNT; i++) {
        size_t digits = strspn(at, "0123456789");
        if (!digits || (digits > 1 && *at == '0') || (i < PART_COUNT - 1 && at[digits++] != '.'))
            return false;
        at += digits;
    }
    if (*at == '-')
        at = skip_labels(at + 1, false);
    if (at && *at == '+')
        at = skip_labels(at + 1, true);
    errno = 0;
    return at && !*at && read_version(arena, text, version) && errno != ERANGE;
}

static bool begins_like(const Semver *version, const Semver *bound, int parts) {
    return compare_parts(version, bound, parts) == 0;
}

/* As Masterminds/semver has it, which Helm and Flux use: the parts that a bound lacks are 0, and each
 * operator then makes its own exceptions for them. */
static bool satisfies(const Semver *version, const Bound *bound) {
    const Semver *limit = &bound->version;
    int given = limit->given, order = semver_compare(version, limit), fixed = given == 1 ? 1 : 2;
    bool is_partial = given == 1 || given == 2;
    switch (bound->op) {
    case BELOW:
        return order < 0;
    case AT_LEAST:
        return order >= 0;
    case ABOVE:
        return (is_partial ? compare_parts(version, limit, given) : order) > 0;
    case AT_MOST:
        return (given < PART_COUNT ? compare_parts(version, limit, fixed) : order) <= 0;
    case OTHER:
        return !is_partial ? order != 0
                           : !begins_like(version, limit, given) ||
                                 (given == 2 && compare_prereleases(version->prerelease, limit->prerelease));
    case CARET:
        fixed = limit->parts[0] || given == 1 ? 1 : limit->parts[1] || given == 2 ? 2 : PART_COUNT;
        return order >= 0 && begins_like(version, limit, fixed);
    default:
        if (bound->op == EQUAL && given == PART_COUNT)
            return order == 0;
        return order >= 0 && (begins_like(version, limit, fixed) ||
                              (!is_partial && begins_like(&(Semver){0}, limit, PART_COUNT)));
    }
}

static const char *read_operator(const char *text, Operator *op) {
    static const struct {
        const char *text;
        Operator op;
    } spellings[] = {{">=", AT_LEAST}, {"=>", AT_LEAST}, {"<=", AT_MOST}, {"=<", AT_MOST},
                     {"!=", OTHER},    {"~>", TILDE},    {"~", TILDE},    {"^", CARET},
                     {">", ABOVE},     {"<", BELOW},     {"=", EQUAL},    {"", EQUAL}};
    size_t i = 0;
    while (!str_starts(text, spellings[i].text))
        i++;
    *op = spellings[i].op;
    return text + strlen(spellings[i].text);
}

static bool read_bounds(Arena *arena, const char *text, Bounds *bounds) {
    for (text += strspn(text, SPACES); *text; text += strspn(text, SPACES)) {
        Bound bound;
        if (str_starts(text, "- ") && bounds->len > 0) {
            bounds->items[bounds->len - 1].op = AT_LEAST;
            bound.op = AT_MOST;
            text++;
        } else {
            text += *text == ',' && bounds->len > 0;
            text = read_operator(text + strspn(text, SPACES), &bound.op);
        }
        text = read_version(arena, text + strspn(text, SPACES), &bound.version);
        if (!text || !strchr(SPACES ",", *text))
            return false;
        vec_push(arena, bounds, bound);
    }
    return bounds->len > 0;
}

/* A prerelease counts only where one of the bounds has one. */
static bool within(const Semver *version, const Bounds *bounds) {
    bool eligible = !*version->prerelease;
    vec_each (bound, bounds) {
        if (!satisfies(version, &bound))
            return false;
        eligible |= *bound.version.prerelease != '\0';
    }
    return eligible;
}

const char *semver_highest(Arena *arena, const char *range, const Strings *tags) {
    Strings choices = str_split(arena, str_replace(arena, range, "||", "|"), '|');
    const char *best = NULL;
    Semver highest = {0}, version;
    vec_each (choice, &choices) {
        Bounds bounds = {0};
        if (!read_bounds(arena, choice, &bounds))
            return NULL;
        vec_each (tag, tags) {
            if (str_eq(read_version(arena, tag, &version), "") && version.given == PART_COUNT &&
                within(&version, &bounds) && (!best || semver_compare(&version, &highest) >= 0)) {
                best = tag;
                highest = version;
            }
        }
    }
    return best;
}

bool semver_parse(Arena *arena, const char *text, Semver *version) {
    const char *numbers = text + (*text == 'v'), *at = numbers + strspn(numbers, "0123456789.");
    if (*at == '-')
        at = skip_labels(at + 1, false);
    if (at && *at == '+')
        at = skip_labels(at + 1, true);
    errno = 0;
    if (!at || *at || !str_eq(read_version(arena, text, version), "") || errno == ERANGE)
        return false;
    version->given = PART_COUNT;
    return true;
}

bool semver_within(Arena *arena, const char *range, const Semver *version, bool *inside) {
    Strings choices = str_split(arena, str_replace(arena, range, "||", "|"), '|');
    *inside = false;
    vec_each (choice, &choices) {
        Bounds bounds = {0};
        if (!read_bounds(arena, choice, &bounds))
            return false;
        *inside |= within(version, &bounds);
    }
    return true;
}
