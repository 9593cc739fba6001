#include "reconcilers/operator/templates.h"

#include "base/attempt.h"
#include "reconcilers/operator/inputs.h"
#include "template/convert.h"
#include "template/function.h"
#include "template/slug.h"

enum { LONGEST_SLUG = 63 };

static TemplateValue current_inputs(const TemplateCall *call) {
    return *(const TemplateValue *)call->run->context;
}

static TemplateValue slugify(const TemplateCall *call) {
    const char *slug = text_slug(call->arena, call->arg[0].text, LONGEST_SLUG, true);
    return slug && !(call->arg[0].marks & MARKS_OF_DOUBT)
               ? value_string(slug)
               : template_unknown(call->run, "slugify", value_string(UNKNOWN_INPUT));
}

static TemplateValue to_yaml(const TemplateCall *call) {
    TemplateValue yaml = value_string("");
    if (!value_to_yaml(call->arena, call->arg[0], &yaml) && call->function->variant)
        template_fail(call->run, "JSON has no such number");
    return yaml;
}

const TemplateDialect *resource_set_dialect(Arena *arena) {
    static const TemplateFunction functions[] = {{"inputs", "", current_inputs, FLOW_OWN, 0},
                                                 {"slugify", "s", slugify, FLOW_ALL, 0},
                                                 {"toYaml", "a", to_yaml, FLOW_OWN, false},
                                                 {"mustToYaml", "a", to_yaml, FLOW_OWN, true},
                                                 {0}};
    TemplateDialect *dialect = template_dialect(arena, "<<", ">>", MISSING_KEY_FAILS);
    template_add_slim_sprig(dialect);
    template_add_functions(dialect, functions);
    return dialect;
}

/* A block scalar's text starts on the line after its key. */
static Location start_of(const Node *source) {
    return (Location){source->file, source->line + (source->style == STYLE_LITERAL)};
}

/* The operator prints an item as YAML first, so the lines of that text are not the file's. */
static bool failed(const Node *source, Error *err) {
    if (source->style != STYLE_LITERAL)
        err->at = node_location(source);
    return false;
}

/* An action may encode what postBuild put into it, and then no search for the value would find it. */
static bool has_secret_in_action(const char *text, const Strings *secrets) {
    for (const char *open = strstr(text, "<<"), *close; open; open = strstr(close, "<<")) {
        close = str_or(strstr(open, ">>"), open + strlen(open));
        vec_each (secret, secrets) {
            /* The value may itself hold the closing mark. */
            size_t len = strlen(secret);
            if (memmem(open, strnlen(open, (size_t)(close - open) + len), secret, len))
                return true;
        }
    }
    return false;
}

bool resource_template_parse(Arena *arena, const TemplateDialect *dialect, const Node *source,
                             const Strings *secrets, ResourceTemplate *template, Error *err) {
    TemplateValue text = value_string(node_str(source, ""));
    if (!node_is_scalar(source) &&
        !value_to_yaml(arena, value_of_node(arena, source, NUMBERS_AS_WRITTEN), &text))
        return fail_at(err, node_location(source), "the resource holds a number that JSON lacks");
    if (has_secret_in_action(text.text, secrets))
        text = value_marked(text, MARK_SECRET);
    *template = (ResourceTemplate){source, template_parse(arena, dialect, text, start_of(source), err)};
    return (template->parsed && template_has_all_functions(template->parsed, err)) || failed(source, err);
}

/* A node of an item goes where its twin in the source is, or else where its parent's is. */
static void place_like(Node *node, const Node *twin) {
    node->file = twin->file;
    node->line = twin->line;
    const Nodes *twins = node_items(twin);
    vec_each (item, node_items(node))
        place_like(item, item_index < twins->len ? twins->items[item_index] : twin);
    vec_each_ref (field, node_fields(node)) {
        const Field *same = node_field(twin, field->key);
        field->line = same ? same->line : twin->line;
        place_like(field->value, same ? same->value : twin);
    }
}

/* Follows the output through the lines of a `resourcesTemplate`. */
typedef struct {
    Location start;
    Strings lines;
    size_t at;
} TemplateCursor;

/* The next line that starts with the key. A loop leads back, and a key from an input is on no line. */
static int line_of_key(TemplateCursor *cursor, const char *key) {
    attempt_progress(cursor->start.file);
    for (size_t step = 0; step < cursor->lines.len; step++) {
        size_t index = (cursor->at + step) % cursor->lines.len;
        const char *text = cursor->lines.items[index];
        text += strspn(text, " -");
        if (str_starts(text, key) && text[strlen(key)] == ':') {
            cursor->at = index + 1;
            return cursor->start.line + (int)index;
        }
    }
    return 0;
}

