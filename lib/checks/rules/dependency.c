/* dependency: a reference to something that no inventory holds, or a cycle of dependsOn. */
#include "checks/references.h"
#include "checks/wording.h"
#include "model/owner_index.h"

typedef enum { UNVISITED, ON_PATH, DONE } VisitState;

/* A local object that can be referred to. */
typedef struct {
    OwnedObject owned;
    References references; /* read when it is first visited */
    size_t next;
    VisitState visit;
} Vertex;

typedef VEC(Vertex *) VertexPath;

typedef struct {
    Inspection *inspection;
    const Cluster *cluster;
    Map added;   /* references that the push adds, by edge_key */
    Map edited;  /* keys of the objects that it adds them to */
    Map removed; /* keys of the objects that it removes */
    Map held;    /* of Vertex, by key */
    Map sources; /* Kind/namespace/name of the sources that are known to exist without being in git */
    bool all_seen;
} Graph;

static const char *edge_key(Arena *arena, const Object *from, const Reference *reference) {
    return str_format(arena, "%s\n%s", from->key, reference->key);
}

static const char *source_name(Arena *arena, Identity id) {
    return str_format(arena, "%s/%s/%s", id.kind, id.namespace, id.name);
}

static void note_change(Graph *graph, const Change *change) {
    Arena *arena = graph->inspection->arena;
    if (!change->after) {
        if (outcome_loses(change->outcome) && can_be_referenced(change->id))
            map_put(arena, &graph->removed, change->before->key, NULL);
        return;
    }
    Map old = {0};
    References before = change->before ? references_of(arena, change->before) : (References){0};
    vec_each (reference, &before)
        map_put(arena, &old, reference.key, NULL);
    References after = references_of(arena, change->after);
    vec_each (reference, &after)
        if (!map_has(&old, reference.key)) {
            map_put(arena, &graph->added, edge_key(arena, change->after, &reference), NULL);
            map_put(arena, &graph->edited, change->after->key, NULL);
        }
}

static void add_vertex(Graph *graph, const Owner *owner, const Object *object) {
    Arena *arena = graph->inspection->arena;
    Vertex *vertex = NEW(arena, Vertex);
    vertex->owned = (OwnedObject){owner, object};
    map_add(arena, &graph->held, object->key, vertex);
}

/* An owner whose source is missing applies nothing, so it hides nothing either. */
static bool hides_objects(const Graph *graph, const Owner *owner) {
    if (owner->chart) /* few charts define Flux's objects */
        return false;
    if (owner->inventory->state != INVENTORY_FOREIGN)
        return owner->inventory->state != INVENTORY_WHOLE;
    References references = references_of(graph->inspection->arena, owner->definition);
    vec_each (reference, &references)
        if (reference.kind == REFERENCE_SOURCE)
            return map_has(&graph->held, reference.key);
    return true;
}

static void index_cluster(Graph *graph) {
    Arena *arena = graph->inspection->arena;
    vec_each (owner, &graph->cluster->owners) {
        if (!owner->parent) {
            add_vertex(graph, owner, owner->definition);
            map_put(arena, &graph->sources, str_or(owner->source, ""), NULL);
        }
        if (owner_is_local(owner))
            vec_each (object, &owner->inventory->objects)
                if (can_be_referenced(object->id))
                    add_vertex(graph, owner, object);
    }
    graph->all_seen = true;
    vec_each (owner, &graph->cluster->owners)
        if (!owner_is_applied(owner) || (owner_is_local(owner) && hides_objects(graph, owner)))
            graph->all_seen = false;
}

static bool newly_dangles(Graph *graph, const Object *from, const Reference *reference) {
    Arena *arena = graph->inspection->arena;
    if (map_has(&graph->held, reference->key) ||
        map_has(&graph->sources, source_name(arena, reference->target)))
        return false;
    return map_has(&graph->removed, reference->key) ||
           (graph->all_seen && map_has(&graph->added, edge_key(arena, from, reference)));
}

