#include "report/graph.h"

#include "base/text.h"
#include "model/reconciler.h"

/* A parent with more children than this has them drawn in boxes. */
enum { MOST_LOOSE_CHILDREN = 8 };

typedef struct {
    const char *id;
    const Owner *parent;
    const char *namespace; /* NULL for owners that need no box */
    Owners members;
} GraphBox;

typedef struct {
    Arena *arena;
    const Cluster *cluster;
    const char *id;
    Map ids;     /* of strings, by owner */
    Map awaited; /* the owners that some other depends on */
    Map groups;  /* of Group */
} OwnerGraph;

typedef struct {
    const char *fill, *line;
} Colours;

static const Colours colours[] = {
    [INVENTORY_WHOLE] = {"#e8f1fb", "#4a78a8"},
    [INVENTORY_PARTIAL] = {"#fff4d1", "#b08a1e"},
    [INVENTORY_FOREIGN] = {"#eeeeee", "#888888"},
    [INVENTORY_FAILED] = {"#fde0dd", "#c0392b"},
};

#define WAIT_COLOUR "#d9730d"

static void join_group(OwnerGraph *graph, const Owner *owner, const char *namespace) {
    Arena *arena = graph->arena;
    const char *key =
        str_format(arena, "%s\n%s", owner->parent ? owner->parent->name : "", str_or(namespace, ""));
    GraphBox *group = map_get(&graph->groups, key);
    if (!group) {
        group = NEW(arena, GraphBox);
        *group = (GraphBox){
            str_format(arena, "%s_group%zu", graph->id, graph->groups.len), owner->parent, namespace, {0}};
        map_put(arena, &graph->groups, key, group);
    }
    vec_push(arena, &group->members, owner);
}

static OwnerGraph graph_of(Arena *arena, const Cluster *cluster, size_t number) {
    OwnerGraph graph = {.arena = arena, .cluster = cluster, .id = str_format(arena, "c%zu", number)};
    Map child_counts = {0};
    vec_each (owner, &cluster->owners) {
        map_put(arena, &graph.ids, owner->key, str_format(arena, "%s_%zu", graph.id, owner_index));
        map_put(arena, &child_counts, owner->key, NEW(arena, size_t));
        vec_each (dependency, &owner->depends_on)
            map_put(arena, &graph.awaited, dependency.key, owner);
        if (owner->parent)
            ++*(size_t *)map_get(&child_counts, owner->parent->key);
    }
    vec_each (owner, &cluster->owners) {
        bool boxed =
            owner->parent && *(size_t *)map_get(&child_counts, owner->parent->key) > MOST_LOOSE_CHILDREN;
        join_group(&graph, owner, boxed ? owner->definition->id.namespace : NULL);
    }
    return graph;
}

/* NULL for a name that no owner has. */
static const char *id_of(const OwnerGraph *graph, const char *owner) {
    return map_get(&graph->ids, owner);
}

static const char *label_of(Arena *arena, const GraphBox *group, const Owner *owner) {
    const Inventory *inventory = owner->inventory;
    const char *name =
        group->namespace && owner->reconciler->short_names ? owner->definition->id.name : owner->name;
    if (inventory->state >= INVENTORY_FOREIGN)
        return str_format(arena, "%s (%s)", name, inventory_state_words(inventory->state));
    return str_format(arena, "%s (%zu%s)", name, inventory->objects.len,
                      inventory->state == INVENTORY_PARTIAL ? " or more" : "");
}

static const char *caption_of(Arena *arena, const Fleet *fleet) {
    return str_format(arena, "%s. Solid arrow: applies. Dashed arrow: dependsOn. In brackets: objects.",
                      coverage_format(arena, fleet_coverage(fleet)));
}

static const char *dot_text(Arena *arena, const char *text) {
    return str_replace(arena, str_replace(arena, text_line(arena, text), "\\", "\\\\"), "\"", "\\\"");
}

static void dot_nodes(Buf *out, const OwnerGraph *graph, const GraphBox *group) {
    Arena *arena = out->arena;
    if (group->namespace)
        buf_printf(out, "    subgraph cluster_%s {\n      label=\"%s\"; fontsize=12; color=\"#b8c2cc\";\n",
                   group->id, dot_text(arena, group->namespace));
    vec_each (owner, &group->members) {
        Colours colour = colours[owner->inventory->state];
        buf_printf(out, "    %s%s [label=\"%s\", tooltip=\"%s\", fillcolor=\"%s\", color=\"%s\"];\n",
                   group->namespace ? "  " : "", id_of(graph, owner->key),
                   dot_text(arena, label_of(arena, group, owner)), dot_text(arena, owner->name), colour.fill,
                   colour.line);
    }
    if (group->namespace)
        buf_add_str(out, "    }\n");
}

