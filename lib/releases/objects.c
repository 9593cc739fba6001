#include "releases/objects.h"

#include <ctype.h>

#include "base/attempt.h"
#include "openapi/scope.h"
#include "releases/loading.h"

typedef struct {
    Arena *arena, *scratch;
    const ReleaseJob *job;
    const HelmRendering *rendering;
    Inventory *inventory;
    Map keys; /* of the objects so far */
    Error *err;
} ObjectMaking;

/* What is left out. */

static void add_remark(ObjectMaking *making, RemarkKind kind, const char *file, const char *subject,
                       const char *message) {
    Arena *arena = making->arena;
    vec_each_ref (other, &making->inventory->remarks)
        if (other->kind == kind && str_eq(other->at.file, file) && str_eq(other->subject, subject))
            return;
    vec_push(arena, &making->inventory->remarks,
             (Remark){kind, {str_copy(arena, file), 0}, str_copy(arena, subject), str_copy(arena, message)});
}

static void note_hidden(ObjectMaking *making, const char *file, const char *kind) {
    const Strings *causes = &making->rendering->causes;
    const char *hint = causes->len ? str_format(making->scratch, " (the chart uses %s)",
                                                str_join(making->scratch, causes, ", "))
                                   : "";
    add_remark(making, REMARK_UNSEEN, file, file,
               str_format(making->scratch, "%s gives objects that depend on values which git does not show%s",
                          file, hint));
    add_remark(making, REMARK_HIDDEN_KIND, file, kind, "");
    making->inventory->state = INVENTORY_PARTIAL;
}

/* The kinds that a template spells out. There are none if it computes one, or names none. */
static Strings kinds_written(Arena *arena, const char *text) {
    Strings kinds = {0};
    for (const char *line = text; line; line = strchr(line, '\n')) {
        const char *value = str_after(line += *line == '\n', "kind:");
        if (!value)
            continue;
        value += strspn(value, " \"'");
        size_t len = 0;
        while (isalnum((unsigned char)value[len]))
            len++;
        if (!len || value[len] == '{')
            return (Strings){0};
        vec_push(arena, &kinds, str_copy_n(arena, value, len));
    }
    return kinds;
}

static void note_incomplete(ObjectMaking *making, const HelmGap *gap) {
    const char *file = gap->source ? chart_file_name(making->scratch, gap->source->origin) : gap->name;
    Strings kinds = gap->source ? kinds_written(making->scratch, entry_read(gap->source).data) : (Strings){0};
    if (kinds.len == 0)
        note_hidden(making, file, ANY_KIND);
    vec_each (kind, &kinds)
        note_hidden(making, file, kind);
}

static unsigned marks_along(const Node *object, const char *key) {
    const Node *metadata = node_get(object, "metadata"), *value = node_get(metadata, key);
    return object->marks | (metadata ? metadata->marks : 0) | (value ? value->marks : 0);
}

/* A name that derives from a Secret could be shown nowhere. */
static bool cannot_be_told(const Node *object) {
    const Node *policy = node_get(node_at(object, "metadata.annotations"), "helm.sh/resource-policy");
    unsigned naming = marks_along(object, "name") | marks_along(object, "namespace");
    return naming & (NODE_UNKNOWN | NODE_SECRET) || (policy && policy->marks & NODE_UNKNOWN);
}

static const char *known_kind(const Node *object) {
    const Node *kind = node_get(object, "kind");
    bool computed = !node_text(kind) || kind->marks & NODE_SECRET;
    return computed ? ANY_KIND : kind->text;
}

/* The manifests. */

/* A stand-in would pass for the real value. A ${NAME} says more than UNKNOWN_TEXT, and so stays. */
static void settle(Node *node, const char *file, unsigned inherited) {
    node->marks |= inherited;
    node->file = file;
    node->line = 0;
    if (node_is_scalar(node) && node->marks & NODE_UNKNOWN && !strstr(node->text, "${"))
        *node = (Node){.file = file,
                       .kind = NODE_STRING,
                       .marks = node->marks,
                       .text = UNKNOWN_TEXT,
                       .text_len = strlen(UNKNOWN_TEXT)};
    unsigned passed = node->marks & (NODE_UNKNOWN | NODE_SECRET);
    vec_each (item, node_items(node))
        settle(item, file, passed);
    vec_each_ref (field, node_fields(node)) {
        field->line = 0;
        settle(field->value, file, passed);
    }
}

static unsigned marks_within(const Node *node) {
    unsigned marks = node->marks;
    vec_each (item, node_items(node))
        marks |= marks_within(item);
    vec_each (field, node_fields(node))
        marks |= marks_within(field.value);
    return marks;
}