static void report_dangling(Graph *graph, OwnedObject from, const Reference *reference) {
    static const char *const verbs[] = {"waits for", "reads", "wakes"};
    static const char *const plural_verbs[] = {"wait for", "read", "wake"};
    static const char *const effects[] = {"Flux would wait for it for ever, and apply nothing meanwhile.",
                                          "Flux would have nothing to build from.",
                                          "The Receiver would answer every call with an error."};
    Arena *arena = graph->inspection->arena;
    const char *target = identity_format(arena, reference->target);
    bool removed = map_has(&graph->removed, reference->key);
    Finding finding = finding_for_object(RULE_DEPENDENCY, SEVERITY_WARNING, from.owner, from.object);
    finding.key = reference->key;
    finding.at = reference->at;
    const char *rest =
        str_format(arena, "%s, which %s", target, removed ? "this push removes" : "no inventory holds");
    finding.group = str_format(arena, "%s %s", plural_verbs[reference->kind], rest);
    finding.message =
        str_format(arena, "%s %s %s", identity_format(arena, from.object->id), verbs[reference->kind], rest);
    finding.why = effects[reference->kind];
    finding.fix = removed ? "take the reference out too, or keep what it names"
                          : "correct the name or the namespace, or add the object to this cluster";
    report_finding(graph->inspection, finding);
}

static void find_dangling(Graph *graph) {
    vec_each (owner, &graph->cluster->owners) {
        if (!owner_is_local(owner))
            continue;
        vec_each (object, &owner->inventory->objects) {
            if (graph->removed.len == 0 && !map_has(&graph->edited, object->key))
                continue;
            References references = references_of(graph->inspection->arena, object);
            vec_each (reference, &references)
                if (newly_dangles(graph, object, &reference))
                    report_dangling(graph, (OwnedObject){owner, object}, &reference);
        }
    }
}

/* The reference by which a vertex on the path leads to the next. */
static const Reference *edge_taken(const Vertex *vertex) {
    return &vertex->references.items[vertex->next - 1];
}

static void report_cycle(Graph *graph, const VertexPath *path, const Vertex *first) {
    Arena *arena = graph->inspection->arena;
    size_t start = path->len - 1;
    while (path->items[start] != first)
        start--;
    const Vertex *added_from = NULL;
    Strings steps = {0};
    for (size_t i = start; i < path->len; i++) {
        const Object *object = path->items[i]->owned.object;
        const Reference *edge = edge_taken(path->items[i]);
        if (!added_from && map_has(&graph->added, edge_key(arena, object, edge)))
            added_from = path->items[i];
        vec_push(arena, &steps,
                 str_format(arena, "%s/%s waits for %s/%s (%s)", object->id.namespace, object->id.name,
                            edge->target.namespace, edge->target.name, location_format(arena, edge->at)));
    }
    if (!added_from)
        return;
    Finding finding = finding_for_object(RULE_DEPENDENCY, SEVERITY_ERROR, added_from->owned.owner,
                                         added_from->owned.object);
    finding.key = "cycle";
    finding.at = edge_taken(added_from)->at;
    finding.message = str_format(arena, "%s would wait for itself", identity_format(arena, *finding.object));
    finding.why = "Its dependsOn forms a cycle, so Flux would never apply any member of it again.";
    finding.details = steps;
    finding.fix = "take one of these dependencies out";
    report_finding(graph->inspection, finding);
}

static void enter(Arena *arena, VertexPath *path, Vertex *vertex) {
    vertex->visit = ON_PATH;
    vertex->references = references_of(arena, vertex->owned.object);
    vec_push(arena, path, vertex);
}

static void find_cycles_from(Graph *graph, Vertex *start) {
    Arena *arena = graph->inspection->arena;
    VertexPath path = {0};
    enter(arena, &path, start);
    while (path.len) {
        Vertex *vertex = path.items[path.len - 1];
        if (vertex->next == vertex->references.len) {
            vertex->visit = DONE;
            path.len--;
            continue;
        }
        const Reference *edge = &vertex->references.items[vertex->next++];
        Vertex *next = edge->kind == REFERENCE_DEPENDS_ON ? map_get(&graph->held, edge->key) : NULL;
        if (next && next->visit == UNVISITED)
            enter(arena, &path, next);
        else if (next && next->visit == ON_PATH)
            report_cycle(graph, &path, next);
    }
}

static void judge_cluster(Inspection *inspection, ClusterPair pair) {
    Graph graph = {.inspection = inspection, .cluster = pair.after};
    vec_each_ref (change, &inspection->input->plan->changes)
        if (str_eq(change->cluster, pair.after->name))
            note_change(&graph, change);
    if (graph.added.len == 0 && graph.removed.len == 0)
        return;
    index_cluster(&graph);
    find_dangling(&graph);
    vec_each (entry, &graph.edited) {
        Vertex *start = map_get(&graph.held, entry.key);
        if (start && start->visit == UNVISITED)
            find_cycles_from(&graph, start);
    }
}

static void judge(Inspection *inspection) {
    vec_each (pair, &inspection->input->plan->clusters)
        if (pair.after)
            judge_cluster(inspection, pair);
}

const Check dependency_check = {.judge = judge};
