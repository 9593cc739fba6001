#include "charts/chart.h"

#include "base/digest.h"
#include "base/map.h"
#include "base/regex.h"
#include "base/semver.h"
#include "base/url.h"
#include "config/charts.h"

#define LOWER_AND_DIGITS "0123456789abcdefghijklmnopqrstuvwxyz"
#define DIGEST_PREFIX "sha256:"

enum { LONGEST_TAG = 128, LONGEST_TEXT = 1024 };

const char *const chart_state_names[] = {"stored", "not-allowed", "not-fetched", "unreachable",
                                         "denied", "absent",      NULL};

bool chart_is_version(Arena *arena, const char *text) {
    Semver version;
    return semver_parse_strict(arena, text + (*text == 'v'), &version);
}

bool chart_is_digest(const char *text) {
    const char *hex = str_after(str_or(text, ""), DIGEST_PREFIX);
    return hex && strlen(hex) == (size_t)SHA256_SIZE * 2 && !hex[strspn(hex, "0123456789abcdef")];
}

const char *chart_digest(Arena *arena, Bytes content) {
    return str_concat(arena, WORDS(DIGEST_PREFIX, sha256_hex(arena, content)));
}

static bool is_tag(const char *text) {
    size_t len = strspn(text, LOWER_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ._-");
    return !text[len] && len <= LONGEST_TAG && !strchr(".-", *text);
}

/* Leaves the one of digest, version and tag that Flux would use. */
static void choose_oci_selector(Arena *arena, ChartRef *ref) {
    if (ref->name && chart_is_version(arena, ref->version)) {
        ref->tag = str_replace(arena, ref->version, "+", "_");
        ref->version = NULL;
    }
    ref->name = NULL;
    ref->version = ref->digest ? NULL : ref->version;
    ref->filter = ref->version ? ref->filter : NULL;
    ref->tag = ref->digest || ref->version ? NULL : str_or(ref->tag, "latest");
}

static const char *oci_fault(Arena *arena, const ChartRef *ref) {
    const char *path = url_split(arena, ref->url, URL_STRICT).path;
    if (!*path || path[strspn(path, LOWER_AND_DIGITS "._-/")] || strstr(path, "//"))
        return "its URL names no OCI repository";
    if (ref->digest && !chart_is_digest(ref->digest))
        return "its digest is no SHA-256";
    return ref->tag && !is_tag(ref->tag) ? "its tag is malformed" : NULL;
}

/* Returns the URL without the slashes that end its path. */
static const char *trim_slashes(Arena *arena, const char *url) {
    const char *query = strchrnul(url, '?'), *end = query;
    while (end > url && end[-1] == '/')
        end--;
    return str_format(arena, "%.*s%s", (int)(end - url), url, query);
}

const char *chart_ref_normalise(Arena *arena, ChartRef *ref) {
    const char **fields[] = {&ref->name, &ref->version, &ref->filter,
                             &ref->tag,  &ref->digest,  &ref->media_type};
    bool too_long = false;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        *fields[i] = str_copy(arena, str_or(*fields[i], NULL));
        too_long |= *fields[i] && strlen(*fields[i]) > LONGEST_TEXT;
    }
    const char *written = str_or(ref->url, ""), *fault;
    bool is_oci = str_starts(str_lower(arena, written), "oci://");
    if (ref->name || !is_oci)
        ref->version = str_or(ref->version, "*");
    if (is_oci && ref->name)
        written = url_join(arena, written, ref->name);
    if (is_oci)
        choose_oci_selector(arena, ref);
    else
        *ref = (ChartRef){.name = ref->name, .version = ref->version};
    const char *url = chart_url_normalise(arena, written, &fault);
    ref->url = trim_slashes(arena, url ? url : url_without_credentials(arena, written));
    if (!url)
        return str_format(arena, "its URL %s", fault);
    if (too_long)
        return "its name or version is too long";
    return is_oci ? oci_fault(arena, ref) : ref->name ? NULL : "it has no name";
}

/* printf would be most of what finding a known chart costs. */
static void add_number(Buf *out, size_t number) {
    if (number >= 10)
        add_number(out, number / 10);
    buf_add_char(out, (char)('0' + number % 10));
}