static bool add_manifest(ObjectMaking *making, Node *object, const char *file, Nodes *objects) {
    const Node *items = str_ends(node_str(object, "kind"), "List") ? node_get(object, "items") : NULL;
    if (items) {
        if (items->marks & (NODE_UNKNOWN | NODE_OPEN))
            note_hidden(making, file, ANY_KIND);
        vec_each (item, node_items(items))
            if (!(items->marks & NODE_UNKNOWN) && !add_manifest(making, item, file, objects))
                return false;
        return true;
    }
    if (node_fields(object)->len == 0)
        return true;
    if (cannot_be_told(object)) {
        note_hidden(making, file, known_kind(object));
        return true;
    }
    for (const char *const *key = WORDS("apiVersion", "kind"); *key; key++)
        if (!*node_str(object, *key))
            return object->marks & NODE_OPEN ||
                   fail_at(making->err, ((Location){file, 0}), "it writes an object that has no %s", *key);
    /* The API server names an object that has generateName. */
    if (*node_str(object, "metadata.name")) {
        settle(object, file, 0);
        vec_push(making->scratch, objects, object);
    }
    return true;
}

static Identity identity_in_release(Arena *arena, const ReleaseJob *job, const Node *manifest) {
    Identity id = identity_of(arena, manifest);
    id.namespace =
        openapi_scope(id.group, id.kind) == SCOPE_CLUSTER ? "" : str_or(id.namespace, job->namespace);
    return id;
}

/* kustomize refuses two objects of one name, which a chart may have as a hook and as part of the release. */
static Nodes without_repeats(const ObjectMaking *making, const Nodes *objects) {
    Arena *scratch = making->scratch;
    Nodes distinct = {0};
    Map seen = {0};
    vec_each (object, objects)
        if (map_add(scratch, &seen, identity_key(scratch, identity_in_release(scratch, making->job, object)),
                    NULL))
            vec_push(scratch, &distinct, object);
    return distinct;
}

static void keep(ObjectMaking *making, const Object *object) {
    if (map_add(making->scratch, &making->keys, object->key, NULL))
        vec_push(making->arena, &making->inventory->objects, object);
}

static void keep_templated(ObjectMaking *making, Node *node) {
    Arena *arena = making->arena;
    const ReleaseJob *job = making->job;
    bool is_hook = node_get(node_at(node, "metadata.annotations"), "helm.sh/hook");
    unsigned marks = 0, within = marks_within(node);
    if (!job->admit(job, node, is_hook ? HELM_HOOK : HELM_RESOURCE, &marks))
        return;
    Identity id = identity_in_release(making->scratch, job, node);
    if (*id.namespace)
        node_set_string(making->scratch, node_get(node, "metadata"), "namespace", id.namespace);
    settle(node, str_copy(arena, node->file), 0);
    const Node *manifest = node_detach(arena, node);
    Object *object = object_new(arena, identity_in_release(arena, job, manifest), manifest);
    object->marks |=
        marks | (within & NODE_SECRET ? MARK_HOLDS_SECRET : 0) | (within & NODE_OPEN ? MARK_INCOMPLETE : 0);
    keep(making, object);
}

/* They are large and seldom change, so each file is read and digested once. */
static const Objects *objects_of_file(const Entry *file, const ReleaseJob *job, Error *err) {
    Arena *arena = entry_arena(file);
    Objects *objects = map_get(entry_notes(file), "crds");
    const Documents *documents = objects ? NULL : entry_documents(file, err);
    if (!documents)
        return objects;
    objects = NEW(arena, Objects);
    vec_each (root, &documents->roots) {
        if (!*node_str(root, "kind") || !*node_str(root, "metadata.name"))
            continue;
        Node *manifest = root;
        if (is_in_remote_chart(node_location(root)))
            settle(manifest = node_clone(arena, root), chart_file_name(arena, file->origin), 0);
        Identity id = identity_of(arena, manifest);
        id.namespace = *identity_in_release(arena, job, manifest).namespace ? id.namespace : "";
        vec_push(arena, objects, object_new(arena, id, manifest));
    }
    map_put(arena, entry_notes(file), "crds", objects);
    return objects;
}

static bool keep_crds(ObjectMaking *making, const HelmManifest *file) {
    const Objects *objects = objects_of_file(file->source, making->job, making->err);
    for (size_t i = 0; objects && i < objects->len; i++) {
        Object *copy = arena_copy(making->arena, objects->items[i], sizeof *copy);
        unsigned marks = 0;
        if (!making->job->admit(making->job, object_manifest(copy), HELM_FROM_CRDS, &marks))
            continue;
        copy->marks |= marks;
        keep(making, copy);
    }
    return objects != NULL;
}

