#include "fetcher/index.h"

#include <yaml.h>

/* libyaml takes quadratic time over deep nesting. */
enum { DEEPEST = 64 };

typedef struct {
    Arena *arena;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one; of no type after a failure */
    bool failed, has_aliases;
} IndexReader;

static void close_reader(void *handle) {
    IndexReader *reader = handle;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

static yaml_event_type_t advance(IndexReader *reader) {
    yaml_event_delete(&reader->event);
    reader->failed = reader->failed || !yaml_parser_parse(&reader->parser, &reader->event) ||
                     reader->event.type == YAML_NO_EVENT;
    return reader->event.type;
}

/* Moves to the next item of a list or the next key of a map, and returns false at their end. */
static bool next_child(IndexReader *reader) {
    yaml_event_type_t type = advance(reader);
    return !reader->failed && type != YAML_SEQUENCE_END_EVENT && type != YAML_MAPPING_END_EVENT;
}

/* Like each function below, starts at a value's first event and ends at its last. */
static void skip(IndexReader *reader) {
    for (int depth = 0; !reader->failed; advance(reader)) {
        yaml_event_type_t type = reader->event.type;
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        reader->failed = depth > DEEPEST;
        if (depth <= 0)
            return;
    }
}

/* Whether the value is of this type. Any other is skipped. */
static bool enter(IndexReader *reader, yaml_event_type_t type) {
    if (reader->event.type == type)
        return true;
    reader->has_aliases |= reader->event.type == YAML_ALIAS_EVENT;
    skip(reader);
    return false;
}

static const char *read_text(IndexReader *reader) {
    return enter(reader, YAML_SCALAR_EVENT) ? str_copy(reader->arena, (char *)reader->event.data.scalar.value)
                                            : "";
}

/* Returns the next key of a map and moves on to its value; NULL at the map's end. */
static const char *next_key(IndexReader *reader) {
    const char *key = next_child(reader) ? read_text(reader) : NULL;
    reader->has_aliases |= str_eq(key, "<<");
    if (key)
        advance(reader);
    return key;
}

static const char *read_first_url(IndexReader *reader) {
    const char *first = NULL;
    if (enter(reader, YAML_SEQUENCE_START_EVENT))
        while (next_child(reader))
            first = str_or(first, read_text(reader));
    return str_or(first, "");
}

static IndexEntry read_entry(IndexReader *reader) {
    IndexEntry entry = {"", "", "", ""};
    for (const char *key; (key = next_key(reader));) {
        if (str_eq(key, "version"))
            entry.version = read_text(reader);
        else if (str_eq(key, "digest"))
            entry.digest = read_text(reader);
        else if (str_eq(key, "created"))
            entry.created = read_text(reader);
        else if (str_eq(key, "urls"))
            entry.url = read_first_url(reader);
        else
            skip(reader);
    }
    return entry;
}

static void read_charts(IndexReader *reader, ChartIndex *index) {
    for (const char *name; (name = next_key(reader));) {
        IndexEntries *entries = map_get(&index->charts, name);
        if (!entries)
            skip(reader);
        else if (enter(reader, YAML_SEQUENCE_START_EVENT))
            while (next_child(reader))
                if (enter(reader, YAML_MAPPING_START_EVENT))
                    vec_push(reader->arena, entries, read_entry(reader));
    }
}

bool index_read(Arena *arena, Bytes text, const Strings *names, ChartIndex *index, Error *err) {
    IndexReader *reader = NEW(arena, IndexReader);
    reader->arena = arena;
    if (!yaml_parser_initialize(&reader->parser))
        return fail(err, "out of memory");
    arena_defer(arena, close_reader, reader);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)text.data, text.len);
    *index = (ChartIndex){0};
    vec_each (name, names)
        MAP_ENSURE(arena, &index->charts, name, IndexEntries);

    bool has_entries = false, has_end = false;
    bool is_map = advance(reader) == YAML_STREAM_START_EVENT;
    is_map = is_map && advance(reader) == YAML_DOCUMENT_START_EVENT;
    is_map = is_map && advance(reader) == YAML_MAPPING_START_EVENT;
    /* JSON that is cut short does not parse. */
    has_end = is_map && reader->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    for (const char *key; is_map && (key = next_key(reader));) {
        has_entries |= str_eq(key, "entries");
        has_end |= str_eq(key, "generated");
        if (!str_eq(key, "entries"))
            skip(reader);
        else if (enter(reader, YAML_MAPPING_START_EVENT))
            read_charts(reader, index);
    }
    index->is_whole = has_end && !reader->has_aliases;
    if (reader->failed)
        return fail_at(err, ((Location){"index.yaml", (int)reader->parser.problem_mark.line + 1}), "%s",
                       str_or(reader->parser.problem, "it nests too deeply"));
    return has_entries || fail_at(err, ((Location){"index.yaml", 0}), "it is no index of charts");
}
