/* A source that kustomize builds. The source's options edit the top kustomization file first, as
 * `kustomize edit` would.
 *
 * The build allows all that kustomize.buildOptions can allow, and remarks what it needed. Whether Argo CD
 * allows that too is for application.c to say. */
#include "base/path.h"
#include "kustomize/overlays.h"
#include "reconcilers/argocd/source.h"

typedef struct {
    ArgoSourceRun *run;
    Arena *arena;
    const Node *options;
    Node *top;
} TopEdit;

static Node *list_in_top(const TopEdit *edit, const char *key) {
    if (!node_is(node_get(edit->top, key), NODE_LIST))
        node_set(edit->arena, edit->top, key, node_new(edit->arena, NODE_LIST, node_location(edit->top)));
    return node_get(edit->top, key);
}

/* The entry of that name in a list of the top file, which is added if there is none. */
static Node *named_entry(const TopEdit *edit, const char *key, const char *name, Location at) {
    Node *list = list_in_top(edit, key);
    vec_each (entry, &list->list)
        if (str_eq(node_str(entry, "name"), name))
            return entry;
    Node *entry = node_new(edit->arena, NODE_MAP, at);
    node_set_string(edit->arena, entry, "name", name);
    node_append(edit->arena, list, entry);
    return entry;
}

/* A part that is "*" keeps what the entry has. */
static void set_image_part(Arena *arena, Node *entry, const char *key, const char *value) {
    if (!*value)
        node_remove(entry, key);
    else if (!str_eq(value, "*"))
        node_set_string(arena, entry, key, value);
}

/* `text` is [NAME=]IMAGE[:TAG][@DIGEST]. */
static void set_image(const TopEdit *edit, const char *text, Location at) {
    Arena *arena = edit->arena;
    const char *equals = strchr(text, '='), *digest = strchrnul(text, '@');
    const char *start = equals && equals < digest ? equals + 1 : text;
    char *image = str_copy_n(arena, start, (size_t)(digest - start)), *colon = strrchr(image, ':');
    bool has_tag = colon && !strchr(colon, '/');
    if (has_tag)
        *colon = '\0';
    Node *entry = named_entry(edit, "images",
                              start == text ? image : str_copy_n(arena, text, (size_t)(equals - text)), at);
    set_image_part(arena, entry, "newName", start == text ? "" : image);
    set_image_part(arena, entry, "newTag", has_tag ? colon + 1 : "");
    set_image_part(arena, entry, "digest", *digest ? digest + 1 : "");
}

static bool add_pairs(const TopEdit *edit, Node *pairs, const char *key, const char *force, bool expands) {
    vec_each (field, node_fields(node_get(edit->options, key))) {
        const char *value = node_str(field.value, "");
        if (node_get(pairs, field.key) && !node_true(edit->options, force))
            return fail_at(edit->run->rendering.err, field_location(&field),
                           "the kustomization file has %s already; set %s to replace it", field.key, force);
        node_set(edit->arena, pairs, field.key,
                 node_new_string(edit->arena, expands ? source_expand(edit->run, value) : value,
                                 node_location(field.value)));
    }
    return true;
}

static bool add_labels(const TopEdit *edit) {
    Arena *arena = edit->arena;
    const Node *labels = node_get(edit->options, "commonLabels");
    if (node_fields(labels)->len == 0)
        return true;
    Node *holder = edit->top;
    if (node_true(edit->options, "labelWithoutSelector")) {
        node_append(arena, list_in_top(edit, "labels"),
                    holder = node_new(arena, NODE_MAP, node_location(labels)));
        if (node_true(edit->options, "labelIncludeTemplates"))
            node_set(arena, holder, "includeTemplates",
                     node_new_scalar(arena, NODE_BOOL, "true", node_location(labels)));
    }
    return add_pairs(edit, node_ensure_map(arena, holder, holder == edit->top ? "commonLabels" : "pairs"),
                     "commonLabels", "forceCommonLabels", true);
}

static bool add_annotations(const TopEdit *edit) {
    return node_fields(node_get(edit->options, "commonAnnotations"))->len == 0 ||
           add_pairs(edit, node_ensure_map(edit->arena, edit->top, "commonAnnotations"), "commonAnnotations",
                     "forceCommonAnnotations", node_true(edit->options, "commonAnnotationsEnvsubst"));
}

