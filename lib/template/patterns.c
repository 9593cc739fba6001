/* Sprig's functions of regular expressions and versions. */
#include <ctype.h>

#include "base/attempt.h"
#include "base/regex.h"
#include "base/semver.h"
#include "template/format.h"
#include "template/function.h"

enum { STEPS_PER_COMPILATION = 200, STEPS_PER_PATTERN_BYTE = 16 };

/* What PCRE2 takes and Go refuses: looking around, back references and possessive repeats. */
static bool is_beyond_go(const char *pattern) {
    bool in_class = false;
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && at[1]) {
            if (strchr("ZhHRKGkgeXNV", *++at) || (*at >= '1' && *at <= '9' && !isdigit((unsigned char)at[1])))
                return true;
        } else if (in_class || *at == '[') {
            const char *name_end = in_class && str_starts(at, "[:") ? strstr(at, ":]") : NULL;
            if (!in_class)
                at += str_starts(at, "[^]") ? 2 : str_starts(at, "[]");
            in_class = !in_class || *at != ']';
            at = name_end ? name_end + 1 : at;
        } else if ((strchr("*+?", *at) && at[1] == '+') || str_starts(at, "(*") ||
                   (str_starts(at, "(?") &&
                    (strchr("=!>#|", at[2]) || str_starts(at, "(?<=") || str_starts(at, "(?<!")))) {
            return true;
        }
    }
    return false;
}

/* NULL if it is wrong. */
static const Regex *try_compile(const TemplateCall *call) {
    const char *pattern = call->arg[0].text;
    Map *known = &call->run->regexes;
    if (!map_has(known, pattern)) {
        Error err = error_in(call->arena);
        attempt_steps(STEPS_PER_COMPILATION + STEPS_PER_PATTERN_BYTE * call->arg[0].len);
        Regex *regex =
            is_beyond_go(pattern) ? NULL : regex_compile(call->arena, pattern, call->run->at, &err);
        if (regex && call->arg[0].marks & MARK_SECRET)
            regex_hide_pattern(regex);
        map_put(call->arena, known, pattern, regex);
    }
    return map_get(known, pattern);
}

static const Regex *compile(const TemplateCall *call) {
    const Regex *regex = try_compile(call);
    if (!regex)
        template_fail(call->run, "'%.200s' is no regular expression", call->arg[0].text);
    return regex;
}

typedef struct {
    const TemplateCall *call;
    const Regex *regex;
    Bytes text;
    RegexSpans groups;
    size_t from, count;
    bool after_match; /* an empty match straight after another does not count */
} Matches;

static Matches matches_of(const TemplateCall *call) {
    return (Matches){.call = call, .regex = compile(call), .text = value_bytes(call->arg[1])};
}

static bool next_match(Matches *matches) {
    while (
        matches->from <= matches->text.len &&
        regex_search(matches->call->arena, matches->regex, matches->text, matches->from, &matches->groups)) {
        RegexSpan whole = matches->groups.items[0];
        bool counts = whole.end > matches->from || !matches->after_match;
        uint32_t rune;
        matches->after_match = whole.end > matches->from;
        matches->from =
            matches->after_match
                ? whole.end
                : matches->from +
                      (matches->from < matches->text.len ? rune_at(matches->text, matches->from, &rune) : 1);
        if (counts) {
            matches->count++;
            return true;
        }
    }
    return false;
}

static TemplateValue between(const Matches *matches, size_t from, size_t to) {
    return value_copy_string(matches->call->arena, matches->text.data + from, to - from);
}

static TemplateValue matched(const Matches *matches) {
    return between(matches, matches->groups.items[0].start, matches->groups.items[0].end);
}

static TemplateValue test(const TemplateCall *call) {
    if (!call->function->variant && !try_compile(call))
        return value_bool(false);
    Matches matches = matches_of(call);
    return value_bool(next_match(&matches));
}

static TemplateValue find(const TemplateCall *call) {
    Matches matches = matches_of(call);
    return next_match(&matches) ? matched(&matches) : value_string("");
}

static TemplateValue find_all(const TemplateCall *call) {
    Matches matches = matches_of(call);
    TemplateValueList found = {0};
    while ((int64_t)found.len != call->arg[2].integer && next_match(&matches))
        vec_push(call->arena, &found, matched(&matches));
    return value_list(found, found.len ? &go_strings : &go_nil_strings);
}

