#include "config/config.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/url.h"
#include "config/charts.h"
#include "config/daemon.h"
#include "config/functions.h"
#include "config/mirrors.h"
#include "config/sections.h"
#include "config/web.h"

#define SERVER_CONFIG "/etc/custody/config.yaml"

/* Maps merge key by key; anything else is replaced. */
static void overlay(Arena *arena, Node *base, const Node *over) {
    vec_each (field, node_fields(over)) {
        Node *under = node_get(base, field.key);
        if (node_is(under, NODE_MAP) && node_is(field.value, NODE_MAP)) {
            overlay(arena, under, field.value);
        } else if (!under || !node_is_nil(field.value)) {
            node_remove(base, field.key);
            vec_push(arena, &base->map, field);
        }
    }
}

static void read_file(ConfigReader *reader, const char *path, Node *top, Millis *changed_at) {
    Bytes text;
    struct stat file;
    if (reader->failed || !file_exists(path))
        return;
    if (stat(path, &file) == 0 && SECONDS(file.st_mtime) > *changed_at)
        *changed_at = SECONDS(file.st_mtime);
    if (file_read(reader->arena, path, &text, reader->err))
        overlay(reader->arena, top, reader_document(reader, text, path));
    else
        reader->failed = true;
}

static Limits read_limits(ConfigReader *reader, const Node *section) {
    reader_keys(reader, section, "limits",
                WORDS("file_size", "push_size", "files", "nesting", "nodes", "alias_nodes", "objects",
                      "include_depth", "includes", "regex_steps", "steps", "refs", "expansion", "memory",
                      "seconds"));
#define LIMIT(name) .name = reader_count(reader, section, #name, default_limits.name)
    Limits read = {LIMIT(file_size), LIMIT(push_size),   LIMIT(files),   LIMIT(nesting),
                   LIMIT(nodes),     LIMIT(alias_nodes), LIMIT(objects), LIMIT(include_depth),
                   LIMIT(includes),  LIMIT(regex_steps), LIMIT(steps),   LIMIT(refs),
                   LIMIT(expansion), LIMIT(memory),      LIMIT(seconds)};
#undef LIMIT
    /* Each level is a few frames of the C stack. */
    enum { DEEPEST = 2000 };
    if (read.nesting > DEEPEST || read.include_depth > DEEPEST)
        reader_fail(reader, section, "'nesting' and 'include_depth' can be at most %d", DEEPEST);
    return read;
}

static Strings read_branches(ConfigReader *reader, const Node *top) {
    Strings branches = reader_strings(reader, top, "branches");
    vec_each_ref (branch, &branches) {
        if (strpbrk(*branch, "*?[ ~^:\\"))
            reader_fail(reader, node_get(top, "branches"),
                        "'%s' is no branch name; list each branch, as in [main, staging]", *branch);
        if (!str_starts(*branch, "refs/"))
            *branch = str_format(reader->arena, "refs/heads/%s", *branch);
    }
    return branches;
}

static void read_sources(ConfigReader *reader, const Node *top, Config *config) {
    vec_each (entry, reader_list(reader, top, "sources")) {
        reader_keys(reader, entry, "a source", WORDS("url", "path"));
        reader_required(reader, entry, "path");
        vec_push(reader->arena, &config->sources,
                 (SourceConfig){reader_required(reader, entry, "url"), reader_path(reader, entry, "path")});
    }
}

static void read_mirrors(ConfigReader *reader, const Node *top, Config *config) {
    Map names = {0};
    vec_each (entry, reader_list(reader, top, "mirrors")) {
        const MirrorConfig *mirror = mirror_config_read(reader, entry);
        if (reader->failed)
            return;
        if (!map_add(reader->arena, &names, mirror->name, NULL))
            reader_fail(reader, entry, "two mirrors are named '%s'", mirror->name);
        vec_push(reader->arena, &config->mirrors, mirror);
    }
}

const char *config_server_path(void) {
    return str_or(getenv("CUSTODY_CONFIG"), SERVER_CONFIG);
}

Config *config_load(Arena *arena, const char *git_dir, Error *err) {
    ConfigReader reader = {.arena = arena, .err = err};
    Config *config = NEW(arena, Config);
    Node *top = node_new(arena, NODE_MAP, NOWHERE);
    read_file(&reader, config_server_path(), top, &config->changed_at);
    if (git_dir)
        read_file(&reader, path_join(arena, git_dir, "custody/config.yaml"), top, &config->changed_at);
    reader_keys(&reader, top, "the config", WORDS(SERVER_KEYS, LAYOUT_KEYS));
    config->branches = read_branches(&reader, top);
    config->layout = layout_read(&reader, top, LAYOUT_OF_SERVER);
    read_sources(&reader, top, config);
    config->read_by = reader_paths(&reader, top, "read_by");
    config->schema_dirs = reader_paths(&reader, top, "schemas");
    policies_read(&reader, top, config);
    config->limits = read_limits(&reader, node_get(top, "limits"));
    config->repositories = reader_paths(&reader, top, "repositories");
    read_mirrors(&reader, top, config);
    config->daemon = daemon_config_read(&reader, node_get(top, "daemon"));
    config->functions = functions_config_read(&reader, node_get(top, "functions"), git_dir);
    config->charts = charts_config_read(&reader, node_get(top, "charts"));
    config->web = web_config_read(&reader, node_get(top, "web"));
    config->digest = node_digest(top);
    return reader.failed ? NULL : config;
}

const ClusterConfig *config_cluster(const Config *config, const char *name) {
    vec_each_ref (cluster, &config->layout.clusters)
        if (str_eq(cluster->name, name))
            return cluster;
    return NULL;
}

const char *config_kubeconfig(const Config *config, const char *cluster) {
    const ClusterConfig *entry = config_cluster(config, cluster);
    return entry ? entry->kubeconfig : NULL;
}

bool config_has_kubeconfig(const Config *config) {
    vec_each_ref (cluster, &config->layout.clusters)
        if (cluster->kubeconfig)
            return true;
    return false;
}

bool mirror_is_known_by(Arena *arena, const MirrorConfig *mirror, const char *url) {
    const char *identity = url_identity(arena, url);
    vec_each (alias, &mirror->known_as)
        if (str_eq(url_identity(arena, alias), identity))
            return true;
    return str_eq(url_identity(arena, mirror->url), identity);
}

const MirrorConfig *config_mirror_of(const Config *config, const Cluster *cluster) {
    if (!cluster || !cluster->source_url)
        return NULL;
    Arena *scratch = arena_new(NULL, "look-up");
    const MirrorConfig *found = NULL;
    vec_each (mirror, &config->mirrors)
        if (!found && mirror_is_known_by(scratch, mirror, cluster->source_url))
            found = mirror;
    arena_free(scratch);
    return found;
}
