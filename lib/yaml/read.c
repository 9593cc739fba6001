/* kustomize cuts a file at its "---" lines before it parses anything, and takes one document from
 * each piece. Doing the same gives the same answers for odd files. */
#include "yaml/read.h"

#include <ctype.h>

#include "base/attempt.h"
#include "base/buf.h"
#include "base/limits.h"
#include "yaml/build.h"

#define UTF8_BOM "\xef\xbb\xbf"
#define VERSION_DIRECTIVE "%YAML 1.1"

/* Each respelling costs another parse of the document. */
enum { MOST_BYTES_REREAD = 16 << 20 };
/* What even an empty document counts as in limits.nodes. */
enum { VALUES_PER_DOCUMENT = 4 };

typedef struct {
    Arena *arena;
    unsigned flags;
    bool uncut; /* the text is one piece */
    Documents *documents;
    int64_t values, alias_nodes;
    Error *err;
} DocumentReader;

static bool starts_with(Bytes text, const char *prefix) {
    return text.len >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static Bytes after(Bytes text, size_t len) {
    return (Bytes){text.data + len, text.len - len};
}

static int count_lines(Bytes text) {
    int lines = 0;
    for (const char *end; (end = memchr(text.data, '\n', text.len)); lines++)
        text = after(text, (size_t)(end + 1 - text.data));
    return lines;
}

/* Returns the text from its first character that is neither white space nor in a comment. */
static Bytes skip_comments(Bytes text) {
    for (bool in_comment = false; text.len; text = after(text, 1)) {
        in_comment = *text.data == '#' || (in_comment && *text.data != '\n' && *text.data != '\r');
        if (!in_comment && !isspace((unsigned char)*text.data))
            break;
    }
    return text;
}

static bool is_utf16(Bytes text) {
    return starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff");
}

/* libyaml takes quadratic time over directives, so they are refused before it sees them. */
static bool has_directive(const DocumentReader *reading, Bytes piece) {
    if (is_utf16(piece))
        return memmem(piece.data, piece.len, "%\0T\0A\0G", 7) != NULL;
    Bytes start = skip_comments(piece);
    if (reading->uncut && starts_with(start, VERSION_DIRECTIVE))
        start = skip_comments(after(start, strlen(VERSION_DIRECTIVE)));
    return starts_with(start, "%");
}

static bool anything_follows(const DocumentReader *reading, Events *events, Arena *scratch) {
    Error ignored = error_in(scratch);
    if ((reading->uncut || !events->event.data.document_end.implicit) &&
        memmem(events->text.data, events->text.len, "%TAG", 4))
        return true;
    while (events_next(events, &ignored)) {
        const yaml_event_t *event = &events->event;
        if (event->type == YAML_STREAM_END_EVENT)
            return false;
        if (event->type != YAML_DOCUMENT_START_EVENT && event->type != YAML_DOCUMENT_END_EVENT &&
            !(event->type == YAML_SCALAR_EVENT && !event->data.scalar.length))
            break;
    }
    return true;
}

static Node *parse_document(DocumentReader *reading, Arena *scratch, Events *events) {
    for (int i = 0; i < 2; i++) /* the stream's start, then the document's */
        if (!events_next(events, reading->err))
            return NULL;
    if (events->event.type == YAML_STREAM_END_EVENT)
        return node_new(reading->arena, NODE_NULL, events->origin);
    NodeBuilder builder = {
        .arena = reading->arena,
        .scratch = scratch,
        .events = events,
        .flags = reading->flags,
        .remarks = &reading->documents->remarks,
        .values = &reading->values,
        .alias_nodes = &reading->alias_nodes,
        .err = reading->err,
    };
    Node *root = events_next(events, reading->err) ? build_node(&builder) : NULL;
    if (!root || !events_next(events, reading->err))
        return NULL;
    Remark dropped = {
        REMARK_AMBIGUOUS_YAML, events_location(events), DROPPED_DOCUMENTS,
        reading->uncut ? "kustomize reads only the first document here, and ignores what follows"
                       : "kustomize silently drops what follows here; part documents with a '---' line, in "
                         "UTF-8 with LF or CRLF line ends"};
    if (anything_follows(reading, events, scratch))
        vec_push(reading->arena, builder.remarks, dropped);
    return root;
}

/* One node for each byte is free, since the text could hold that many without aliases. */
static void count_aliases(int64_t nodes, Bytes piece) {
    if (nodes > (int64_t)piece.len && attempt_count(WORK_ALIAS_NODES, nodes) > 3 * limits.alias_nodes)
        abandon(ERROR_LIMIT,
                "the aliases of all files expand to more than 3 times %lld nodes (limits.alias_nodes)",
                (long long)limits.alias_nodes);
}

static bool read_piece(DocumentReader *reading, Bytes piece, Location origin) {
    if (starts_with(piece, UTF8_BOM))
        piece = after(piece, strlen(UTF8_BOM));
    if (has_directive(reading, piece))
        return fail_as(reading->err, ERROR_YAML, origin, "kustomize refuses directives such as %%YAML");
    Documents *documents = reading->documents;
    size_t remarks_before = documents->remarks.len;
    int64_t alias_nodes_before = reading->alias_nodes;
    Arena *scratch = arena_new(reading->arena, "YAML reader");
    Node *root;
    for (size_t reread = 0;; reread += piece.len) {
        attempt_progress(origin.file);
        count_values(&reading->values, VALUES_PER_DOCUMENT);
        Events *events = events_open(scratch, piece, origin);
        root = parse_document(reading, scratch, events);
        if (root || reread > MOST_BYTES_REREAD)
            break;
        Arena *next = arena_new(reading->arena, "YAML reader");
        bool respelt = events_respell(next, events, &piece);
        arena_free(scratch);
        scratch = next;
        if (!respelt)
            break;
        documents->remarks.len = remarks_before;
        reading->alias_nodes = alias_nodes_before;
    }
    arena_free(scratch);
    count_aliases(reading->alias_nodes - alias_nodes_before, piece);
    if (root)
        vec_push(reading->arena, &documents->roots, root);
    return root != NULL;
}

static Bytes without_crlf(Arena *arena, Bytes text) {
    if (is_utf16(text) || !memchr(text.data, '\r', text.len))
        return text;
    Buf out = buf_new(arena);
    for (const char *cr; (cr = memmem(text.data, text.len, "\r\n", 2));) {
        buf_add(&out, text.data, (size_t)(cr - text.data));
        text = after(text, (size_t)(cr + 1 - text.data));
    }
    buf_add(&out, text.data, text.len);
    return buf_bytes(&out);
}

bool documents_read(Arena *arena, Bytes text, Location origin, unsigned flags, Documents *documents,
                    Error *err) {
    *documents = (Documents){0};
    DocumentReader reading = {.arena = arena, .flags = flags, .documents = documents, .err = err};
    if (!text.len)
        return true;
    text = without_crlf(arena, text);
    for (;;) {
        const char *dashes = memmem(text.data, text.len, "\n---", 4);
        Bytes rest = dashes ? after(text, (size_t)(dashes + 4 - text.data)) : text;
        const char *line_end = dashes ? memchr(rest.data, '\n', rest.len) : NULL;
        if (!line_end)
            return read_piece(&reading, text, origin);
        Bytes piece = {text.data, (size_t)(dashes + 1 - text.data)};
        if (!read_piece(&reading, piece, origin))
            return false;
        origin.line += count_lines(piece);
        if (skip_comments((Bytes){rest.data, (size_t)(line_end - rest.data)}).len)
            return fail_as(err, ERROR_YAML, origin, "only a comment may follow '---' on its line");
        origin.line++;
        text = after(text, (size_t)(line_end + 1 - text.data));
    }
}

static Node *read_settings(Arena *arena, Bytes text, Location origin, unsigned flags, Remarks *remarks,
                           Error *err) {
    Documents documents = {0};
    DocumentReader reading = {
        .arena = arena, .flags = flags, .uncut = true, .documents = &documents, .err = err};
    if (!read_piece(&reading, text.len ? without_crlf(arena, text) : bytes_of(""), origin))
        return NULL;
    vec_append(arena, remarks, &documents.remarks);
    return documents.roots.items[0];
}

Node *settings_read(Arena *arena, Bytes text, Location origin, Remarks *remarks, Error *err) {
    return read_settings(arena, text, origin, READ_KUBECTL | READ_LAST_KEY_WINS, remarks, err);
}

Node *settings_read_strictly(Arena *arena, Bytes text, Location origin, Remarks *remarks, Error *err) {
    return read_settings(arena, text, origin, READ_KUBECTL | READ_NO_OVERRIDES, remarks, err);
}

Node *document_read(Arena *arena, Bytes text, Location origin, unsigned flags, Error *err) {
    Documents documents;
    if (!documents_read(arena, text, origin, flags, &documents, err))
        return NULL;
    /* A comment above the first "---" is a piece of its own, but no document. */
    vec_each (root, &documents.roots)
        if (root->kind != NODE_NULL)
            return root;
    return node_new(arena, NODE_NULL, origin);
}

bool is_yaml_name(const char *name) {
    return str_ends(name, ".yaml") || str_ends(name, ".yml");
}

const char *comment_in_line(const char *line) {
    char quote = '\0';
    for (const char *c = line; *c; c++) {
        bool starts_word = c == line || strchr(" \t[{,", c[-1]);
        if (quote && c[1] && (quote == '"' ? *c == '\\' : *c == '\'' && c[1] == '\''))
            c++;
        else if (quote && *c == quote)
            quote = '\0';
        else if (!quote && starts_word && (*c == '"' || *c == '\''))
            quote = *c;
        else if (!quote && *c == '#' && (c == line || c[-1] == ' ' || c[-1] == '\t'))
            return c;
    }
    return "";
}
