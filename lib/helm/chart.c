/* Loading a chart from a directory or an archive. */
#include <ctype.h>

#include "base/attempt.h"
#include "base/glob.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/semver.h"
#include "helm/contents.h"
#include "snapshot/compose.h"
#include "snapshot/ignore.h"
#include "snapshot/tarball.h"

#define UTF8_BOM "\xef\xbb\xbf"

/* Archives within archives, and links to directories, multiply; so these count over the whole chart. */
typedef struct {
    Arena *arena;
    int64_t bytes, files, depth;
    Error *err;
} Loading;

static const HelmChart *load_archive(Loading *loading, const Entry *archive);

static bool rule_matches(const IgnoreRule *rule, const Strings *path) {
    Strings parts = rule->parts;
    if (parts.len == 1)
        return glob_matches(parts.items[0], path->items[path->len - 1]);
    if (!*parts.items[0])
        parts = (Strings){parts.items + 1, parts.len - 1, 0};
    return glob_matches_parts(&parts, path, glob_matches);
}

/* Unlike git's, Helm's "!pattern" brings nothing back: it ignores all that does not match. */
static bool is_ignored(Arena *arena, const IgnoreRules *rules, const char *path, bool is_dir) {
    Strings parts = rules->len ? str_split(arena, path, '/') : (Strings){0};
    attempt_steps(rules->len * (1 + strlen(path) / 16));
    vec_each_ref (rule, rules)
        if (((is_dir || !rule->dir_only) && rule_matches(rule, &parts)) != rule->negated)
            return true;
    return false;
}

static bool read_ignore_rules(Loading *loading, const Snapshot *files, const char *dir, IgnoreRules *rules) {
    const char *path = path_join(loading->arena, dir, ".helmignore");
    Bytes text;
    if (snapshot_read(files, path, &text)) {
        Strings lines = str_split(loading->arena, str_or(str_after(text.data, UTF8_BOM), text.data), '\n');
        vec_each (line, &lines)
            ignore_add(loading->arena, rules, str_trim(loading->arena, line), "",
                       (Location){snapshot_find(files, path)->origin, (int)line_index + 1});
    }
    vec_each (rule, rules)
        if (strstr(rule.text, "**"))
            return fail_at(loading->err, rule.at, "Helm does not know the pattern **");
    ignore_add(loading->arena, rules, "templates/.?*", "", NOWHERE);
    return true;
}

static void count(Loading *loading, size_t bytes) {
    if (++loading->files > limits.includes)
        abandon(ERROR_LIMIT, "the chart has more than %lld files (limits.includes)",
                (long long)limits.includes);
    if ((loading->bytes += (int64_t)bytes) > limits.file_size)
        abandon(ERROR_LIMIT, "unpacked, the chart holds more than %lld MB (limits.file_size)",
                (long long)limits.file_size >> 20);
}

typedef struct {
    const Snapshot *snapshot;
    const char *top;
    IgnoreRules rules;
    HelmFiles found;
} Collection;

static bool collect(Loading *loading, Collection *collection, const char *dir, int depth) {
    if (depth > limits.nesting)
        abandon(ERROR_LIMIT, "the chart's directories nest more than %lld deep (limits.nesting)",
                (long long)limits.nesting);
    const Entries *children = snapshot_list(collection->snapshot, dir);
    vec_each (child, children) {
        const char *path = *dir ? path_append(loading->arena, dir, child->name) : child->name;
        HelmFile file = {.path = path_within(collection->top, path),
                         .entry = snapshot_find(collection->snapshot, path)};
        bool is_dir = file.entry && file.entry->kind == ENTRY_DIR;
        attempt_progress(child->origin);
        if (is_ignored(loading->arena, &collection->rules, file.path, is_dir))
            continue;
        if (!file.entry)
            return fail_at(loading->err, ((Location){child->origin, 0}),
                           "the link leads to nothing, or out of the files");
        bool is_file = !is_dir && snapshot_read(collection->snapshot, path, &file.text);
        count(loading, file.text.len + strlen(path));
        if (is_dir && !collect(loading, collection, path, depth + 1))
            return false;
        if (is_file && str_starts(file.text.data, UTF8_BOM))
            file.text = (Bytes){file.text.data + strlen(UTF8_BOM), file.text.len - strlen(UTF8_BOM)};
        if (is_file)
            vec_push(loading->arena, &collection->found, file);
    }
    return true;
}

