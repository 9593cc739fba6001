/* Reading values.schema.json. A large one is five sixths layout and descriptions, and Jansson would spend
 * longer on those than the whole render takes. So they are left out first. */
#include "base/json.h"
#include "helm/contents.h"

/* Returns what follows the string that starts at `quote`. */
static const char *skip_string(const char *quote) {
    const char *at = quote + 1;
    while (*(at += strcspn(at, "\"\\")) == '\\' && at[1])
        at += 2;
    return at + (*at != '\0');
}

static bool ends_with_key(const Buf *out, const char *key) {
    size_t len = strlen(key);
    return out->len > len && memcmp(out->data + out->len - len, key, len) == 0 &&
           strchr("{,", out->data[out->len - len - 1]);
}

/* Within `const` and `enum`, a description is a value like any other. */
static Bytes without_prose(Arena *arena, const char *text) {
    Buf out = buf_new(arena);
    int depth = 0, literal_depth = 0;
    for (const char *at = text, *end; *(at += strspn(at, " \t\r\n")); at = end) {
        end = *at == '"' ? skip_string(at) : at + (strchr("{}[]:,", *at) ? 1 : strcspn(at, "{}[]:,\""));
        if (*at == '{' || *at == '[') {
            depth++;
            if (!literal_depth && (ends_with_key(&out, "\"const\":") || ends_with_key(&out, "\"enum\":")))
                literal_depth = depth;
        } else if ((*at == '}' || *at == ']') && depth-- == literal_depth) {
            literal_depth = 0;
        }
        if (*at == '"' && !literal_depth && ends_with_key(&out, "\"description\":"))
            buf_add_str(&out, "\"\"");
        else
            buf_add(&out, at, (size_t)(end - at));
    }
    return buf_bytes(&out);
}

bool helm_read_schema(HelmContents *contents, Error *err) {
    enum { FLAGS = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL };
    if (contents->schema)
        return true;
    Bytes text = contents->schema_file.text;
    Arena *scratch = arena_new(contents->arena, "chart's schema");
    Bytes shorter = without_prose(scratch, text.data);
    json_error_t fault;
    json_t *schema = json_loadb(shorter.data, shorter.len, FLAGS, &fault);
    arena_free(scratch);
    /* Only the whole text has the line of a fault. */
    if (!schema && !(schema = json_loadb(text.data, text.len, FLAGS, &fault)))
        return fail_at(err, ((Location){contents->schema_file.entry->origin, fault.line}),
                       "the schema is not JSON: %s", fault.text);
    contents->schema = json_owned(contents->arena, schema);
    return true;
}

void helm_share_schema(const HelmContents *parent, HelmContents *subchart) {
    Bytes ours = parent->schema_file.text, theirs = subchart->schema_file.text;
    if (parent->schema && !subchart->schema && ours.len == theirs.len &&
        !memcmp(ours.data, theirs.data, ours.len))
        subchart->schema = json_owned(subchart->arena, json_incref(parent->schema));
}
