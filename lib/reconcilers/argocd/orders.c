#include "reconcilers/argocd/orders.h"

#include "base/path.h"
#include "reconcilers/argocd/marks.h"
#include "releases/release.h"
#include "template/convert.h"
#include "yaml/write.h"

#define ORDER_OF_SOURCE "source's chart "
#define ORDER_OF_KUSTOMIZE "kustomization's chart "
/* A release gives every object a namespace, which kustomize must not see. */
#define NO_NAMESPACE "custody/no-namespace"

static void set_flag(Arena *arena, Node *head, const char *key, bool value) {
    node_set(arena, head, key, node_new_scalar(arena, NODE_BOOL, value ? "true" : "false", NOWHERE));
}

/* The remark's message is two lines of JSON, so that the values are parsed only if the chart is rendered. */
const char *order_place(ArgoSourceRun *run, const ChartOrder *order) {
    Arena *arena = run->rendering.arena;
    if (!node_fits_json(order->values, run->rendering.err))
        return NULL;
    Node *head = node_new(arena, NODE_MAP, NOWHERE), *files = node_new(arena, NODE_LIST, NOWHERE);
    const char *const texts[][2] = {{"path", order->path},       {"url", order->url},
                                    {"name", order->name},       {"version", order->version},
                                    {"release", order->release}, {"namespace", order->namespace}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1])
            node_set_string(arena, head, texts[i][0], texts[i][1]);
    vec_each (file, &order->own_files)
        node_append(arena, files, node_new_string(arena, file, NOWHERE));
    node_set(arena, head, "files", files);
    if (order->integers)
        node_set(arena, head, "integers", node_clone(arena, order->integers));
    set_flag(arena, head, "filesOptional", order->own_files_optional);
    set_flag(arena, head, "skipCrds", order->skip_crds);
    set_flag(arena, head, "skipHooks", order->skip_hooks);
    set_flag(arena, head, "skipSchema", order->skip_schema);
    Buf text = buf_new(arena);
    node_write_json(&text, head);
    buf_add_char(&text, '\n');
    node_write_json(&text, order->values);
    const char *key = str_concat(arena, WORDS(order->for_kustomize ? ORDER_OF_KUSTOMIZE : ORDER_OF_SOURCE,
                                              digest_hex(arena, digest_of(buf_bytes(&text)))));
    rendering_remark(&run->rendering, REMARK_NEEDS, order->at, key, text.data);
    return key;
}

bool order_is_whole_source(const Remark *remark) {
    return remark->kind == REMARK_NEEDS && str_starts(remark->subject, ORDER_OF_SOURCE);
}

bool is_order(const Remark *remark) {
    return order_is_whole_source(remark) ||
           (remark->kind == REMARK_NEEDS && str_starts(remark->subject, ORDER_OF_KUSTOMIZE));
}

static const Node *read_head(Arena *arena, const Remark *remark) {
    Error ignored = error_in(arena);
    const char *line = str_copy_n(arena, remark->message, strcspn(remark->message, "\n"));
    return document_read(arena, bytes_of(line), NOWHERE, 0, &ignored);
}

static Node *read_values(Arena *arena, const Remark *remark, Error *err) {
    return document_read(arena, bytes_of(strchr(remark->message, '\n') + 1), remark->at, 0, err);
}

static const Node *head_of(Renderer *renderer, const Remark *remark) {
    Map *heads = renderer_memo(renderer, "chart orders");
    if (!map_has(heads, remark->subject))
        map_put(renderer->arena, heads, remark->subject, read_head(renderer->arena, remark));
    return map_get(heads, remark->subject);
}

const char *order_chart_name(Renderer *renderer, const Remark *remark) {
    const Node *head = head_of(renderer, remark);
    return node_get(head, "path")
               ? str_concat(renderer->arena, WORDS("./", node_str(head, "path")))
               : str_trim(renderer->arena, str_concat(renderer->arena, WORDS(node_str(head, "name"), " ",
                                                                             node_str(head, "version"))));
}

/* ReleaseJob.context */
typedef struct {
    const Remark *remark;
    const Node *head;
    const SourceSpec *spec;
} OrderRun;

static bool add_values(Arena *arena, const ReleaseJob *job, Node *values, Error *err) {
    const OrderRun *run = job->context;
    Node *ordered = read_values(arena, run->remark, err);
    if (!ordered)
        return false;
    Strings unknown = {0};
    vec_push(arena, &unknown, "ARGOCD_APP_REVISION");
    vec_append(arena, &unknown, &run->spec->unresolved);
    values_mark_unknown(ordered, &unknown);
    helm_values_merge(arena, values, ordered);
    /* A number in a file of values is a float to a template, and one from a parameter is not. */
    vec_each (field, node_fields(node_get(run->head, "integers"))) {
        Node *integer = node_clone(arena, field.value);
        integer->marks |= VALUE_WHOLE_NUMBER;
        if (!helm_values_set(arena, values, field.key, integer, err))
            return false;
    }
    return true;
}

