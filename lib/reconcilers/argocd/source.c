#include "reconcilers/argocd/source.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/path.h"
#include "builder/builder.h"
#include "kustomize/overlays.h"
#include "reconcilers/argocd/marks.h"
#include "reconcilers/argocd/merge.h"

typedef enum { SOURCE_DIRECTORY, SOURCE_KUSTOMIZE, SOURCE_HELM, SOURCE_PLUGIN, SOURCE_TYPES } SourceType;

static const char *const type_names[] = {"directory", "kustomize", "helm", "plugin"};

bool source_add(ArgoSourceRun *run, const Node *manifest, unsigned marks) {
    Rendering *rendering = &run->rendering;
    const Node *items = node_get(manifest, "items");
    vec_each (item, node_items(items))
        if (!source_add(run, item, marks))
            return false;
    if (node_is(items, NODE_LIST) || (items && str_ends(node_str(manifest, "kind"), "List")))
        return true;
    /* A hook with such a name is another object at every sync. */
    if (!*node_str(manifest, "metadata.name") && *node_str(manifest, "metadata.generateName"))
        return true;
    for (const char *const *path = WORDS("apiVersion", "kind", "metadata.name"); *path; path++)
        if (!*node_str(manifest, *path))
            return fail_at(rendering->err, node_location(manifest), "the object has no %s", *path);
    rendering_add(rendering, manifest, run->spec->namespace,
                  marks | argo_marks(rendering->arena, manifest, run->spec->replaces), LAST_COPY_WINS);
    return true;
}