/* A chart that asks the cluster for the version of a custom kind writes the same group for any answer. */
static bool lacks_only_version(Arena *arena, Node *object) {
    Node *api_version = node_get(object, "apiVersion");
    const Node *kind = node_get(object, "kind");
    const char *group = identity_of(arena, object).group;
    if (!strchr(group, '.') || strstr(group, "${") || !node_text(kind) || kind->marks & NODE_UNKNOWN ||
        !node_at(object, "metadata.name") || !(api_version->marks & NODE_UNKNOWN))
        return false;
    *api_version = *node_new_string(arena, str_concat(arena, WORDS(group, "/", UNKNOWN_TEXT)), NOWHERE);
    return true;
}

static bool gather(ObjectMaking *making, const HelmManifest *manifest, Nodes *objects) {
    const char *file = chart_file_name(making->scratch, manifest->source->origin);
    unsigned marks = 0;
    attempt_progress(file);
    if (manifest->role == HELM_FROM_CRDS)
        return manifest->may_not_exist || keep_crds(making, manifest);
    /* The tests of a chart often have random names, and are seldom run. */
    if (manifest->role == HELM_HOOK && !making->job->admit(making->job, manifest->object, HELM_HOOK, &marks))
        return true;
    if (!manifest->may_not_exist &&
        (!manifest->identity_unknown || lacks_only_version(making->scratch, manifest->object)))
        return add_manifest(making, manifest->object, file, objects);
    Strings written = kinds_written(making->scratch, entry_read(manifest->source).data);
    const Node *kind = node_get(manifest->object, "kind");
    bool kind_known = node_text(kind) && (!(kind->marks & NODE_UNKNOWN) || written.len);
    note_hidden(making, file, kind_known ? known_kind(manifest->object) : ANY_KIND);
    return true;
}

static void add_secret_texts(Arena *arena, const Node *node, Strings *texts) {
    if (node->marks & NODE_SECRET && node_text(node))
        vec_push(arena, texts, node->text);
    vec_each (item, node_items(node))
        add_secret_texts(arena, item, texts);
    vec_each (field, node_fields(node))
        add_secret_texts(arena, field.value, texts);
}

Strings manifest_secrets(Arena *arena, const Node *manifest) {
    Strings texts = {0};
    add_secret_texts(arena, manifest, &texts);
    return texts;
}

/* kustomize makes some nodes anew, such as annotations, and an image with another tag. */
static void mark_again(Node *node, const char *key, const Strings *secrets) {
    vec_each (secret, secrets) {
        size_t name = str_eq(key, "image") ? strcspn(secret, ":@") : 0;
        if (str_eq(node_text(node), secret) || (name && strncmp(node_str(node, ""), secret, name) == 0))
            node->marks |= NODE_SECRET;
    }
    vec_each (item, node_items(node))
        mark_again(item, NULL, secrets);
    vec_each (field, node_fields(node))
        mark_again(field.value, field.key, secrets);
}

/* A patch may fail only for want of what is unknown. */
static bool post_render(ObjectMaking *making, Nodes *objects) {
    const ReleaseJob *job = making->job;
    bool in_doubt = making->inventory->state == INVENTORY_PARTIAL;
    vec_each_ref (manifest, &making->rendering->manifests)
        in_doubt |= manifest->marks & NODE_OPEN;
    Error problem = error_in(making->scratch);
    if (!job->post_render)
        return true;
    Map secrets = {0}; /* of Strings, by template */
    vec_each (object, objects)
        if (marks_within(object) & NODE_SECRET)
            add_secret_texts(making->scratch, object,
                             MAP_ENSURE(making->scratch, &secrets, object->file, Strings));
    if (job->post_render(making->scratch, job, objects, &problem)) {
        vec_each (object, objects)
            if (object->file && map_has(&secrets, object->file))
                mark_again(object, NULL, map_get(&secrets, object->file));
        return true;
    }
    if (!in_doubt || problem.kind == ERROR_LIMIT) {
        error_copy(making->err, &problem);
        if (secrets.len)
            making->err->message = "a post-renderer fails; its words are hidden, as they may quote a Secret";
        return false;
    }
    add_remark(making, REMARK_UNSEEN, problem.at.file, "post-renderer",
               "a post-renderer fails, perhaps only for want of what git does not show");
    making->inventory->state = INVENTORY_FOREIGN;
    making->inventory->objects = (Objects){0};
    *objects = (Nodes){0};
    return true;
}

bool release_add_objects(Arena *arena, Arena *scratch, const ReleaseJob *job, const HelmRendering *rendering,
                         Inventory *inventory, Error *err) {
    ObjectMaking making = {arena, scratch, job, rendering, inventory, .err = err};
    Nodes objects = {0};
    vec_each_ref (manifest, &rendering->manifests)
        if (!gather(&making, manifest, &objects))
            return false;
    vec_each_ref (gap, &rendering->incomplete)
        note_incomplete(&making, gap);
    objects = without_repeats(&making, &objects);
    if (!post_render(&making, &objects))
        return false;
    vec_each (object, &objects)
        keep_templated(&making, object);
    return true;
}
