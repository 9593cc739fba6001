/* Who owns what in one cluster, now or at some past time. */
#include "report/tree.h"
#include "base/attempt.h"
#include "base/period.h"
#include "ledger/clusters.h"
#include "model/cluster_name.h"
#include "query/past.h"
#include "query/tenant.h"
#include "report/diff_mask.h"
#include "web/pages/lists.h"
#include "web/pages/pages.h"
#include "web/pages/picture.h"

/* In a cluster with more objects, only the chosen owner's are listed. With few, all owners start unfolded. */
enum { MOST_OBJECTS = 6000, FEW_OBJECTS = 40 };

typedef struct {
    Page *page;
    const Owner *chosen; /* may be NULL */
    PointerMap children; /* of Owners, by parent */
    size_t objects;
} OwnerTree;

static bool leads_to(const Owner *owner, const Owner *descendant) {
    while (descendant && descendant != owner)
        descendant = descendant->parent;
    return descendant;
}

static void describe_owner(Page *page, View *view, const Owner *owner) {
    const Inventory *inventory = owner->inventory;
    Identity id = owner->definition->id;
    view_object(page, view, owner_is_applied(owner) ? id : (Identity){"", "", "", owner->name});
    view_flag(view, "is_applied", owner_is_applied(owner));
    view_text(view, "history",
              page_link(page, "/history?change=all&owner=%s", page_escape(page, owner->name)));
    view_text(view, "path", owner->path);
    view_text(view, "chart", owner->chart);
    view_text(view, "target", owner_is_local(owner) ? NULL : owner->target);
    view_text(view, "state", inventory_state_name(inventory->state));
    view_number(view, "count", (int64_t)inventory->objects.len);
    view_flag(view, "suspended", owner->suspended);
    vec_each_ref (dependency, &owner->depends_on)
        view_add_link(view, "waits", dependency->name,
                      str_format(page->arena, "%s#chosen", page_link_with(page, "owner", dependency->name)));
    Strings caveats = inventory_caveats(page->arena, inventory);
    vec_each (caveat, &caveats)
        view_add_link(view, "caveats", mask_text(page->arena, caveat, &owner->secrets), NULL);
}

static void add_owner(OwnerTree *tree, View *parent, const Owner *owner) {
    Page *page = tree->page;
    View *view = view_add(parent, "owners");
    describe_owner(page, view, owner);
    view_flag(view, "chosen", owner == tree->chosen);
    bool is_only_child = POINTER_MAP_ENSURE(page->arena, &tree->children, owner->parent, Owners)->len == 1 &&
                         owner->depth == 1;
    view_flag(view, "open",
              !owner->parent || is_only_child || leads_to(owner, tree->chosen) ||
                  (tree->objects <= FEW_OBJECTS && owner->inventory->objects.len));
    Map defined = {0};
    const Owners *children = POINTER_MAP_ENSURE(page->arena, &tree->children, owner, Owners);
    vec_each (child, children) {
        map_put(page->arena, &defined, child->definition->key, NULL);
        add_owner(tree, view, child);
    }
    if (tree->objects > MOST_OBJECTS && owner != tree->chosen) {
        view_text(view, "list",
                  str_format(page->arena, "%s#chosen", page_link_with(page, "owner", owner->name)));
        return;
    }
    vec_each (object, &owner->inventory->objects)
        if (!map_has(&defined, object->key)) {
            View *item = view_add(view, "objects");
            view_object(page, item, object->id);
            view_text(item, "place", location_format(page->arena, object->at));
        }
}

/* Prefers the owner whose name is given in full. */
static const Owner *owner_called(const Cluster *cluster, const char *name) {
    const Owner *found = NULL;
    vec_each (owner, &cluster->owners)
        if (name && owner_is_called(owner, name) &&
            (!found || (str_eq(owner->name, name) && !str_eq(found->name, name))))
            found = owner;
    return found;
}

