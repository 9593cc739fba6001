#include "reconcilers/argocd/application_set.h"

#include "builder/builder.h"
#include "plan/order.h"
#include "reconcilers/argocd/application.h"
#include "reconcilers/argocd/generators.h"
#include "reconcilers/argocd/merge.h"
#include "reconcilers/argocd/settings.h"

/* What an inventory depends on besides files. It is also Owner.spec. */
typedef struct {
    const Object *definition;
    Checkouts checkouts;
    Nodes clusters;
    const char *policy; /* sync, create-only, create-update or create-delete */
    bool globs_by_parts;
    bool has_secrets;
} SetSpec;

static void find_generators(Arena *arena, const Node *holder, const char *kind, Nodes *found) {
    vec_each (entry, node_items(node_get(holder, "generators"))) {
        const Field *generator = generator_in(entry);
        if (generator && str_eq(generator->key, kind))
            vec_push(arena, found, generator->value);
        if (generator)
            find_generators(arena, generator->value, kind, found);
    }
}

Nodes application_set_generators(Arena *arena, const Node *spec, const char *kind) {
    Nodes found = {0};
    find_generators(arena, spec, kind, &found);
    return found;
}

void application_set_read_spec(Arena *arena, Owner *owner) {
    owner->spec = NEW(arena, SetSpec);
    owner->secrets = secrets_in_definition(arena, owner);
    owner->prune = owner->cascades = true;
}

/* A policy that the controller is given overrides the set's, unless it is told otherwise. */
static const char *policy_of(ClusterWalk *walk, const Owner *owner) {
    const char *own = node_str(definition_spec(owner->definition), "syncPolicy.applicationsSync");
    const char *controller = settings_parameter(walk, owner, "applicationsetcontroller.policy");
    const char *override = settings_parameter(walk, owner, "applicationsetcontroller.enable.policy.override");
    bool own_counts = *override ? str_eq(override, "true") : !*controller;
    return str_or(own_counts ? own : NULL, str_or(controller, "sync"));
}

static SetSpec spec_in(ClusterWalk *walk, const Owner *owner) {
    Arena *arena = walk->fleet->renderer->arena;
    const Node *written = definition_spec(owner->definition);
    SetSpec spec = {
        .definition = owner->definition,
        .policy = policy_of(walk, owner),
        .has_secrets = owner->secrets.len > 0,
        .globs_by_parts = str_eq(
            settings_parameter(walk, owner, "applicationsetcontroller.enable.new.git.file.globbing"), "true"),
    };
    if (application_set_generators(arena, written, "clusters").len)
        spec.clusters = settings_clusters(walk, owner);
    Nodes generators = application_set_generators(arena, written, "git");
    vec_each (generator, &generators)
        vec_push(arena, &spec.checkouts,
                 checkout_find(walk, owner_controller_cluster(owner), node_str(generator, "repoURL"),
                               node_str(generator, "revision")));
    return spec;
}

static Digest digest_settings(const SetSpec *spec) {
    Digest digest = digest_with((Digest){{spec->globs_by_parts}}, spec->policy);
    vec_each (cluster, &spec->clusters)
        digest = digest_join(digest, node_digest(cluster), cluster->marks ? "unknown" : "");
    return digest;
}

typedef struct {
    Generation generation;
    Arena *arena;
    const SetSpec *spec;
    const Node *written; /* the definition's spec */
} SetRun;

/* The set's template under the generator's own, as an Application. */
static Node *template_for(const SetRun *run, const Node *entry) {
    Arena *arena = run->arena;
    const Node *layers[] = {node_get(run->written, "template"),
                            node_get(generator_in(entry)->value, "template")};
    Node *application =
        node_new(arena, NODE_MAP, layers[0] ? node_location(layers[0]) : run->spec->definition->at);
    node_set_string(arena, application, "apiVersion", GROUP_ARGO "/v1alpha1");
    node_set_string(arena, application, "kind", "Application");
    Node *metadata = node_ensure_map(arena, application, "metadata");
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        for (const char *const *key = WORDS("name", "labels", "annotations", "finalizers"); *key; key++)
            merge_field(arena, metadata, node_get(layers[i], "metadata"), *key, MERGE_SKIPS_EMPTY);
        merge_field(arena, application, layers[i], "spec", MERGE_SKIPS_EMPTY);
    }
    return application;
}

