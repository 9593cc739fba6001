/* duplicate-owner: two owners render one object, and take it from each other at every interval. */
#include "checks/remarks.h"
#include "checks/wording.h"
#include "model/owner_index.h"
#include "plan/renames.h"
#include "reconcilers/flux/flux.h"

enum { VALUE_SHOWN_AT_MOST = 80 };

/* The first field in which two copies differ; `path` is NULL if there is none. */
typedef struct {
    const char *path;
    const Node *ours, *theirs;
} FieldDifference;

/* Flux and kustomize write these for each owner, so they always differ. */
static bool names_the_owner(const char *key) {
    return str_index(key, WORDS("kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace",
                                "config.kubernetes.io/origin")) >= 0;
}

static FieldDifference first_difference(Arena *arena, const char *path, const Node *ours, const Node *theirs);

static FieldDifference maps_differ(Arena *arena, const char *path, const Node *ours, const Node *theirs) {
    Map pairs = {0};
    const Node *sides[] = {ours, theirs};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        vec_each (field, node_fields(sides[side])) {
            FieldDifference *pair = MAP_ENSURE(arena, &pairs, field.key, FieldDifference);
            *(side ? &pair->theirs : &pair->ours) = field.value;
        }
    vec_each (entry, &pairs) {
        const FieldDifference *pair = entry.value;
        /* The identities are equal, so a namespace can differ only where the API server drops it. */
        if (names_the_owner(entry.key) || (str_eq(path, "metadata") && str_eq(entry.key, "namespace")))
            continue;
        const char *below = *path ? str_format(arena, "%s.%s", path, entry.key) : entry.key;
        FieldDifference found = first_difference(arena, below, pair->ours, pair->theirs);
        if (found.path)
            return found;
    }
    return (FieldDifference){0};
}

static FieldDifference first_difference(Arena *arena, const char *path, const Node *ours,
                                        const Node *theirs) {
    if ((!ours || node_is(ours, NODE_MAP)) && (!theirs || node_is(theirs, NODE_MAP)))
        return maps_differ(arena, path, ours, theirs);
    const Nodes *our_items = node_items(ours), *their_items = node_items(theirs);
    if (our_items->len == 0 || our_items->len != their_items->len)
        return ours && theirs && node_equal(ours, theirs) ? (FieldDifference){0}
                                                          : (FieldDifference){path, ours, theirs};
    for (size_t i = 0; i < our_items->len; i++) {
        FieldDifference found = first_difference(arena, str_format(arena, "%s[%zu]", path, i),
                                                 our_items->items[i], their_items->items[i]);
        if (found.path)
            return found;
    }
    return (FieldDifference){0};
}

static FieldDifference copies_differ(Arena *arena, const Object *ours, const Object *theirs) {
    if (digest_eq(ours->digest, theirs->digest))
        return (FieldDifference){0};
    return first_difference(arena, "", object_manifest(ours), object_manifest(theirs));
}

/* The first owned whose copy differs from `object`, or NULL. */
static const OwnedObject *first_differing(Arena *arena, const OwnedObjects *copies, const Object *object) {
    for (size_t i = 0; i < copies->len; i++)
        if (copies_differ(arena, object, copies->items[i].object).path)
            return &copies->items[i];
    return NULL;
}

static const char *describe_copy(Arena *arena, OwnedObject owned, const char *path, const Node *value) {
    const char *text =
        str_format(arena, "%s: %s", owned.owner->name, location_format(arena, owned.object->at));
    if (!path || owned.owner->secrets.len || owned.object->marks & MARK_HOLDS_SECRET ||
        identity_is(owned.object->id, "", "Secret"))
        return text;
    const char *shown = node_text(value) ? node_text(value) : value ? node_kind_name(value) : "nothing";
    return str_format(arena, "%s has %.*s", text, VALUE_SHOWN_AT_MOST, shown);
}

static const Owner *root_of(const Owner *owner) {
    return owner->parent ? root_of(owner->parent) : owner;
}