/* Argo CD fills in the destination's namespace, which need not be the one that the chart is told. */
static bool post_render(Arena *arena, const ReleaseJob *job, Nodes *objects, Error *err) {
    (void)err;
    const OrderRun *run = job->context;
    vec_each (object, objects) {
        Node *metadata = node_get(object, "metadata");
        if (*node_str(metadata, "namespace"))
            continue;
        if (!order_is_whole_source(run->remark))
            node_set_string(arena, metadata, NO_NAMESPACE, "");
        else if (!str_eq(job->namespace, run->spec->namespace))
            node_set_string(arena, metadata, "namespace", run->spec->namespace);
    }
    return true;
}

Node *order_object_for_kustomize(Arena *arena, const Object *object) {
    Node *manifest = node_clone(arena, object_manifest(object)), *metadata = node_get(manifest, "metadata");
    if (node_remove(metadata, NO_NAMESPACE))
        node_remove(metadata, "namespace");
    return manifest;
}

static bool admit(const ReleaseJob *job, const Node *manifest, HelmRole role, unsigned *marks) {
    const OrderRun *run = job->context;
    if (node_true(run->head, role == HELM_FROM_CRDS ? "skipCrds" : role == HELM_HOOK ? "skipHooks" : "none"))
        return false;
    Arena *scratch = arena_new(NULL, "marks");
    *marks = argo_marks(scratch, manifest, run->spec->replaces);
    arena_free(scratch);
    return role != HELM_HOOK || !(*marks & MARK_NOT_APPLIED);
}

/* With other values, a chart that is out of sight may come to hold what was beside it. */
static const Inventory *unseen_for_order(Arena *arena, const Inventory *release, const Remark *order) {
    Inventory *copy = arena_copy(arena, release, sizeof *release);
    copy->remarks = (Remarks){0};
    vec_each (remark, &release->remarks) {
        if (remark.kind == REMARK_UNSEEN && str_starts(remark.message, "the chart "))
            remark.subject = str_concat(arena, WORDS(UNSEEN_CHART, order->subject));
        vec_push(arena, &copy->remarks, remark);
    }
    return copy;
}

const Inventory *order_render(ClusterWalk *walk, const Owner *owner, const SourceSpec *spec,
                              const Remark *remark) {
    Renderer *renderer = walk->fleet->renderer;
    Arena *arena = renderer->arena;
    const Node *head = head_of(renderer, remark);
    OrderRun run = {remark, head, spec};
    ReleaseJob *job = NEW(arena, ReleaseJob);
    *job = (ReleaseJob){
        .chart = {.values_files_optional = node_true(head, "filesOptional"), .at = remark->at},
        .name = node_str(head, "release"),
        .namespace = node_str(head, "namespace"),
        .skip_schema = node_true(head, "skipSchema"),
        .no_cluster = true,
        .context = arena_copy(arena, &run, sizeof run),
        .key = digest_of(
            bytes_of(str_concat(arena, WORDS(remark->subject, spec->replaces ? "+" : "-", spec->namespace,
                                             "\n", location_format(arena, remark->at))))),
        .has_secrets = spec->has_secrets,
        .add_values = add_values,
        .post_render = post_render,
        .admit = admit,
    };
    job->key = digest_with(job->key, str_join(arena, &spec->unresolved, " "));
    vec_each (file, node_items(node_get(head, "files")))
        vec_push(arena, &job->chart.values_files, file->text);
    if (node_get(head, "path")) {
        job->chart.files = spec->checkout->files;
        job->chart.path = node_str(head, "path");
    } else {
        ChartRef ref = {.url = node_str(head, "url"),
                        .name = node_str(head, "name"),
                        .version = node_str(head, "version")};
        job->chart.remote = charts_find(renderer->charts, &ref, owner->name);
    }
    const Inventory *release = release_inventory(walk, owner, job);
    return release->state == INVENTORY_FOREIGN ? unseen_for_order(arena, release, remark) : release;
}

static bool is_unseen(const Inventory *inventory, const Remark *order) {
    vec_each_ref (remark, &inventory->remarks)
        if (remark->kind == REMARK_UNSEEN && str_eq(str_after(remark->subject, UNSEEN_CHART), order->subject))
            return true;
    return false;
}

UnseenCharts orders_unseen(Arena *arena, const Inventory *inventory) {
    UnseenCharts charts = {0};
    Error ignored = error_in(arena);
    vec_each_ref (remark, &inventory->remarks)
        if (is_order(remark) && is_unseen(inventory, remark))
            vec_push(arena, &charts,
                     (UnseenChart){path_base(node_str(read_head(arena, remark), "name")),
                                   read_values(arena, remark, &ignored)});
    return charts;
}