static const Node *read_map(Loading *loading, const HelmFile *file) {
    Remarks remarks = {0};
    const Node *node =
        settings_read(loading->arena, file->text, (Location){file->entry->origin, 1}, &remarks, loading->err);
    if (node && node->kind != NODE_MAP && node->kind != NODE_NULL) {
        error_set(loading->err, ERROR_INVALID, node_location(node), "%s has to be a map", file->path);
        return NULL;
    }
    return node;
}

static bool is_alias(const char *text) {
    while (isalnum((unsigned char)*text) || *text == '-' || *text == '_')
        text++;
    return !*text;
}

static bool read_dependencies(Loading *loading, HelmChart *chart, const Node *list) {
    Map names = {0};
    vec_each (entry, node_items(list)) {
        HelmDependency dependency = {node_str(entry, "name"),       node_str(entry, "version"),
                                     node_str(entry, "repository"), node_str(entry, "alias"),
                                     node_str(entry, "condition"),  entry};
        const char *name = str_or(dependency.alias, dependency.name);
        if (entry->kind != NODE_MAP)
            return fail_at(loading->err, node_location(entry), "a dependency has to be a map");
        if (!is_alias(dependency.alias))
            return fail_at(loading->err, node_location(entry),
                           "the alias '%s' has more than letters, digits, - and _", name);
        if (!map_add(loading->arena, &names, name, NULL))
            return fail_at(loading->err, node_location(entry), "two dependencies have the name or alias '%s'",
                           name);
        vec_push(loading->arena, &chart->dependencies, dependency);
    }
    return true;
}

static bool read_metadata(Loading *loading, HelmChart *chart, const HelmFile *file) {
    if (!(chart->metadata = read_map(loading, file)))
        return false;
    Location at = {file->entry->origin, 0};
    Semver version;
    chart->name = node_str(chart->metadata, "name");
    chart->version = node_str(chart->metadata, "version");
    if (!*chart->name || strchr(chart->name, '/') || words_contain(WORDS(".", ".."), chart->name))
        return fail_at(loading->err, at, "the chart needs a name, which is no path");
    if (!semver_parse(loading->arena, chart->version, &version))
        return fail_at(loading->err, at, "the chart's version '%s' is no semantic version", chart->version);
    if (!words_contain(WORDS("", "application", "library"), node_str(chart->metadata, "type")))
        return fail_at(loading->err, at, "the chart's type has to be application or library");
    return true;
}

static const HelmChart *assemble(Loading *loading, const HelmFiles *files, const char *origin);

/* Loads the subchart that starts at file `*index`, and moves past it. */
static bool add_subchart(Loading *loading, HelmChart *chart, const HelmFiles *files, size_t *index) {
    const HelmFile *first = &files->items[*index];
    const char *name = str_after(first->path, "charts/");
    size_t prefix = (size_t)(strchrnul(name, '/') + 1 - first->path);
    HelmFiles own = {0};
    for (; strchr(name, '/') && *index < files->len &&
           strncmp(files->items[*index].path, first->path, prefix) == 0;
         ++*index) {
        vec_push(loading->arena, &own, files->items[*index]);
        own.items[own.len - 1].path += prefix;
    }
    *index -= own.len > 0;
    if (*name == '_' || *name == '.')
        return true;
    if (++loading->depth > limits.include_depth)
        abandon(ERROR_LIMIT, "subcharts nest more than %lld deep (limits.include_depth)",
                (long long)limits.include_depth);
    const HelmChart *subchart =
        !own.len && str_ends(name, ".tgz")
            ? load_archive(loading, first->entry)
            : assemble(loading, &own, str_copy_n(loading->arena, first->path, prefix - 1));
    loading->depth--;
    if (subchart)
        vec_push(loading->arena, &chart->subcharts, subchart);
    return subchart != NULL;
}

static const HelmFile *file_named(const HelmFiles *files, const char *path) {
    vec_each_ref (file, files)
        if (str_eq(file->path, path))
            return file;
    return NULL;
}