static void report_duplicate(Inspection *inspection, const Change *change, const OwnedObjects *copies) {
    Arena *arena = inspection->arena;
    const OwnedObject *differing = first_differing(arena, copies, change->after);
    OwnedObject ours = {change->to, change->after};
    OwnedObject theirs = differing ? *differing : copies->items[copies->items[0].owner == change->to];
    FieldDifference difference = copies_differ(arena, ours.object, theirs.object);
    bool grave = differing || holds_state(inspection, change->to, change->id);

    Finding finding =
        finding_for_change(RULE_DUPLICATE_OWNER, grave ? SEVERITY_ERROR : SEVERITY_WARNING, change);
    finding.was = NULL;
    finding.message = str_format(arena, "%s would belong to both %s and %s",
                                 identity_format(arena, change->id), ours.owner->name, theirs.owner->name);
    finding.why =
        differing
            ? str_format(arena, "Their copies differ in %s, which would flip each time one of them runs.",
                         difference.path)
            : "Each takes it from the other whenever it runs, and if one drops it later, it may be deleted.";
    const Owner *by_command = owner_is_controller(ours.owner) ? theirs.owner : ours.owner;
    if (!owner_is_controller(by_command)) {
        finding.severity = SEVERITY_WARNING;
        finding.why = str_format(arena,
                                 "Git does not show where a package is applied. If both go to one cluster, "
                                 "%s refuses to take the object over.",
                                 by_command->reconciler->tool);
    } else if (root_of(ours.owner) != root_of(theirs.owner)) {
        finding.severity = SEVERITY_WARNING;
        finding.why = str_format(arena, "%s But git does not show whether both are applied to one cluster.",
                                 finding.why);
    }
    vec_push(arena, &finding.details, describe_copy(arena, ours, difference.path, difference.ours));
    vec_push(arena, &finding.details, describe_copy(arena, theirs, difference.path, difference.theirs));
    if (copies->len > 2)
        vec_push(arena, &finding.details,
                 str_format(arena, "and %zu more owner%s", copies->len - 2, plural(copies->len - 2)));
    finding.fix = change->kind == CHANGE_UPDATED ? "make the same edit in every copy"
                  : !owner_is_flux(ours.owner)
                      ? "leave it to one of them"
                      : str_format(arena, "leave it to one of them; %s can wait for that one with dependsOn",
                                   ours.owner->name);
    finding.group = str_format(arena, "would belong to both %s and %s", ours.owner->name, theirs.owner->name);
    report_finding(inspection, finding);
}

/* An old duplicate counts again only if it gains an owner, or its copies start to differ. */
static bool gets_worse(Arena *arena, const OwnedObjects *before, const OwnedObjects *after) {
    if (after->len > before->len)
        return true;
    return first_differing(arena, after, after->items[0].object) &&
           !first_differing(arena, before, before->items[0].object);
}

static bool can_clash(const Change *change, const Cluster *cluster) {
    return change->to && change->to->cluster == cluster && owner_is_applied(change->to) &&
           !(change->after->marks & (MARK_NAME_UNKNOWN | MARK_UNTRACKED));
}

static OwnedObjects tracked_copies(Arena *arena, const OwnerIndex *index, const Owner *near,
                                   const char *key) {
    OwnedObjects copies = owner_index_find(arena, index, near, key), tracked = {0};
    vec_each (owned, &copies)
        if (!(owned.object->marks & MARK_UNTRACKED))
            vec_push(arena, &tracked, owned);
    return tracked;
}

static void judge_cluster(Inspection *inspection, ClusterPair pair) {
    Arena *arena = inspection->arena;
    const Changes *changes = &inspection->input->plan->changes;
    Map touched = {0}, judged = {0}, earlier_hashes = {0};
    vec_each (change, changes)
        if (can_clash(&change, pair.after)) {
            map_put(arena, &touched, change.after->key, NULL);
        } else if (str_eq(change.cluster, pair.after->name) && is_rehash(arena, &change)) {
            map_put(arena, &touched, change.before->key, NULL);
            map_put(arena, &earlier_hashes, change.renamed_to->key, change.before->key);
        }
    if (touched.len == 0)
        return;
    OwnerIndex wanted = owner_index_of(arena, pair.after, &touched), *live = NULL;
    vec_each (change, changes) {
        if (!can_clash(&change, pair.after) ||
            !map_add(arena, &judged, place_key(arena, change.cluster, change.after), NULL))
            continue;
        OwnedObjects after = tracked_copies(arena, &wanted, change.to, change.after->key);
        if (after.len < 2)
            continue;
        if (!live) {
            live = NEW(arena, OwnerIndex);
            *live = owner_index_of(arena, pair.before, &touched);
        }
        const char *live_key = str_or(map_get(&earlier_hashes, change.after->key), change.after->key);
        OwnedObjects before = tracked_copies(arena, live, change.to, live_key);
        if (gets_worse(arena, &before, &after))
            report_duplicate(inspection, &change, &after);
    }
}

static void judge(Inspection *inspection) {
    vec_each (pair, &inspection->input->plan->clusters)
        if (pair.after)
            judge_cluster(inspection, pair);
}

static void inspect_owner(Inspection *inspection, const Owner *owner) {
    vec_each_ref (remark, &owner->inventory->remarks) {
        if (remark->kind != REMARK_DUPLICATE)
            continue;
        Finding finding = finding_for_remark(inspection->arena, RULE_DUPLICATE_OWNER, owner, remark);
        finding.severity = SEVERITY_ERROR;
        finding.why = "A cluster can hold only one of them. If that is not the one that runs today, it takes "
                      "that one's place, and may delete its objects.";
        finding.fix = "give each a name of its own";
        report_finding(inspection, finding);
    }
}

const Check duplicate_owner_check = {.judge = judge, .inspect_owner = inspect_owner};