static void add_finalizer(Arena *arena, Node *application, const char *finalizer) {
    Node *metadata = node_ensure_map(arena, application, "metadata");
    if (!node_is(node_get(metadata, "finalizers"), NODE_LIST))
        node_set(arena, metadata, "finalizers", node_new(arena, NODE_LIST, node_location(metadata)));
    Node *list = node_get(metadata, "finalizers");
    vec_each (item, &list->list)
        if (str_eq(node_text(item), finalizer))
            return;
    node_append(arena, list, node_new_string(arena, finalizer, node_location(list)));
}

/* It is a strategic merge, in which only the finalizers are a list that merges. The project stays. */
static bool apply_template_patch(SetRun *run, Node *application, Row row) {
    Arena *arena = run->arena;
    Error *err = run->generation.rendering->err;
    const Node *written = node_get(run->written, "templatePatch");
    if (!*node_str(written, ""))
        return true;
    const Node *text = expand_node(&run->generation.expander, written, row.parameters);
    if (!text || has_unknown(text)) {
        application->marks |= NODE_UNKNOWN;
        return text;
    }
    const Node *patch = document_read(arena, bytes_of(text->text), node_location(written),
                                      READ_KUBECTL | READ_LAST_KEY_WINS, err);
    if (!patch) {
        err->at = node_location(written);
        error_prefix(err, "templatePatch, once it is filled in");
        return false;
    }
    if (!node_is_nil(patch) && !node_is(patch, NODE_MAP))
        return fail_at(err, node_location(written), "templatePatch must give a map, not %s",
                       node_kind_name(patch));
    Node *project = node_at(application, "spec.project");
    const Nodes *finalizers = node_items(node_at(application, "metadata.finalizers"));
    merge_field(arena, application, patch, "metadata", MERGE_AS_PATCH);
    merge_field(arena, application, patch, "spec", MERGE_AS_PATCH);
    if (node_is(node_at(patch, "metadata.finalizers"), NODE_LIST))
        vec_each (finalizer, finalizers)
            add_finalizer(arena, application, node_str(finalizer, ""));
    if (project)
        node_set(arena, node_ensure_map(arena, application, "spec"), "project", project);
    return true;
}

/* Notes which files the Applications that git does not show may read. */
static void note_unseen_application(SetRun *run, const Node *application, Row row) {
    Rendering *rendering = run->generation.rendering;
    if (!row.stands_in)
        rendering_remark(rendering, REMARK_UNSEEN, node_location(application),
                         row.parameters->marks & NODE_OPEN ? UNSEEN_CLUSTERS : UNSEEN_PROGRAM "template",
                         "its template takes values that git does not show");
    rendering->hidden = digest_join(rendering->hidden, node_digest(row.parameters), "");
    Nodes sources = application_sources(run->arena, node_get(application, "spec"));
    vec_each (source, &sources) {
        const Node *path = node_get(source, "path");
        if (path)
            rendering_may_read(rendering, node_location(path), node_str(path, ""), !has_unknown(path));
        vec_each (file, node_items(node_at(source, "helm.valueFiles")))
            if (*node_str(file, "") == '$' && strchr(file->text, '/'))
                rendering_may_read(rendering, node_location(file), strchr(file->text, '/'),
                                   !has_unknown(file));
    }
}

static bool generate(SetRun *run, const Node *template, Row row) {
    Arena *arena = run->arena;
    Rendering *rendering = run->generation.rendering;
    /* With no parameters at all, Argo CD takes the template as it stands. */
    bool as_written = row.parameters->map.len == 0 && !row.stands_in;
    Node *application = as_written ? node_clone(arena, template)
                                   : expand_node(&run->generation.expander, template, row.parameters);
    if (!application)
        return false;
    if (!as_written && !node_true(run->written, "syncPolicy.preserveResourcesOnDeletion") &&
        node_items(node_at(application, "metadata.finalizers"))->len == 0)
        add_finalizer(arena, application, ARGO_FINALIZER);
    if (!apply_template_patch(run, application, row))
        return false;
    if (row.stands_in || has_unknown(application)) {
        note_unseen_application(run, application, row);
        return true;
    }
    if (!*node_str(application, "metadata.name"))
        return fail_at(rendering->err, node_location(template), "the template gives an Application no name");
    node_remove(node_get(application, "metadata"), "namespace");
    bool updates = !words_contain(WORDS("create-only", "create-delete"), run->spec->policy);
    rendering_add(rendering, application, run->spec->definition->id.namespace, updates ? 0 : MARK_CREATE_ONLY,
                  FIRST_COPY_WINS);
    return true;
}