static bool sort_files(Loading *loading, HelmChart *chart, const HelmFiles *files) {
    HelmContents *contents = chart->contents;
    bool old_api = str_eq(str_or(node_str(chart->metadata, "apiVersion"), "v1"), "v1");
    const Node *dependencies = node_get(chart->metadata, "dependencies"), *requirements;
    Node *values = node_new(loading->arena, NODE_MAP, NOWHERE);
    chart->values = values;
    for (size_t i = 0; i < files->len; i++) {
        HelmFile file = files->items[i];
        bool read = true,
             old_file = words_contain(WORDS("requirements.yaml", "requirements.lock"), file.path);
        if (str_eq(file.path, "values.yaml")) {
            read = helm_values_add(loading->arena, values, file.text, file.entry->origin, loading->err);
        } else if (str_eq(file.path, "values.schema.json")) {
            contents->schema_file = file;
        } else if (str_eq(file.path, "requirements.yaml")) {
            read = (requirements = read_map(loading, &file));
            dependencies = node_get(requirements, "dependencies") ? node_get(requirements, "dependencies")
                                                                  : dependencies;
        } else if (old_file || str_eq(file.path, "Chart.lock")) {
            read = (chart->lock = read_map(loading, &file));
        } else if (str_starts(file.path, "templates/")) {
            vec_push(loading->arena, &contents->templates, file);
        } else if (str_starts(file.path, "charts/") && !str_ends(file.path, ".prov")) {
            read = add_subchart(loading, chart, files, &i);
        } else if (!str_eq(file.path, "Chart.yaml")) {
            vec_push(loading->arena, &contents->files, file);
        }
        if (!read)
            return false;
        if (old_file && old_api)
            vec_push(loading->arena, &contents->files, file);
    }
    return read_dependencies(loading, chart, dependencies);
}

static const HelmChart *assemble(Loading *loading, const HelmFiles *files, const char *origin) {
    HelmChart *chart = NEW(loading->arena, HelmChart);
    chart->contents = NEW(loading->arena, HelmContents);
    chart->contents->arena = loading->arena;
    const HelmFile *metadata = file_named(files, "Chart.yaml");
    if (!metadata) {
        error_set(loading->err, ERROR_INVALID, (Location){str_or(origin, NULL), 0},
                  "the chart has no Chart.yaml");
        return NULL;
    }
    return read_metadata(loading, chart, metadata) && sort_files(loading, chart, files) ? chart : NULL;
}

/* Whatever the directories at the top of an archive are called, their files are the chart's. */
static const HelmChart *load_archive(Loading *loading, const Entry *archive) {
    Collection collection = {.snapshot = snapshot_of_tarball(archive, loading->err)};
    if (!collection.snapshot)
        return NULL;
    vec_each (top, entry_children(collection.snapshot->root)) {
        collection.top = top->name;
        if (top->kind != ENTRY_DIR) {
            error_set(loading->err, ERROR_INVALID, (Location){top->origin, 0},
                      "the file lies outside the chart's directory");
            return NULL;
        }
        if (!collect(loading, &collection, top->name, 0))
            return NULL;
    }
    return assemble(loading, &collection.found, archive->origin);
}

const HelmChart *helm_chart_load(const Snapshot *files, const char *path, Error *err) {
    Loading loading = {.arena = store_arena(files->store), .err = err};
    Collection collection = {.snapshot = files, .top = path};
    Bytes archive;
    if (snapshot_list(files, path))
        return read_ignore_rules(&loading, files, path, &collection.rules) &&
                       collect(&loading, &collection, path, 0)
                   ? assemble(&loading, &collection.found, path)
                   : NULL;
    if (snapshot_read(files, path, &archive))
        return load_archive(&loading, snapshot_find(files, path));
    error_set(err, ERROR_INVALID, NOWHERE, "there is no chart at %s", path);
    return NULL;
}

const HelmChart *helm_chart_of_archive(Store *store, Bytes archive, const char *name, Error *err) {
    Draft *draft = draft_new(snapshot_empty(store));
    draft_put_text(draft, "chart", archive, name);
    return helm_chart_load(draft_snapshot(draft), "chart", err);
}

HelmDependencies helm_chart_lacks(Arena *arena, const HelmChart *chart) {
    HelmDependencies lacking = {0};
    Map present = {0};
    vec_each (subchart, &chart->subcharts)
        map_put(arena, &present, subchart->name, subchart);
    vec_each (dependency, &chart->dependencies)
        if (!map_has(&present, dependency.name))
            vec_push(arena, &lacking, dependency);
    return lacking;
}

HelmChart *helm_chart_with(Arena *arena, const HelmChart *chart, const HelmChart *subchart) {
    HelmChart *copy = arena_copy(arena, chart, sizeof *chart);
    copy->subcharts.cap = copy->subcharts.len;
    vec_push(arena, &copy->subcharts, subchart);
    return copy;
}

bool helm_chart_file(const HelmChart *chart, const char *path, Bytes *content) {
    const HelmFile *file = file_named(&chart->contents->files, path);
    if (file)
        *content = file->text;
    return file != NULL;
}
