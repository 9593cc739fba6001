#include "kustomize/input.h"

#include <ctype.h>
#include <strings.h>

#include "base/attempt.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/path.h"
#include "kustomize/value.h"

static bool starts_in_any_case(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncasecmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

static bool is_web_address(const char *text) {
    return starts_in_any_case(text, WORDS("http://", "https://"));
}

static bool is_repository_address(const char *text) {
    if (starts_in_any_case(text, WORDS("git::")))
        text += strlen("git::");
    size_t user = 0;
    while (isalpha((unsigned char)text[user]) ||
           (user > 0 && (isdigit((unsigned char)text[user]) || text[user] == '-')))
        user++;
    return is_web_address(text) ||
           starts_in_any_case(text, WORDS("ssh://", "file://", "github.com/", "github.com:")) ||
           (user > 0 && text[user] == '@' && strchr(text, '/'));
}

static bool in_submodule(const Layer *layer, const char *path) {
    for (; *path; path = path_dir(layer->arena, path)) {
        const Entry *entry = snapshot_find(layer->build->request->files, path);
        if (entry)
            return entry->kind == ENTRY_SUBMODULE;
    }
    return false;
}

void input_record(const Layer *layer, const Entry *entry, Location from) {
    vec_push(layer->arena, &layer->build->result->inclusions, (Inclusion){entry->origin, from});
}

static bool accept_found(const Layer *layer, const Node *reference, unsigned kinds,
                         const KustomizeInput *input) {
    Location at = node_location(reference);
    const char *text = reference->text;
    if (text[0] == '/' || path_escapes(input->path))
        return fail_at(layer->err, at, "%s lies outside the repository", text);
    if (!input->entry || input->entry->kind == ENTRY_SYMLINK)
        return fail_at(layer->err, at, "%s does not exist", text);
    bool is_dir = input->entry->kind == ENTRY_DIR;
    if (!(kinds & (is_dir ? INPUT_DIR : INPUT_FILE)))
        return fail_at(layer->err, at, "%s is a %s, not a %s", text, is_dir ? "directory" : "file",
                       is_dir ? "file" : "directory");
    KustomizeResult *result = layer->build->result;
    if (!is_dir && !result->first_outside_file.file && !path_within(layer->dir, input->path))
        result->first_outside_file = at;
    input_record(layer, input->entry, at);
    return true;
}

bool input_find(const Layer *layer, const Node *reference, unsigned kinds, Unseen reach,
                KustomizeInput *input) {
    Location at = node_location(reference);
    const Snapshot *files = layer->build->request->files;
    const char *text = reference->text;
    attempt_progress(at.file);
    if (++layer->build->include_count > limits.includes)
        return fail_as(layer->err, ERROR_LIMIT, at,
                       "the build includes more than %lld files and directories (limits.includes)",
                       (long long)limits.includes);
    if (!*text || !files)
        return fail_at(layer->err, at, *text ? "a file cannot be named here" : "the path is empty");

    *input = (KustomizeInput){NULL, path_join(layer->arena, layer->dir, text)};
    bool local = !is_web_address(text) && text[0] != '/' && !path_escapes(input->path);
    const Entry *entry = local ? snapshot_find(files, input->path) : NULL;
    bool is_file = entry && entry->kind == ENTRY_FILE;
    if (is_web_address(text) || (kinds & INPUT_DIR && !is_file && is_repository_address(text))) {
        layer_note_unseen(layer, reference, reach, "is remote, and custody never fetches");
        return true;
    }
    if (local && (entry ? entry->kind == ENTRY_SUBMODULE : in_submodule(layer, input->path))) {
        layer_note_unseen(layer, reference, reach, "lies in a submodule");
        return true;
    }
    input->entry = entry;
    return accept_found(layer, reference, kinds, input);
}

Bytes input_bytes(const Layer *layer, const KustomizeInput *file) {
    Bytes content = {"", 0};
    snapshot_read(layer->build->request->files, file->path, &content);
    return content;
}

static void pass_on_remarks(const Layer *layer, const Documents *documents) {
    vec_append(layer->arena, &layer->build->result->remarks, &documents->remarks);
}

static Node *parse_json(const Layer *layer, Bytes text, Location origin) {
    json_error_t fault;
    json_t *value = json_owned(
        layer->arena, json_loadb(text.data, text.len, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &fault));
    if (!value) {
        origin.line += fault.line > 0 ? fault.line - 1 : 0;
        error_set(layer->err, ERROR_YAML, origin,
                  "what starts with \"%c\" must be JSON, and this is not (column %d); JSON has no comments, "
                  "and no comma before a closing bracket",
                  text.data[0], fault.column);
        return NULL;
    }
    /* The YAML reader knows lines, but refuses a few things that JSON allows. */
    Node *node = document_read(layer->arena, text, origin, READ_LAST_KEY_WINS, layer->err);
    if (node || layer->err->kind == ERROR_LIMIT)
        return node;
    Buf plain = buf_new(layer->arena);
    json_print(&plain, json_incref(value));
    return document_read(layer->arena, buf_bytes(&plain), origin, 0, layer->err);
}

Node *input_parse_config(const Layer *layer, Bytes text, Location origin, bool strict_json) {
    if (strict_json && text.len > 0 && (text.data[0] == '[' || text.data[0] == '{'))
        return parse_json(layer, text, origin);
    return settings_read(layer->arena, text, origin, &layer->build->result->remarks, layer->err);
}

Node *input_config(const Layer *layer, const KustomizeInput *file) {
    attempt_progress(file->entry->origin);
    return input_parse_config(layer, input_bytes(layer, file), (Location){file->entry->origin, 1}, false);
}

bool input_check_object(const Node *object, Error *err) {
    Location at = node_location(object);
    if (object->kind != NODE_MAP)
        return fail_at(err, at, "found %s where a Kubernetes object belongs", node_kind_name(object));
    const char *kind = node_str(object, "kind");
    if (!*kind)
        return fail_at(err, at, "the object has no kind");
    return *node_str(object, "metadata.name") || str_ends(kind, "List") ||
           fail_at(err, at, "the %s has no metadata.name", kind);
}

static bool enqueue(const Layer *layer, Nodes *queue, Node *object) {
    if (value_is_empty(object))
        return true;
    vec_push(layer->arena, queue, object);
    return input_check_object(object, layer->err);
}

/* A List that is the only document in its text is replaced by its items at once. */
static bool enqueue_alone(const Layer *layer, Nodes *queue, Node *object) {
    const Node *items = node_get(object, "items");
    bool wraps = str_index(node_str(object, "kind"), WORDS("List", "ResourceList")) >= 0;
    if (!wraps || (items ? node_fields(items)->len > 0 : !node_get(object, "functionConfig")))
        return enqueue(layer, queue, object);
    vec_each (item, node_items(items))
        if (!enqueue(layer, queue, item))
            return false;
    return true;
}

/* The items of any other List go to the end of the queue, by way of JSON. */
static bool flatten(const Layer *layer, const Nodes *roots, Nodes *objects) {
    Nodes queue = {0};
    vec_each (root, roots)
        if (!(roots->len == 1 ? enqueue_alone : enqueue)(layer, &queue, root))
            return false;
    vec_each (object, &queue) {
        const Node *items = str_ends(node_str(object, "kind"), "List") ? node_get(object, "items") : NULL;
        if (!items)
            vec_push(layer->arena, objects, object);
        else if (items->kind != NODE_LIST && items->kind != NODE_NULL)
            return fail_at(layer->err, node_location(items), "items must be a list, not %s",
                           node_kind_name(items));
        vec_each (item, node_items(items))
            if (!enqueue_alone(layer, &queue, value_via_json(layer->arena, item, true)))
                return false;
    }
    return true;
}

bool input_objects(const Layer *layer, const KustomizeInput *file, Nodes *objects) {
    attempt_progress(file->entry->origin);
    const Documents *documents = snapshot_documents(layer->build->request->files, file->path, layer->err);
    if (documents)
        pass_on_remarks(layer, documents);
    return documents && flatten(layer, &documents->roots, objects);
}

bool input_parse_objects(const Layer *layer, Bytes text, Location origin, unsigned flags, Nodes *objects) {
    Documents documents = {0};
    if (!documents_read(layer->arena, text, origin, flags, &documents, layer->err) ||
        !flatten(layer, &documents.roots, objects))
        return false;
    pass_on_remarks(layer, &documents);
    return true;
}

Location input_text_origin(const Node *string) {
    return (Location){string->file,
                      string->line + (string->style == STYLE_LITERAL || string->style == STYLE_FOLDED)};
}

bool input_is_inline(const Node *string) {
    return !*string->text || string->text[0] == '{' || strchr(string->text, '\n');
}

bool input_is_encrypted(const Layer *layer, Bytes content) {
    if (!layer->build->request->decrypts)
        return false;
    const char *const *marks =
        WORDS("sops_mac=ENC[", "mac: ENC[", "\"mac\": \"ENC[", "\"mac\":\"ENC[", "[sops]");
    for (; *marks; marks++)
        if (memmem(content.data, content.len, *marks, strlen(*marks)))
            return true;
    return false;
}