static const char *variable_value(const ArgoSourceRun *run, const char *name) {
    const SourceSpec *spec = run->spec;
    const char *const known[][2] = {
        {"$", "$"},
        {"ARGOCD_APP_NAME", spec->application},
        {"ARGOCD_APP_NAMESPACE", spec->namespace},
        {"ARGOCD_APP_PROJECT_NAME", spec->project},
        {"ARGOCD_APP_SOURCE_REPO_URL", node_str(spec->source, "repoURL")},
        {"ARGOCD_APP_SOURCE_PATH", node_str(spec->source, "path")},
        {"ARGOCD_APP_SOURCE_TARGET_REVISION", node_str(spec->source, "targetRevision")},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (str_eq(name, known[i][0]))
            return known[i][1];
    return str_starts(name, "ARGOCD_APP_REVISION") || strings_contain(&spec->unresolved, name)
               ? str_format(run->rendering.arena, "${%s}", name)
               : "";
}

const char *source_expand(const ArgoSourceRun *run, const char *text) {
    Arena *arena = run->rendering.arena;
    Buf out = buf_new(arena);
    while (*text) {
        const char *name = text + 1, *end = name;
        bool braced = *text == '$' && *name == '{' && strchr(name, '}');
        if (braced)
            end = strchr(name++, '}');
        else if (*text == '$' && *name == '$')
            end++;
        else
            while (*text == '$' && (isalnum((unsigned char)*end) || *end == '_'))
                end++;
        if (end == name && !braced)
            buf_add_char(&out, *text);
        else
            buf_add_str(&out, variable_value(run, str_copy_n(arena, name, (size_t)(end - name))));
        text = end + braced;
    }
    return out.data;
}

static bool says_nothing(const Node *node) {
    vec_each (field, node_fields(node))
        if (!says_nothing(field.value))
            return false;
    return node_items(node)->len == 0 && !*node_str(node, "")
               ? true
               : node_is(node, NODE_BOOL) && !node_true(node, "");
}

/* The controller drops such blocks from a spec, so that they choose no type. */
static Node *without_empty_blocks(Arena *arena, const Node *source) {
    Node *copy = node_clone(arena, source);
    for (SourceType type = 0; type < SOURCE_PLUGIN; type++)
        if (says_nothing(node_get(copy, type_names[type])))
            node_remove(copy, type_names[type]);
    return copy;
}

static bool apply_override(ArgoSourceRun *run, Node *source, const char *name) {
    Rendering *rendering = &run->rendering;
    const char *path = path_join(rendering->arena, run->path, name);
    Bytes text;
    if (!snapshot_read(rendering->files, path, &text))
        return true;
    const Node *patch =
        document_read(rendering->arena, text, (Location){snapshot_find(rendering->files, path)->origin, 1},
                      READ_KUBECTL | READ_LAST_KEY_WINS, rendering->err);
    for (SourceType type = 0; patch && type < SOURCE_TYPES; type++)
        merge_field(rendering->arena, source, patch, type_names[type], MERGE_AS_PATCH);
    return patch;
}

static bool choose_type(const ArgoSourceRun *run, SourceType *chosen) {
    const Rendering *rendering = &run->rendering;
    *chosen = SOURCE_TYPES;
    for (SourceType type = 0; type < SOURCE_TYPES; type++) {
        const Node *block = node_get(run->source, type_names[type]);
        if (node_is_nil(block))
            continue;
        if (*chosen != SOURCE_TYPES)
            return fail_at(rendering->err, node_location(block), "a source cannot have both %s and %s",
                           type_names[*chosen], type_names[type]);
        *chosen = type;
    }
    if (*chosen != SOURCE_TYPES)
        return true;
    if (run->spec->checkout && kustomization_file_in(rendering->arena, rendering->files, run->path))
        *chosen = SOURCE_KUSTOMIZE;
    else if (!run->spec->checkout ||
             snapshot_find(rendering->files, path_join(rendering->arena, run->path, "Chart.yaml")))
        *chosen = SOURCE_HELM;
    else
        *chosen = SOURCE_DIRECTORY;
    return true;
}

static bool leave_unseen(ArgoSourceRun *run, const Node *cause, const char *subject, const char *why) {
    run->rendering.foreign = true;
    rendering_remark(&run->rendering, REMARK_UNSEEN, node_location(cause), subject, why);
    rendering_remark(&run->rendering, REMARK_MAY_READ, node_location(cause), run->path, "");
    return true;
}

static bool path_not_found(ArgoSourceRun *run) {
    Rendering *rendering = &run->rendering;
    const Node *written = node_get(run->source, "path");
    const Entry *nearest = NULL;
    for (const char *dir = run->path; !(nearest = snapshot_find(rendering->files, dir));)
        dir = path_dir(rendering->arena, dir);
    if (nearest->kind == ENTRY_SUBMODULE)
        return leave_unseen(run, written, run->path,
                            str_format(rendering->arena,
                                       "%s comes from another repository, which is not here",
                                       nearest->origin));
    return fail_at(rendering->err, node_location(written ? written : run->source),
                   "the path ./%s is not a directory in %s", run->path, run->spec->checkout->name);
}

static bool render_source(ArgoSourceRun *run) {
    Rendering *rendering = &run->rendering;
    Arena *arena = rendering->arena;
    Node *source = without_empty_blocks(arena, run->spec->source);
    run->source = source;
    if (run->spec->checkout) {
        if (path_escapes(path_clean(arena, node_str(source, "path"))))
            return fail_at(rendering->err, node_location(node_get(source, "path")),
                           "the path must be relative, and stay within the repository");
        const Entry *dir = snapshot_find(rendering->files, run->path);
        if (!dir || dir->kind != ENTRY_DIR)
            return path_not_found(run);
        if (!apply_override(run, source, ".argocd-source.yaml") ||
            !apply_override(run, source, str_format(arena, ".argocd-source-%s.yaml", run->spec->application)))
            return false;
    }
    SourceType type;
    if (!choose_type(run, &type))
        return false;
    if (type == SOURCE_PLUGIN)
        return leave_unseen(run, node_get(source, "plugin"), UNSEEN_PROGRAM "plugin",
                            "a config management plugin renders it, and custody runs none");
    if (type == SOURCE_HELM || !run->spec->checkout)
        return source_run_helm(run);
    return type == SOURCE_KUSTOMIZE ? source_run_kustomize(run) : source_read_directory(run);
}

static const Inventory *run_job(Arena *parent, const void *spec, const Snapshot *files,
                                const Inventory *earlier) {
    (void)earlier;
    ArgoSourceRun run = {.rendering = rendering_begin(parent, files), .spec = spec};
    run.path = path_confine(run.rendering.lasting, node_str(run.spec->source, "path"));
    bool ok = render_source(&run);
    return rendering_finish(&run.rendering, ok, run.path);
}

const Inventory *source_inventory(Renderer *renderer, const SourceSpec *spec) {
    Arena *arena = renderer->arena;
    const Checkout *own = spec->checkout;
    for (const char *const *key = WORDS("repoURL", "path", "chart", "targetRevision"); *key; key++) {
        const Node *value = node_get(spec->source, *key);
        if (strstr(node_str(value, ""), "${"))
            return inventory_foreign(
                arena, node_location(value), value->text,
                str_format(arena, "its %s needs a variable that git does not hold", *key));
    }
    if (own && !own->files)
        return inventory_foreign(arena, node_location(node_get(spec->source, "repoURL")), own->subject,
                                 own->why);
    Checkouts checkouts = {0};
    if (own)
        vec_push(arena, &checkouts, own);
    Buf facts = buf_new(arena);
    buf_printf(&facts, "Application\n%s\n%s\n%s\n%d", spec->application, spec->project, spec->namespace,
               spec->replaces);
    vec_each (ref, &spec->refs) {
        vec_push(arena, &checkouts, ref.value);
        buf_printf(&facts, "\n%s", ref.key);
    }
    buf_add_str(&facts, str_join(arena, &spec->unresolved, " "));
    vec_each (release, &spec->releases)
        buf_printf(&facts, "\n%s %s", release.key,
                   digest_hex(arena, ((const Inventory *)release.value)->digest));
    InventoryJob job = {.spec = spec,
                        .key = digest_with(digest_with_places(renderer, spec->source), facts.data),
                        .path = node_str(spec->source, "path"),
                        .has_secrets = spec->has_secrets,
                        .run = run_job};
    const Snapshot *files = checkouts_prepare(renderer, &checkouts, &job);
    return renderer_inventory(renderer, &job, files);
}