static void add_cluster(Page *page, const Fleet *fleet, const Cluster *cluster) {
    const char *asked = request_param(page->request, "owner");
    Coverage coverage = fleet_coverage(fleet_with_one_cluster(page->arena, fleet, cluster));
    OwnerTree tree = {.page = page, .chosen = owner_called(cluster, asked), .objects = coverage.objects};
    vec_each (owner, &cluster->owners) {
        Owners *siblings = POINTER_MAP_ENSURE(page->arena, &tree.children, owner->parent, Owners);
        vec_push(page->arena, siblings, owner);
    }
    View *view = view_part(page->view, "cluster");
    view_text(view, "name", cluster->name);
    view_number(view, "owner_count", (int64_t)coverage.owners);
    view_number(view, "object_count", (int64_t)coverage.objects);
    view_number(view, "unseen", (int64_t)(coverage.owners - coverage.owners_by_state[INVENTORY_WHOLE]));
    view_flag(view, "has_chosen", tree.chosen);
    view_text(view, "missing", tree.chosen ? NULL : asked);
    vec_each (root, &cluster->owners)
        if (!root->parent)
            add_owner(&tree, view, root);
    picture_add(page, cluster, tree.chosen);
    vec_each (other, &fleet->clusters)
        view_flag(
            view_add_link(page->view, "choices", other->name, page_link_with(page, "cluster", other->name)),
            "current", other == cluster);
}

/* Sets `*cluster` to the one that is asked for, if any. One that another reaches is shown within that. */
static bool choose_cluster(Page *page, const Fleet *fleet, const Cluster **cluster) {
    const char *asked = request_param(page->request, "cluster"), *found;
    *cluster = NULL;
    if (!asked)
        return true;
    Strings names = {0};
    asked = fleet_cluster(fleet, asked) ? asked
                                        : ledger_current_name(page->arena, page->workspace->ledger, asked);
    vec_each (each, &fleet->clusters) {
        vec_push(page->arena, &names, each->name);
        if (str_starts(asked, str_concat(page->arena, WORDS(each->name, "+"))))
            asked = each->name;
    }
    if (!cluster_name_pick(page->arena, asked, &names, &found, &page->err))
        return false;
    *cluster = found ? fleet_cluster(fleet, found) : NULL;
    return *cluster || page_fail(page, HTTP_NOT_FOUND, "there is no cluster %s at that time; found: %s",
                                 asked, str_or(str_join(page->arena, &names, ", "), "none"));
}

static const Fleet *read_past(Page *page, const char *at) {
    Period period;
    PastFleet past;
    if (!period_parse(page->arena, at, clock_now(), &period, &page->err)) {
        page->err.kind = ERROR_INVALID;
        return NULL;
    }
    if (!fleet_at(page->workspace, period.last, &past, &page->err))
        return NULL;
    View *view = view_part(page->view, "past");
    view_time(view, "time", period.last);
    view_text(view, "commit", str_format(page->arena, "%.10s", past.commit));
    view_text(view, "href", past.push ? page_link(page, "/pushes/%lld", (long long)past.push) : NULL);
    view_flag(view, "is_recorded", past.is_recorded);
    view_text(view, "now", page_link_with(page, "at", NULL));
    return past.fleet;
}

static const Fleet *read_present(Page *page) {
    Workspace *workspace = page->workspace;
    const char *commit = repo_ref(page->arena, workspace->repo, "HEAD");
    Strings branches = workspace_main_branches(workspace);
    for (size_t i = 0; !commit && i < branches.len; i++)
        commit = repo_ref(page->arena, workspace->repo, branches.items[i]);
    return commit ? workspace_fleet(workspace, commit, &page->err) : NEW(page->arena, Fleet);
}

bool show_tree(Page *page) {
    PageFormat format;
    const Cluster *cluster;
    const char *at = request_param(page->request, "at");
    if (!page_format(page, AS_JSON, &format))
        return false;
    list_show_form(page, WORDS("at"));
    attempt_start_clock();
    const Fleet *fleet = at ? read_past(page, at) : read_present(page);
    fleet = fleet ? fleet_of_tenant(page->workspace, fleet) : NULL;
    attempt_stop_clock();
    if (!fleet)
        return list_show_mistake(page, "tree", "Owners");
    if (!choose_cluster(page, fleet, &cluster))
        return false;
    if (format == AS_JSON) {
        Buf out = buf_new(page->arena);
        tree_json(&out, cluster ? fleet_with_one_cluster(page->arena, fleet, cluster) : fleet, NULL);
        return page_send_json(page, buf_bytes(&out));
    }
    for (size_t i = 0; !cluster && i < fleet->clusters.len; i++)
        if (owner_called(fleet->clusters.items[i], request_param(page->request, "owner")))
            cluster = fleet->clusters.items[i];
    if (fleet->clusters.len)
        add_cluster(page, fleet, cluster ? cluster : fleet->clusters.items[0]);
    return page_show(page, "tree", "Owners");
}