static bool generate_all(SetRun *run) {
    vec_each (entry, node_items(node_get(run->written, "generators"))) {
        Rows rows = {0};
        if (!generator_in(entry))
            continue;
        if (!generator_run(&run->generation, entry, &rows))
            return false;
        const Node *template = template_for(run, entry);
        vec_each (row, &rows)
            if (!generate(run, template, row))
                return false;
    }
    return true;
}

static const Inventory *run_job(Arena *parent, const void *given, const Snapshot *files,
                                const Inventory *earlier) {
    (void)earlier;
    const SetSpec *spec = given;
    Rendering rendering = rendering_begin(parent, files);
    SetRun run = {.arena = rendering.arena, .spec = spec, .written = definition_spec(spec->definition)};
    run.generation = (Generation){.rendering = &rendering,
                                  .expander = expander_new(run.arena, run.written, rendering.err),
                                  .checkouts = &spec->checkouts,
                                  .clusters = &spec->clusters,
                                  .globs_by_parts = spec->globs_by_parts};
    bool ok = generate_all(&run);
    if (digest_known(rendering.hidden))
        rendering.hidden = digest_join(rendering.hidden, digest_settings(spec), "");
    return rendering_finish(&rendering, ok, "");
}

static const Inventory *inventory_of(Renderer *renderer, const SetSpec *spec) {
    const Object *definition = spec->definition;
    InventoryJob job = {.spec = spec,
                        .key = digest_join(digest_with_places(renderer, object_manifest(definition)),
                                           digest_settings(spec), definition->key),
                        .path = definition->id.name,
                        .has_secrets = spec->has_secrets,
                        .run = run_job};
    const Snapshot *files = checkouts_prepare(renderer, &spec->checkouts, &job);
    return renderer_inventory(renderer, &job, files);
}

const Inventory *application_set_render_again(ClusterWalk *walk, const Owner *owner) {
    Renderer *renderer = walk->fleet->renderer;
    SetSpec spec = spec_in(walk, owner);
    return inventory_of(renderer, arena_copy(renderer->arena, &spec, sizeof spec));
}

void application_set_render(ClusterWalk *walk, Owner *owner) {
    SetSpec *spec = owner->spec;
    *spec = spec_in(walk, owner);
    owner->prune = !words_contain(WORDS("create-only", "create-update"), spec->policy);
    owner->source = spec->checkouts.len ? spec->checkouts.items[0]->name : "";
    owner->inventory = inventory_of(walk->fleet->renderer, spec);
}

bool application_set_is_outdated(const Owner *owner) {
    SetSpec now = spec_in(cluster_walk(owner->cluster), owner);
    return !digest_eq(digest_settings(&now), digest_settings(owner->spec));
}

static bool has_finalizer(const Object *definition) {
    vec_each (item, node_items(node_at(object_manifest(definition), "metadata.finalizers")))
        if (str_eq(node_text(item), ARGO_FINALIZER))
            return true;
    return false;
}

/* A set that may delete no Application takes its owner references off them as it goes. In the foreground,
 * which is how Argo CD deletes by default, that races with the garbage collector. In the background the
 * collector waits until the set is gone, and the set's finalizer lasts until the references are off. */
static bool prune_orphans(const Owner *pruner, const Owner *set) {
    if (!pruner || !owner_is_application(pruner))
        return false;
    if (application_has_option(pruner->definition, "PrunePropagationPolicy=background"))
        return !set->prune && has_finalizer(set->definition);
    return !application_has_option(pruner->definition, "PrunePropagationPolicy=foreground") &&
           application_has_option(pruner->definition, "PrunePropagationPolicy=orphan");
}

Reason application_set_spares(Planner *planner, const Owner *owner, const Object *live) {
    OwnerTransition *set = planner_transition(planner, owner->key);
    const OwnerTransition *pruner = set->removed_by;
    if (!transition_is_deleted(set) || !pruner || pruner->before != owner->parent ||
        !prune_orphans(pruner->before, owner) || !prune_orphans(pruner->after, owner))
        return REASON_NONE;
    /* Before it goes, it may meet the new files, and delete what they no longer generate. */
    InventoryView *last_run = owner->prune ? order_old_run(planner, set) : NULL;
    return last_run && !view_find(last_run, live->key) ? REASON_NONE : REASON_OWNER_ORPHANS;
}