static void add_component(const TopEdit *edit, const Node *component) {
    const char *path = path_join(edit->arena, edit->run->path, node_str(component, ""));
    if (node_true(edit->options, "ignoreMissingComponents") &&
        (path_escapes(path) || !snapshot_find(edit->run->rendering.files, path)))
        return;
    Node *list = list_in_top(edit, "components");
    vec_each (listed, &list->list)
        if (node_equal(listed, component))
            return;
    node_append(edit->arena, list, node_clone(edit->arena, component));
}

static bool edit_top(const TopEdit *edit) {
    Arena *arena = edit->arena;
    const Node *options = edit->options;
    for (const char *const *key = WORDS("namePrefix", "nameSuffix", "namespace"); *key; key++)
        if (*node_str(options, *key))
            node_set(arena, edit->top, *key, node_get(options, *key));
    vec_each (image, node_items(node_get(options, "images")))
        set_image(edit, source_expand(edit->run, node_str(image, "")), node_location(image));
    vec_each (replica, node_items(node_get(options, "replicas")))
        node_set(arena, named_entry(edit, "replicas", node_str(replica, "name"), node_location(replica)),
                 "count",
                 node_new_scalar(arena, NODE_INT, str_or(node_str(replica, "count"), "0"),
                                 node_location(replica)));
    vec_each (patch, node_items(node_get(options, "patches")))
        node_append(arena, list_in_top(edit, "patches"), node_clone(arena, patch));
    vec_each (component, node_items(node_get(options, "components")))
        add_component(edit, component);
    return add_labels(edit) && add_annotations(edit);
}

/* Leaves `*top` NULL if kustomize is to read the directory's own file. */
static bool make_top(ArgoSourceRun *run, const Node **top) {
    Rendering *rendering = &run->rendering;
    TopEdit edit = {.run = run, .arena = rendering->arena, .options = node_get(run->source, "kustomize")};
    const char *path = kustomization_file_in(edit.arena, rendering->files, run->path);
    Bytes text;
    *top = NULL;
    if (!path || node_fields(edit.options)->len == 0 || !snapshot_read(rendering->files, path, &text))
        return true;
    Location at = {snapshot_find(rendering->files, path)->origin, 1};
    edit.top = settings_read(edit.arena, text, at, &rendering->remarks, rendering->err);
    if (edit.top && node_is_nil(edit.top))
        edit.top = node_new(edit.arena, NODE_MAP, at);
    *top = edit.top;
    return edit.top && (!node_is(edit.top, NODE_MAP) || edit_top(&edit));
}

void source_needs_any_file(ArgoSourceRun *run, Location at) {
    rendering_remark(
        &run->rendering, REMARK_NEEDS, at, NEEDS_ANY_FILE,
        "a file outside the kustomization's directory needs --load-restrictor LoadRestrictionsNone");
}

bool source_run_kustomize(ArgoSourceRun *run) {
    Rendering *rendering = &run->rendering;
    KustomizeRequest request = {.files = rendering->files,
                                .dir = run->path,
                                .legacy_order = true,
                                .allows_plugins = true,
                                .inflate = source_inflate_chart,
                                .context = run};
    if (!make_top(run, &request.top))
        return false;
    KustomizeResult built;
    bool ok = kustomize_build(rendering->arena, &request, &built, rendering->err);
    vec_append(rendering->arena, &rendering->remarks, &built.remarks);
    vec_append(rendering->arena, &rendering->inclusions, &built.inclusions);
    if (built.first_chart.file)
        rendering_remark(rendering, REMARK_NEEDS, built.first_chart, NEEDS_HELM,
                         "helmCharts needs --enable-helm");
    if (built.first_outside_file.file)
        source_needs_any_file(run, built.first_outside_file);
    /* What a chart leaves open in an object is not carried through a build. */
    for (size_t i = 0; ok && i < built.objects.len; i++)
        ok = source_add(run, built.objects.items[i], built.objects.items[i]->line ? 0 : MARK_INCOMPLETE);
    return ok;
}