/* The arrow to a box must aim at a member. One that nothing waits for stands at its left edge. */
static const Owner *arrow_target(const OwnerGraph *graph, const GraphBox *group) {
    const Owner *found = NULL;
    vec_each (owner, &group->members)
        if (!map_has(&graph->awaited, owner->key) &&
            (!found || owner->depends_on.len > found->depends_on.len))
            found = owner;
    return found ? found : group->members.items[0];
}

static void dot_edges(Buf *out, const OwnerGraph *graph, const GraphBox *group) {
    const Owner *target = arrow_target(graph, group);
    vec_each (owner, &group->members) {
        const char *id = id_of(graph, owner->key),
                   *parent = group->parent ? id_of(graph, group->parent->key) : NULL;
        if (parent && !group->namespace)
            buf_printf(out, "    %s -> %s;\n", parent, id);
        else if (parent && owner == target)
            buf_printf(out, "    %s -> %s [lhead=cluster_%s];\n", parent, id, group->id);
        vec_each (dependency, &owner->depends_on) {
            if (id_of(graph, dependency.key))
                buf_printf(out, "    %s -> %s [style=dashed, color=\"" WAIT_COLOUR "\"];\n", id,
                           id_of(graph, dependency.key));
        }
    }
}

void graph_dot(Buf *out, const Fleet *fleet) {
    Arena *arena = out->arena;
    buf_printf(
        out,
        "digraph fleet {\n"
        "  graph [rankdir=LR, compound=true, nodesep=0.12, ranksep=0.6, fontname=Helvetica, label=\"%s\"];\n"
        "  node [shape=box, style=\"rounded,filled\", height=0.3, fontname=Helvetica, fontsize=11];\n"
        "  edge [color=\"#9aa5b1\", arrowsize=0.7];\n",
        caption_of(arena, fleet));
    vec_each (cluster, &fleet->clusters) {
        OwnerGraph graph = graph_of(arena, cluster, cluster_index);
        buf_printf(out,
                   "  subgraph cluster_%s {\n    label=\"%s\"; labelloc=t; fontsize=16; style=rounded;\n",
                   graph.id, dot_text(arena, cluster->name));
        vec_each (group, &graph.groups)
            dot_nodes(out, &graph, group.value);
        vec_each (group, &graph.groups)
            dot_edges(out, &graph, group.value);
        buf_add_str(out, "  }\n");
    }
    buf_add_str(out, "}\n");
}

static const char *mermaid_text(Arena *arena, const char *text) {
    Buf safe = buf_new(arena);
    for (const char *c = text_line(arena, text); *c; c++) {
        if (strchr("\"#<>&`%\\", *c))
            buf_printf(&safe, "#%d;", *c);
        else
            buf_add_char(&safe, *c);
    }
    return str_or(safe.data, " ");
}

static void mermaid_nodes(Buf *out, const OwnerGraph *graph, const GraphBox *group) {
    Arena *arena = out->arena;
    if (group->namespace)
        buf_printf(out, "    subgraph %s[\"%s\"]\n", group->id, mermaid_text(arena, group->namespace));
    vec_each (owner, &group->members)
        buf_printf(out, "    %s%s(\"%s\"):::%s\n", group->namespace ? "  " : "", id_of(graph, owner->key),
                   mermaid_text(arena, label_of(arena, group, owner)),
                   inventory_state_name(owner->inventory->state));
    if (group->namespace)
        buf_add_str(out, "    end\n");
}

static void mermaid_edges(Buf *out, const OwnerGraph *graph, const GraphBox *group) {
    if (group->namespace)
        buf_printf(out, "  %s --> %s\n", id_of(graph, group->parent->key), group->id);
    vec_each (owner, &group->members) {
        if (group->parent && !group->namespace)
            buf_printf(out, "  %s --> %s\n", id_of(graph, group->parent->key), id_of(graph, owner->key));
        vec_each (dependency, &owner->depends_on) {
            if (id_of(graph, dependency.key))
                buf_printf(out, "  %s -.-> %s\n", id_of(graph, owner->key), id_of(graph, dependency.key));
        }
    }
}

void graph_mermaid(Buf *out, const Fleet *fleet) {
    Arena *arena = out->arena;
    buf_printf(out, "flowchart LR\n  %%%% %s\n", caption_of(arena, fleet));
    vec_each (cluster, &fleet->clusters) {
        OwnerGraph graph = graph_of(arena, cluster, cluster_index);
        buf_printf(out, "  subgraph %s[\"%s\"]\n    direction LR\n", graph.id,
                   mermaid_text(arena, cluster->name));
        vec_each (group, &graph.groups)
            mermaid_nodes(out, &graph, group.value);
        buf_add_str(out, "  end\n");
        vec_each (group, &graph.groups)
            mermaid_edges(out, &graph, group.value);
    }
    for (InventoryState state = INVENTORY_WHOLE; state <= INVENTORY_FAILED; state++)
        buf_printf(out, "  classDef %s fill:%s,stroke:%s,color:#000\n", inventory_state_name(state),
                   colours[state].fill, colours[state].line);
}
