#include "reconcilers/argocd/rendering.h"

#include "base/attempt.h"
#include "base/path.h"
#include "openapi/scope.h"

Rendering rendering_begin(Arena *parent, const Snapshot *files) {
    Arena *lasting = arena_new(parent, "render");
    arena_bound(lasting);
    Rendering rendering = {.arena = arena_new(lasting, "render"),
                           .lasting = lasting,
                           .unrecorded = files,
                           .inventory = NEW(lasting, Inventory)};
    rendering.files = snapshot_recording(rendering.arena, files);
    rendering.inventory->failure = error_in(lasting);
    rendering.err = &rendering.inventory->failure;
    return rendering;
}

const Snapshot *rendering_files_of(const Rendering *rendering, const Checkout *checkout) {
    return checkout->files && checkout->files->root == rendering->unrecorded->root ? rendering->files
                                                                                   : checkout->files;
}

void rendering_remark(Rendering *rendering, RemarkKind kind, Location at, const char *subject,
                      const char *message) {
    vec_push(rendering->arena, &rendering->remarks, (Remark){kind, at, subject, message});
}

void rendering_may_read(Rendering *rendering, Location at, const char *path, bool is_whole) {
    size_t literal = strcspn(path, "*?[{");
    const char *slash = memrchr(path, '/', literal);
    if (!is_whole || path[literal])
        path = str_copy_n(rendering->arena, path, slash ? (size_t)(slash - path) : 0);
    rendering_remark(rendering, REMARK_MAY_READ, at, path_confine(rendering->arena, path), "");
}

/* Two Applications of one name stand for different workloads, of which one is lost. */
static void remark_on_copies(Rendering *rendering, const Object *used, const Object *unused) {
    Arena *arena = rendering->arena;
    if (digest_eq(used->digest, unused->digest))
        return;
    const char *name = identity_format(arena, used->id);
    rendering_remark(rendering, reconciler_of_owner(used->id) ? REMARK_DUPLICATE : REMARK_DROPPED, used->at,
                     name,
                     str_eq(used->at.file, unused->at.file) && used->at.line == unused->at.line
                         ? str_format(arena, "%s is made twice here, with different contents", name)
                         : str_format(arena, "%s is defined twice, and Argo CD leaves out the one at %s",
                                      name, location_format(arena, unused->at)));
}

void rendering_add(Rendering *rendering, const Node *manifest, const char *namespace, unsigned marks,
                   CopyRule rule) {
    Arena *lasting = rendering->lasting;
    Objects *objects = &rendering->inventory->objects;
    attempt_progress(manifest->file);
    check_object_count(objects->len + 1);
    Node *copy = node_detach(lasting, manifest), *metadata = node_get(copy, "metadata");
    Identity id = identity_of(lasting, copy);
    if (openapi_scope(id.group, id.kind) == SCOPE_CLUSTER) {
        node_remove(metadata, "namespace");
        id.namespace = "";
    } else if (!*id.namespace && *namespace) {
        id.namespace = str_copy(lasting, namespace);
        node_set_string(lasting, metadata, "namespace", id.namespace);
    }
    Object *object = object_new(lasting, id, copy);
    object->marks |= marks;
    size_t *position = MAP_ENSURE(rendering->arena, &rendering->positions, object->key, size_t);
    if (*position == 0) {
        vec_push(lasting, objects, object);
        *position = objects->len;
    } else if (rule == FIRST_COPY_WINS) {
        remark_on_copies(rendering, objects->items[*position - 1], object);
    } else {
        remark_on_copies(rendering, object, objects->items[*position - 1]);
        objects->items[*position - 1] = object;
    }
}

static void keep_notes(Rendering *rendering) {
    Arena *lasting = rendering->lasting;
    Inventory *inventory = rendering->inventory;
    Map seen = {0};
    vec_each (remark, &rendering->remarks) {
        if (!map_add(rendering->arena, &seen,
                     str_format(rendering->arena, "%d %s %s", remark.kind,
                                location_format(rendering->arena, remark.at), remark.subject),
                     NULL))
            continue;
        vec_push(lasting, &inventory->remarks,
                 (Remark){remark.kind, location_copy(lasting, remark.at), str_copy(lasting, remark.subject),
                          str_copy(lasting, remark.message)});
        if (remark.kind == REMARK_UNSEEN && inventory->state == INVENTORY_WHOLE)
            inventory->state = INVENTORY_PARTIAL;
        if (remark.kind == REMARK_UNSEEN)
            rendering->hidden = digest_with(rendering->hidden, remark.subject);
    }
    vec_each (step, &rendering->inclusions)
        vec_push(lasting, &inventory->inclusions,
                 (Inclusion){str_copy(lasting, step.path), location_copy(lasting, step.from)});
}

const Inventory *rendering_finish(Rendering *rendering, bool ok, const char *dir) {
    Inventory *inventory = rendering->inventory;
    if (!ok || rendering->foreign) {
        inventory->state = ok ? INVENTORY_FOREIGN : INVENTORY_FAILED;
        inventory->objects = (Objects){0};
    }
    keep_notes(rendering);
    inventory->reads = readset_finish(rendering->lasting, rendering->files, dir);
    arena_free(rendering->arena);
    inventory_seal(inventory);
    /* So a change to what shapes the unseen part is a change of the owner. */
    inventory->digest = digest_join(inventory->digest, rendering->hidden, "");
    return inventory;
}