static void place_in_text(Node *node, int line, TemplateCursor *cursor) {
    node->file = cursor->start.file;
    node->line = line;
    vec_each (item, node_items(node))
        place_in_text(item, line, cursor);
    vec_each_ref (field, node_fields(node)) {
        int found = node->style == STYLE_FLOW ? 0 : line_of_key(cursor, field->key);
        field->line = found ? found : line;
        if (field == node->map.items)
            node->line = field->line;
        place_in_text(field->value, field->line, cursor);
    }
}

/* The rest of custody knows a value that git lacks by the "${" in it. */
static void spell_out_unknowns(Node *node) {
    vec_each (item, node_items(node))
        spell_out_unknowns(item);
    vec_each (field, node_fields(node))
        spell_out_unknowns(field.value);
    if (!node_is_scalar(node) || !(node->marks & NODE_UNKNOWN))
        return;
    node->marks &= ~NODE_UNKNOWN;
    if (strstr(node_str(node, ""), "${"))
        return;
    node->kind = NODE_STRING;
    node->text = UNKNOWN_INPUT;
    node->text_len = strlen(UNKNOWN_INPUT);
}

static bool has_unknown_identity(const Node *manifest) {
    for (const char *const *path = WORDS("apiVersion", "kind", "metadata.name", "metadata.namespace"); *path;
         path++)
        if (strstr(node_str(manifest, *path), UNKNOWN_INPUT))
            return true;
    const Node *metadata = node_get(manifest, "metadata");
    return (manifest->marks & NODE_UNKNOWN) ||
           (!node_get(metadata, "name") &&
            (metadata ? metadata : manifest)->marks & (NODE_UNKNOWN | NODE_OPEN));
}

static void add_manifest(Arena *arena, Node *manifest, TemplateOutput *output) {
    if (has_unknown_identity(manifest))
        output->incomplete = true;
    else if (*node_str(manifest, "apiVersion") && *node_str(manifest, "metadata.name"))
        vec_push(arena, &output->manifests, manifest);
}

static bool read_document(Arena *arena, const Node *source, TemplateValue text, TemplateCursor *cursor,
                          TemplateOutput *output, Error *err) {
    Node *root = marked_read_yaml(arena, text, (Location){source->file, 1}, err);
    if (!root && err->kind == ERROR_LIMIT)
        abandon(ERROR_LIMIT, "%s", err->message);
    if (text.marks & MARKS_OF_DOUBT && !node_get(root, "kind")) {
        output->incomplete = true;
        return true;
    }
    if (!root)
        return fail_at(err, node_location(source),
                       "the template writes a document whose line %d is not YAML: %s", err->at.line,
                       err->message);
    if (node_is_nil(root))
        return true;
    if (cursor)
        place_in_text(root, cursor->start.line, cursor);
    else
        place_like(root, source);
    spell_out_unknowns(root);
    if (!*node_str(root, "kind"))
        return fail_at(err, node_location(root), "the template writes a document with no kind");
    if (cursor && node_is(node_get(root, "items"), NODE_LIST))
        vec_each (item, node_items(node_get(root, "items")))
            add_manifest(arena, item, output);
    else if (!cursor && !has_unknown_identity(root) && !*node_str(root, "metadata.name"))
        return fail_at(err, node_location(root), "the resource has no metadata.name");
    else
        add_manifest(arena, root, output);
    return true;
}

/* The offset of the next line that starts with three dashes, or the text's length. */
static size_t end_of_document(TemplateValue text, size_t from) {
    if (from == 0 && str_starts(text.text, "---"))
        return 0;
    const char *dashes = memmem(text.text + from, text.len - from, "\n---", strlen("\n---"));
    return dashes ? (size_t)(dashes + 1 - text.text) : text.len;
}

bool resource_template_run(Arena *arena, const TemplateDialect *dialect, ResourceTemplate template,
                           TemplateValue inputs, TemplateOutput *output, Error *err) {
    const Node *source = template.source;
    TemplateRun *run = template_run_new(arena, dialect);
    TemplateValue text;
    run->context = &inputs;
    template_define(run, "resourceset", template.parsed);
    if (!template_execute(run, "resourceset", NIL_VALUE, &text, err))
        return failed(source, err);
    output->incomplete |= text.marks & MARK_OBJECTS;
    if (!node_is_scalar(source))
        return read_document(arena, source, text, NULL, output, err);
    TemplateCursor cursor = {.start = start_of(source)};
    if (source->style == STYLE_LITERAL)
        cursor.lines = str_split(arena, source->text, '\n');
    for (size_t from = 0; from < text.len;) {
        size_t end = end_of_document(text, from);
        if (!read_document(arena, source, value_substring(arena, text, from, end), &cursor, output, err))
            return false;
        from = end + strcspn(text.text + end, "\n");
    }
    return true;
}