static TemplateValue split(const TemplateCall *call) {
    Matches matches = matches_of(call);
    int64_t most = call->arg[2].integer;
    TemplateValueList pieces = {0};
    size_t from = 0, to = 0;
    if (!most)
        return value_list(pieces, &go_nil_strings);
    while ((most < 0 || ((int64_t)pieces.len < most - 1 && (int64_t)matches.count < most)) &&
           next_match(&matches)) {
        to = matches.groups.items[0].start;
        if (matches.groups.items[0].end)
            vec_push(call->arena, &pieces, between(&matches, from, to));
        from = matches.groups.items[0].end;
    }
    if (to != matches.text.len || (call->arg[0].len && !matches.text.len))
        vec_push(call->arena, &pieces, between(&matches, from, matches.text.len));
    return value_list(pieces, &go_strings);
}

/* Writes the replacement, in which $1, ${1} and ${name} are groups. */
static void expand(Buf *out, const Matches *matches, const char *at) {
    for (const char *dollar; (dollar = strchr(at, '$'));) {
        buf_add(out, at, (size_t)(dollar - at));
        bool braced = dollar[1] == '{';
        const char *name = dollar + 1 + braced, *end = name;
        while (isalnum((unsigned char)*end) || *end == '_')
            end++;
        attempt_steps(1 + (size_t)(end - name));
        if (end == name || (braced && *end != '}')) {
            buf_add_char(out, '$');
            at = dollar + 1 + (dollar[1] == '$');
            continue;
        }
        at = end + braced;
        name = str_copy_n(out->arena, name, (size_t)(end - name));
        int64_t group;
        if ((*name == '0' && name[1]) || !str_to_int(name, &group))
            group = regex_group_number(matches->regex, name);
        if (group >= 0 && (size_t)group < matches->groups.len) {
            RegexSpan span = matches->groups.items[group];
            buf_add(out, matches->text.data + span.start, span.end - span.start);
        }
    }
    buf_add_str(out, at);
}

static TemplateValue replace_all(const TemplateCall *call) {
    Matches matches = matches_of(call);
    Buf out = buf_new(call->arena);
    size_t done = 0;
    for (; next_match(&matches); done = matches.groups.items[0].end) {
        buf_add(&out, matches.text.data + done, matches.groups.items[0].start - done);
        if (call->function->variant)
            buf_add(&out, call->arg[2].text, call->arg[2].len);
        else
            expand(&out, &matches, call->arg[2].text);
    }
    buf_add(&out, matches.text.data + done, matches.text.len - done);
    return value_of_bytes(buf_bytes(&out));
}

static TemplateValue quote_meta(const TemplateCall *call) {
    Buf out = buf_new(call->arena);
    for (size_t i = 0; i < call->arg[0].len; i++) {
        char c = call->arg[0].text[i];
        buf_add(&out, "\\", c && strchr("\\.+*?()|[]{}^$", c));
        buf_add_char(&out, c);
    }
    return value_of_bytes(buf_bytes(&out));
}

static Semver version_of(const TemplateCall *call, const char *text) {
    Semver version;
    if (!semver_parse(call->arena, text, &version))
        template_fail(call->run, "'%.100s' is an invalid semantic version", text);
    return version;
}

static const TemplateType version_type, changed_version_type;

enum { LESS = 1, SAME = 2, MORE = 4 };

static TemplateValue compare_versions(const TemplateCall *call) {
    if (call->arg[0].type != &version_type)
        template_fail(call->run, "it needs a version, and has %s", value_type_name(call->arg[0]));
    Semver a = version_of(call, value_get(call->self, "String").text),
           b = version_of(call, value_get(call->arg[0], "String").text);
    int order = semver_compare(&a, &b), wanted = call->function->variant;
    return wanted ? value_bool(wanted & (order < 0 ? LESS
                                         : order   ? MORE
                                                   : SAME))
                  : value_int((order > 0) - (order < 0));
}

static TemplateValue version_value(Arena *arena, const TemplateType *type, Semver version,
                                   const char *build) {
    static const TemplateType uint64 = {.name = "uint64", .kind = "uint64"};
    const char *text =
        str_format(arena, "%llu.%llu.%llu%s%s%s%s", (unsigned long long)version.parts[0],
                   (unsigned long long)version.parts[1], (unsigned long long)version.parts[2],
                   *version.prerelease ? "-" : "", version.prerelease, *build ? "+" : "", build);
    TemplateValue fields[] = {value_string(text), [4] = value_string(version.prerelease), value_string(build),
                              value_string(text)};
    for (size_t i = 0; i < COUNT_OF(version.parts); i++)
        fields[1 + i] =
            (TemplateValue){.kind = VALUE_INT, .integer = (int64_t)version.parts[i], .type = &uint64};
    return value_new_struct(arena, type, fields);
}

