#include "config/reader.h"

#include "base/path.h"
#include "config/address.h"
#include "yaml/read.h"

static void fail_there(ConfigReader *reader, Location at, const char *message) {
    if (!reader->failed)
        error_set(reader->err, ERROR_INVALID, at, "%s", message);
    reader->failed = true;
}

void reader_fail(ConfigReader *reader, const Node *at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    fail_there(reader, node_location(at), str_vformat(reader->arena, format, args));
    va_end(args);
}

/* A key that is like none of the section's is usually one of another section, wrongly indented. */
static const char *key_hint(Arena *arena, const char *key, const char *const *keys) {
    const char *meant = str_meant(key, keys);
    if (meant)
        return str_format(arena, "did you mean '%s'?", meant);
    Strings known = {0};
    for (; *keys; keys++)
        vec_push(arena, &known, *keys);
    return str_format(arena, "check its indentation, since the keys here are %s",
                      str_join(arena, &known, ", "));
}

void reader_keys(ConfigReader *reader, const Node *map, const char *what, const char *const *keys) {
    if (!node_is_nil(map) && !node_is(map, NODE_MAP))
        reader_fail(reader, map, "%s must be a map of keys such as '%s', not %s", what, keys[0],
                    node_kind_name(map));
    vec_each (field, node_fields(map))
        if (str_index(field.key, keys) < 0)
            fail_there(reader, field_location(&field),
                       str_format(reader->arena, "unknown key '%s' in %s; %s", field.key, what,
                                  key_hint(reader->arena, field.key, keys)));
}

static const char *text_of(ConfigReader *reader, const Node *value, const char *key) {
    if (value && !node_is_scalar(value))
        reader_fail(reader, value, "'%s' must be a single value, not %s", key, node_kind_name(value));
    return node_text(value);
}

const char *reader_text(ConfigReader *reader, const Node *map, const char *key) {
    return text_of(reader, node_get(map, key), key);
}

const char *reader_required(ConfigReader *reader, const Node *map, const char *key) {
    const char *text = reader_text(reader, map, key);
    if (str_empty(text))
        reader_fail(reader, map, "'%s' is missing", key);
    return str_or(text, "");
}

static const char *beside_file(const ConfigReader *reader, const Node *value, const char *path) {
    if (!path || *path == '/')
        return path;
    return path_join(reader->arena, path_dir(reader->arena, value->file), path);
}

const char *reader_path(ConfigReader *reader, const Node *map, const char *key) {
    return beside_file(reader, node_get(map, key), reader_text(reader, map, key));
}

const char *reader_web_url(ConfigReader *reader, const Node *map, const char *key) {
    const char *url = reader_text(reader, map, key);
    if (!url)
        return NULL;
    Address address;
    const char *fault = address_parse(reader->arena, url, &address);
    if (!address_is_web(&address))
        fault = "must start with https:// or http://";
    if (fault)
        reader_fail(reader, node_get(map, key), "'%s' %s", key, fault);
    return url;
}

Strings reader_strings(ConfigReader *reader, const Node *map, const char *key) {
    Strings strings = {0};
    const Node *value = node_get(map, key);
    if (node_text(value))
        vec_push(reader->arena, &strings, value->text);
    else
        vec_each (item, reader_list(reader, map, key)) {
            if (str_empty(node_text(item)))
                reader_fail(reader, item, "each entry of '%s' must be a word, not %s", key,
                            node_text(item) ? "empty" : node_kind_name(item));
            else
                vec_push(reader->arena, &strings, item->text);
        }
    return strings;
}

Strings reader_paths(ConfigReader *reader, const Node *map, const char *key) {
    Strings paths = reader_strings(reader, map, key);
    vec_each_ref (path, &paths)
        *path = beside_file(reader, node_get(map, key), *path);
    return paths;
}

const Nodes *reader_list(ConfigReader *reader, const Node *map, const char *key) {
    const Node *value = node_get(map, key);
    if (!node_is_nil(value) && !node_is(value, NODE_LIST))
        reader_fail(reader, value, "'%s' must be a list, not %s", key, node_kind_name(value));
    return node_items(value);
}

int64_t reader_count(ConfigReader *reader, const Node *map, const char *key, int64_t fallback) {
    const char *text = reader_text(reader, map, key);
    if (!text)
        return fallback;
    size_t digits = strspn(text, "0123456789");
    const char *unit = str_lower(reader->arena, str_trim(reader->arena, text + digits));
    int power = *unit == 'k' ? 1 : *unit == 'm' ? 2 : *unit == 'g' ? 3 : 0;
    int64_t count;
    if (!str_to_int(str_copy_n(reader->arena, text, digits), &count) || count < 1 ||
        (power ? str_index(unit + 1, WORDS("", "i", "b", "ib")) < 0 : *unit) ||
        count > (1LL << 50 >> (10 * power))) {
        reader_fail(reader, node_get(map, key), "'%s' must be a positive number such as 500 or 64M, not '%s'",
                    key, text);
        return fallback;
    }
    return count << (10 * power);
}

Millis reader_duration(ConfigReader *reader, const Node *map, const char *key, Millis fallback) {
    const char *text = reader_text(reader, map, key);
    if (text && !duration_parse(text, &fallback))
        reader_fail(reader, node_get(map, key), "'%s' must be a duration such as 90s, 10m or 1h30m, not '%s'",
                    key, text);
    return fallback;
}

bool reader_flag(ConfigReader *reader, const Node *map, const char *key, bool fallback) {
    if (node_is(node_get(map, key), NODE_BOOL))
        return node_true(node_get(map, key), "");
    return reader_choice(reader, map, key, WORDS("false", "true"), fallback);
}

int reader_choice(ConfigReader *reader, const Node *map, const char *key, const char *const *choices,
                  int fallback) {
    const char *text = reader_text(reader, map, key);
    int choice = text ? str_index(text, choices) : fallback;
    if (text && choice < 0)
        reader_fail(reader, node_get(map, key), "'%s' must be %s, not '%s'", key,
                    str_alternatives(reader->arena, choices), text);
    return choice < 0 ? fallback : choice;
}

Node *reader_document(ConfigReader *reader, Bytes text, const char *file) {
    Documents documents;
    if (reader->failed ||
        !documents_read(reader->arena, text, (Location){file, 1}, 0, &documents, reader->err)) {
        reader->failed = true;
        return NULL;
    }
    Node *top = NULL;
    vec_each (root, &documents.roots) {
        if (node_is_nil(root))
            continue;
        if (top || !node_is(root, NODE_MAP))
            reader_fail(reader, root,
                        top ? "a second document starts here; the file must be one"
                            : "the file must be a map of keys");
        top = root;
    }
    vec_each (remark, &documents.remarks)
        if (str_eq(remark.subject, DROPPED_DOCUMENTS))
            fail_there(reader, remark.at, "a second document starts here; the file must be one");
    return reader->failed ? NULL : top;
}