const char *chart_ref_key(Arena *arena, const ChartRef *ref) {
    const char *fields[] = {ref->url, ref->name,   ref->version,   ref->filter,
                            ref->tag, ref->digest, ref->media_type};
    Buf key = buf_new(arena);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        add_number(&key, strlen(str_or(fields[i], "")));
        buf_add_char(&key, ':');
        buf_add_str(&key, str_or(fields[i], ""));
    }
    return key.data;
}

const char *chart_ref_selector(const ChartRef *ref) {
    return str_or(ref->digest, str_or(ref->version, ref->tag));
}

const char *chart_ref_format(Arena *arena, const ChartRef *ref) {
    const char *url = url_without_credentials(arena, ref->url);
    return ref->name ? str_format(arena, "%s %s from %s", ref->name, chart_ref_selector(ref), url)
                     : str_format(arena, "%s %s", url, chart_ref_selector(ref));
}

bool chart_ref_floats(Arena *arena, const ChartRef *ref) {
    return !ref->digest && !chart_is_version(arena, str_replace(arena, chart_ref_selector(ref), "_", "+"));
}

const char *chart_ref_select(Arena *arena, const ChartRef *ref, const Strings *versions) {
    if (!chart_ref_is_oci(ref) && strings_contain(versions, ref->version))
        return ref->version;
    const Regex *filter =
        ref->filter ? regex_compile(arena, ref->filter, NOWHERE, &(Error){.arena = arena}) : NULL;
    Strings candidates = {0};
    Map as_written = {0};
    vec_each (written, versions) {
        if (ref->filter && (!filter || !regex_matches(filter, written)))
            continue;
        const char *version = chart_ref_is_oci(ref) ? str_replace(arena, written, "_", "+") : written;
        vec_push(arena, &candidates, version);
        map_put(arena, &as_written, version, written);
    }
    const char *highest = semver_highest(arena, ref->version, &candidates);
    return highest ? map_get(&as_written, highest) : NULL;
}

static const char *text_at(Arena *arena, const json_t *object, const char *key) {
    return str_copy(arena, json_string_value(json_object_get(object, key)));
}

json_t *chart_ref_to_json(const ChartRef *ref) {
    return json_pack("{so so so so so so so}", "url", json_text(ref->url), "name", json_text(ref->name),
                     "version", json_text(ref->version), "filter", json_text(ref->filter), "tag",
                     json_text(ref->tag), "digest", json_text(ref->digest), "media_type",
                     json_text(ref->media_type));
}

ChartRef chart_ref_from_json(Arena *arena, const json_t *object) {
    return (ChartRef){text_at(arena, object, "url"),       text_at(arena, object, "name"),
                      text_at(arena, object, "version"),   text_at(arena, object, "filter"),
                      text_at(arena, object, "tag"),       text_at(arena, object, "digest"),
                      text_at(arena, object, "media_type")};
}

json_t *chart_answer_to_json(const ChartAnswer *answer) {
    return json_pack("{ss so so so so so sI sI}", "state", chart_state_names[answer->state], "why",
                     json_text(answer->why), "prefix", json_text(answer->prefix), "version",
                     json_text(answer->version), "digest", json_text(answer->digest), "manifest",
                     json_text(answer->manifest), "size", (json_int_t)answer->size, "time",
                     (json_int_t)answer->time);
}

bool chart_answer_from_json(Arena *arena, const json_t *object, ChartAnswer *answer) {
    int state = str_index(str_or(text_at(arena, object, "state"), ""), chart_state_names);
    *answer = (ChartAnswer){.state = state < 0 ? CHART_NOT_FETCHED : (ChartState)state,
                            .why = text_at(arena, object, "why"),
                            .prefix = text_at(arena, object, "prefix"),
                            .version = text_at(arena, object, "version"),
                            .digest = text_at(arena, object, "digest"),
                            .manifest = text_at(arena, object, "manifest"),
                            .size = json_integer_value(json_object_get(object, "size")),
                            .time = json_integer_value(json_object_get(object, "time"))};
    if (state != CHART_STORED)
        return state >= 0 && answer->why;
    return chart_is_digest(answer->digest) && (!answer->manifest || chart_is_digest(answer->manifest));
}