/* The variant is the part to raise. A prerelease's next patch is its release. */
static TemplateValue next_version(const TemplateCall *call) {
    Semver version = version_of(call, value_get(call->self, "String").text);
    size_t part = (size_t)call->function->variant, parts = COUNT_OF(version.parts);
    version.parts[part] += part + 1 < parts || !*version.prerelease;
    while (++part < parts)
        version.parts[part] = 0;
    version.prerelease = "";
    return version_value(call->arena, &changed_version_type, version, "");
}

/* The variant is the sign that leads the part to set. */
static TemplateValue version_with(const TemplateCall *call) {
    Semver version = version_of(call, value_get(call->self, "String").text), ignored;
    const char *text = call->arg[0].text, *build = value_get(call->self, "Metadata").text;
    int sign = call->function->variant;
    if (*text &&
        (strchr(text, '+') ||
         !semver_parse_strict(call->arena, str_format(call->arena, "0.0.0%c%s", sign, text), &ignored)))
        template_fail(call->run, "'%.100s' cannot be part of a version", text);
    *(sign == '-' ? &version.prerelease : &build) = text;
    return version_value(call->arena, &changed_version_type, version, build);
}

/* Go gives a changed version by value, and such a one lacks Original and the comparisons. */
#define VERSION_FIELDS "String", "Major", "Minor", "Patch", "Prerelease", "Metadata"
enum { COMPARISONS = 6 };

static const TemplateFunction version_methods[] = {
    {"Compare", "a", compare_versions, FLOW_ALL, 0},
    {"Equal", "a", compare_versions, FLOW_ALL, SAME},
    {"LessThan", "a", compare_versions, FLOW_ALL, LESS},
    {"LessThanEqual", "a", compare_versions, FLOW_ALL, LESS | SAME},
    {"GreaterThan", "a", compare_versions, FLOW_ALL, MORE},
    {"GreaterThanEqual", "a", compare_versions, FLOW_ALL, MORE | SAME},
    [COMPARISONS] = {"IncMajor", "", next_version, FLOW_ALL, 0},
    {"IncMinor", "", next_version, FLOW_ALL, 1},
    {"IncPatch", "", next_version, FLOW_ALL, 2},
    {"SetPrerelease", "s", version_with, FLOW_ALL, '-'},
    {"SetMetadata", "s", version_with, FLOW_ALL, '+'},
    {0},
};

static const TemplateType version_type = {
    "*semver.Version",      "ptr", WORDS(VERSION_FIELDS, "Original"), version_methods, .has_string = true,
    .is_text_in_json = true};
static const TemplateType changed_version_type = {"semver.Version",      "struct",
                                                  WORDS(VERSION_FIELDS), version_methods + COMPARISONS,
                                                  .has_string = true,    .is_text_in_json = true};

static TemplateValue new_version(const TemplateCall *call) {
    const char *plus = strchr(call->arg[0].text, '+');
    TemplateValue version =
        version_value(call->arena, &version_type, version_of(call, call->arg[0].text), plus ? plus + 1 : "");
    value_put(call->arena, version, "Original", call->arg[0]);
    return version;
}

static TemplateValue within_range(const TemplateCall *call) {
    Semver version = version_of(call, call->arg[1].text);
    bool within;
    if (!semver_within(call->arena, call->arg[0].text, &version, &within))
        template_fail(call->run, "'%.100s' is an improper constraint", call->arg[0].text);
    return value_bool(within);
}

const TemplateFunction pattern_functions[] = {
    {"regexMatch", "ss", test, FLOW_ALL, false},
    {"mustRegexMatch", "ss", test, FLOW_ALL, true},
    {"regexFind", "ss", find, FLOW_ALL, 0},
    {"mustRegexFind", "ss", find, FLOW_ALL, 0},
    {"regexFindAll", "ssi", find_all, FLOW_ALL, 0},
    {"mustRegexFindAll", "ssi", find_all, FLOW_ALL, 0},
    {"regexSplit", "ssi", split, FLOW_ALL, 0},
    {"mustRegexSplit", "ssi", split, FLOW_ALL, 0},
    {"regexReplaceAll", "sss", replace_all, FLOW_ALL, false},
    {"mustRegexReplaceAll", "sss", replace_all, FLOW_ALL, false},
    {"regexReplaceAllLiteral", "sss", replace_all, FLOW_ALL, true},
    {"mustRegexReplaceAllLiteral", "sss", replace_all, FLOW_ALL, true},
    {"regexQuoteMeta", "s", quote_meta, FLOW_ALL, 0},
    {"semver", "s", new_version, FLOW_ALL, 0},
    {"semverCompare", "ss", within_range, FLOW_ALL, 0},
    {0},
};
