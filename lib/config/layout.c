/* Where clusters and artifacts are: the keys that the server's config and .custody.yaml share. */
#include "base/path.h"
#include "config/sections.h"

static Map read_vars(ConfigReader *reader, const Node *parent) {
    Map vars = {0};
    const Node *map = node_get(parent, "vars");
    if (!node_is_nil(map) && !node_is(map, NODE_MAP))
        reader_fail(reader, map, "'vars' must be a map of names to values, not %s", node_kind_name(map));
    vec_each (field, node_fields(map)) {
        if (!node_is_scalar(field.value))
            reader_fail(reader, field.value, "the variable '%s' must be a single value, not %s", field.key,
                        node_kind_name(field.value));
        map_put(reader->arena, &vars, field.key, node_str(field.value, ""));
    }
    return vars;
}

static Version read_version(ConfigReader *reader, const Node *cluster, const char *key, const char *example) {
    Version version = {0};
    const char *text = reader_text(reader, cluster, key);
    if (text && !version_parse(text, &version))
        reader_fail(reader, node_get(cluster, key), "'%s' must be a version such as \"%s\", not '%s'", key,
                    example, text);
    return version;
}

static const char *read_repository_path(ConfigReader *reader, const Node *entry) {
    const char *path = reader_text(reader, entry, "path");
    if (path && str_starts(path_join(reader->arena, "", path), "../"))
        reader_fail(reader, node_get(entry, "path"), "'%s' leads out of the repository", path);
    return path;
}

/* A root path as a name: without its leading "./" and final "/". */
static const char *name_from_path(Arena *arena, const char *path) {
    const char *split = strstr(path, "//");
    if (!split)
        return path_display(path_confine(arena, path));
    return str_format(arena, "%s//%s", path_confine(arena, str_copy_n(arena, path, (size_t)(split - path))),
                      path_confine(arena, split));
}

static ClusterConfig read_cluster(ConfigReader *reader, const Node *entry, LayoutAuthor author) {
    if (author == LAYOUT_OF_REPOSITORY && node_get(entry, "kubeconfig"))
        reader_fail(reader, node_get(entry, "kubeconfig"), "only the server's config may name a kubeconfig");
    if (author == LAYOUT_OF_REPOSITORY && node_get(entry, "policy"))
        reader_fail(reader, node_get(entry, "policy"), "only the server's config may set a cluster's policy");
    reader_keys(reader, entry, "a cluster",
                WORDS("name", "path", "source", "flux", "kubernetes", "vars", "policy", "kubeconfig"));
    ClusterConfig cluster = {
        .name = reader_text(reader, entry, "name"),
        .path = read_repository_path(reader, entry),
        .source = reader_text(reader, entry, "source"),
        .flux = read_version(reader, entry, "flux", "2.8"),
        .kubernetes = read_version(reader, entry, "kubernetes", "1.34"),
        .vars = read_vars(reader, entry),
        .kubeconfig = reader_path(reader, entry, "kubeconfig"),
    };
    if (str_empty(cluster.name) && !cluster.path)
        reader_fail(reader, entry, "a cluster needs a 'path', or the 'name' of one that is discovered");
    if (str_empty(cluster.name))
        cluster.name = name_from_path(reader->arena, str_or(cluster.path, ""));
    return cluster;
}

static Nodes read_argocd_clusters(ConfigReader *reader, const Node *argocd) {
    reader_keys(reader, argocd, "argocd", WORDS("clusters"));
    const Nodes *clusters = reader_list(reader, argocd, "clusters");
    vec_each (entry, clusters) {
        reader_keys(reader, entry, "a cluster of Argo CD",
                    WORDS("name", "server", "project", "labels", "annotations"));
        reader_required(reader, entry, "name");
        reader_required(reader, entry, "server");
        reader_text(reader, entry, "project");
        for (const char *const *key = WORDS("labels", "annotations"); *key; key++) {
            const Node *map = node_get(entry, *key);
            if (!node_is_nil(map) && !node_is(map, NODE_MAP))
                reader_fail(reader, map, "'%s' must be a map, not %s", *key, node_kind_name(map));
            vec_each (field, node_fields(map))
                reader_text(reader, map, field.key);
        }
    }
    return *clusters;
}

Layout layout_read(ConfigReader *reader, const Node *top, LayoutAuthor author) {
    Layout layout = {.vars = read_vars(reader, top), .unapplied = reader_strings(reader, top, "unapplied")};
    layout.argocd_clusters = read_argocd_clusters(reader, node_get(top, "argocd"));
    Map names = {0};
    const Nodes *clusters = reader_list(reader, top, "clusters");
    vec_each (entry, clusters) {
        ClusterConfig cluster = read_cluster(reader, entry, author);
        if (!map_add(reader->arena, &names, cluster.name, NULL))
            reader_fail(reader, entry, "two clusters are named '%s'", cluster.name);
        vec_push(reader->arena, &layout.clusters, cluster);
    }
    const Nodes *artifacts = reader_list(reader, top, "artifacts");
    vec_each (entry, artifacts) {
        reader_keys(reader, entry, "an artifact", WORDS("url", "path"));
        reader_required(reader, entry, "path");
        vec_push(
            reader->arena, &layout.artifacts,
            (ArtifactConfig){reader_required(reader, entry, "url"),
                             path_confine(reader->arena, str_or(read_repository_path(reader, entry), ""))});
    }
    return layout;
}

bool layout_load(Arena *arena, const Snapshot *snapshot, Layout *layout, Error *err) {
    *layout = (Layout){0};
    Bytes text;
    if (!snapshot_read(snapshot, LAYOUT_FILE, &text))
        return true;
    ConfigReader reader = {.arena = arena, .err = err};
    const Node *top = reader_document(&reader, text, LAYOUT_FILE);
    vec_each (field, node_fields(top))
        if (str_index(field.key, WORDS(SERVER_KEYS)) >= 0)
            reader_fail(&reader, field.value,
                        "only the server's config may set '%s'; this file describes layout", field.key);
    reader_keys(&reader, top, "the layout", WORDS(LAYOUT_KEYS));
    Layout read = layout_read(&reader, top, LAYOUT_OF_REPOSITORY);
    if (!reader.failed)
        *layout = read;
    return !reader.failed;
}
