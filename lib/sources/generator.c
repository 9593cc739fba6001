#include "sources/generator.h"

#include "base/attempt.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/regex.h"
#include "render/index.h"
#include "snapshot/compose.h"
#include "snapshot/search.h"
#include "snapshot/tarball.h"
#include "yaml/write.h"

/* One entry of `copy`. */
typedef struct {
    Arena *arena;
    const Node *node;
    const Snapshot *from;
    const char *pattern, *to;
    const char *base; /* what exclusions may be relative to */
    Draft *draft;
    Error *err;
} ArtifactCopy;

/* Resolves "@alias/rest". */
static Artifact source_named(const ArtifactGenerator *generator, const Node *text, const char **rest,
                             Error *err) {
    Arena *arena = generator->renderer->arena;
    vec_each (source, node_items(node_at(object_manifest(generator->object), "spec.sources"))) {
        *rest = str_after(node_str(text, ""), str_format(arena, "@%s/", node_str(source, "alias")));
        if (*rest)
            return generator->source(generator->context,
                                     index_reference(arena, source, generator->object->id.namespace));
    }
    error_set(err, ERROR_INVALID, text ? node_location(text) : generator->object->at,
              "\"%s\" does not start with @ and the alias of one of spec.sources", node_str(text, ""));
    return (Artifact){.failure = err};
}

/* Go's fs.Glob: part by part, so `**` is no more than `*`. */
static Strings expand_glob(Arena *arena, const Snapshot *files, const char *pattern) {
    Strings parts = str_split(arena, pattern, '/'), paths = {0};
    vec_push(arena, &paths, "");
    vec_each (part, &parts) {
        Strings longer = {0};
        vec_each (dir, &paths) {
            const Entries *entries = snapshot_list(files, dir);
            for (size_t i = 0; entries && i < entries->len; i++) {
                if (glob_matches(part, entries->items[i]->name))
                    vec_push(arena, &longer, path_join(arena, dir, entries->items[i]->name));
            }
        }
        paths = longer;
    }
    return paths;
}

static bool is_excluded(const ArtifactCopy *copy, const char *path) {
    const char *relative = path_within(copy->base, path);
    vec_each (item, node_items(node_get(copy->node, "exclude"))) {
        const char *pattern = node_str(item, "");
        if (glob_matches_path(copy->arena, pattern, strchr(pattern, '/') ? path : path_base(path)) ||
            (!str_empty(relative) && glob_matches_path(copy->arena, pattern, relative)))
            return true;
    }
    return false;
}

typedef struct {
    ArtifactCopy copy;
    const char *dir;
} Subtree;

static bool is_not_excluded(void *context, const char *path, const Entry *entry) {
    (void)entry;
    const Subtree *subtree = context;
    return !is_excluded(&subtree->copy, path_join(subtree->copy.arena, subtree->dir, path));
}

static void copy_directory(const ArtifactCopy *copy, const char *path, const char *to) {
    const Snapshot *files = snapshot_subtree(copy->from, path);
    if (node_get(copy->node, "exclude"))
        files =
            snapshot_filter(files, is_not_excluded,
                            arena_copy(copy->arena, &(Subtree){*copy, path}, sizeof(Subtree)), (Digest){{0}});
    draft_put(copy->draft, to, files->root);
}

/* As Helm merges values: maps by key, and anything else is replaced. */
static void merge_values(Arena *arena, Node *into, const Node *over) {
    vec_each (field, node_fields(over)) {
        Node *old = node_get(into, field.key);
        if (node_is(old, NODE_MAP) && node_is(field.value, NODE_MAP))
            merge_values(arena, old, field.value);
        else
            node_set(arena, into, field.key, field.value);
    }
}

static Node *read_values(const ArtifactCopy *copy, const Entry *file) {
    Location at = {file->origin, 1};
    Node *values =
        document_read(copy->arena, entry_read(file), at, READ_KUBECTL | READ_LAST_KEY_WINS, copy->err);
    if (node_is(values, NODE_NULL))
        return node_new(copy->arena, NODE_MAP, at);
    if (values && !node_is(values, NODE_MAP)) {
        error_set(copy->err, ERROR_INVALID, at, "the Merge strategy needs a map, not %s",
                  node_kind_name(values));
        return NULL;
    }
    return values;
}

static bool copy_file(const ArtifactCopy *copy, const Entry *file, const char *to) {
    const Entry *old = str_eq(node_str(copy->node, "strategy"), "Merge")
                           ? snapshot_find(draft_snapshot(copy->draft), to)
                           : NULL;
    if (!old || old->kind != ENTRY_FILE || file->kind != ENTRY_FILE) {
        draft_put(copy->draft, to, file);
        return true;
    }
    Node *values = read_values(copy, old), *over = values ? read_values(copy, file) : NULL;
    if (!over)
        return false;
    merge_values(copy->arena, values, over);
    Buf text = buf_new(copy->arena);
    node_write_yaml(&text, values);
    draft_put_text(copy->draft, to, buf_bytes(&text), file->origin);
    return true;
}

/* The directory before the first wildcard. */
static const char *pattern_base(const ArtifactCopy *copy) {
    return path_dir(copy->arena,
                    str_format(copy->arena, "%.*s_", (int)strcspn(copy->pattern, "*?[]"), copy->pattern));
}

static bool copy_matches(ArtifactCopy *copy) {
    Arena *arena = copy->arena;
    copy->base = pattern_base(copy);
    const char *stripped = str_ends(copy->pattern, "/**") ? path_dir(arena, copy->pattern) : "";
    Strings matches = expand_glob(arena, copy->from, copy->pattern);
    size_t copied = 0;
    vec_each (path, &matches) {
        if (is_excluded(copy, path))
            continue;
        copied++;
        const Entry *entry = snapshot_find(copy->from, path);
        const char *to = path_join(arena, copy->to, str_or(path_within(stripped, path), path));
        if (entry->kind == ENTRY_DIR)
            copy_directory(copy, path, to);
        else if (!copy_file(copy, entry, to))
            return false;
    }
    return copied > 0 || fail_at(copy->err, node_location(copy->node),
                                 "the ArtifactGenerator finds nothing to copy for %s", copy->pattern);
}

static bool copy_one(ArtifactCopy *copy) {
    const char *path = path_clean(copy->arena, copy->pattern);
    const Entry *entry = path_escapes(path) ? NULL : snapshot_find(copy->from, path);
    if (!entry)
        return fail_at(copy->err, node_location(copy->node),
                       "the ArtifactGenerator copies %s, which its source lacks", path);
    const char *inside = path_join(copy->arena, copy->to, path_base(path));
    if (entry->kind == ENTRY_DIR) {
        copy->base = path;
        copy_directory(copy, path, inside);
        return true;
    }
    copy->base = "";
    bool into =
        str_ends(node_str(copy->node, "to"), "/") || snapshot_list(draft_snapshot(copy->draft), copy->to);
    return is_excluded(copy, path) || copy_file(copy, entry, into ? inside : copy->to);
}

static bool is_tarball(const Entry *file) {
    const char *name = str_lower(entry_arena(file), file->name);
    return str_ends(name, ".tgz") || str_ends(name, ".tar.gz");
}

/* Only here does `**` cross directories. */
static bool extract_matches(ArtifactCopy *copy) {
    const char *pattern = path_clean(copy->arena, copy->pattern);
    Strings archives = snapshot_search(copy->from, &(FileSearch){.name = "tarballs", .wanted = is_tarball});
    copy->base = pattern_base(copy);
    size_t extracted = 0;
    vec_each (path, &archives) {
        if (!glob_matches_path(copy->arena, pattern, path) || is_excluded(copy, path))
            continue;
        const Snapshot *files = snapshot_of_tarball(snapshot_find(copy->from, path), copy->err);
        if (!files)
            return false;
        draft_put(copy->draft, copy->to, files->root);
        extracted++;
    }
    return extracted > 0 ||
           (glob_is_pattern(pattern) && expand_glob(copy->arena, copy->from, pattern).len > 0) ||
           fail_at(copy->err, node_location(copy->node),
                   "the ArtifactGenerator finds no .tgz or .tar.gz to extract for %s", pattern);
}

static bool run_copy(ArtifactCopy *copy) {
    const char *to = str_after(node_str(copy->node, "to"), "@artifact/");
    if (!to || path_escapes(copy->to = path_clean(copy->arena, to + strspn(to, "/"))))
        return fail_at(copy->err, node_location(copy->node), "a copy must go to a path under @artifact/");
    if (str_eq(node_str(copy->node, "strategy"), "Extract"))
        return extract_matches(copy);
    return glob_is_pattern(copy->pattern) ? copy_matches(copy) : copy_one(copy);
}

/* An entry may borrow the revision of a source. Otherwise it is a digest of the files. */
static const char *revision_of(const ArtifactGenerator *generator, const Node *entry) {
    const char *alias = str_after(node_str(entry, "revision"), "@");
    vec_each (source, node_items(node_at(object_manifest(generator->object), "spec.sources"))) {
        if (!str_eq(node_str(source, "alias"), alias))
            continue;
        const char *key =
            index_reference(generator->renderer->arena, source, generator->object->id.namespace);
        return str_or(generator->source(generator->context, key).revision, "");
    }
    return NULL;
}

Artifact generator_build(const ArtifactGenerator *generator, const Node *entry) {
    Arena *arena = generator->renderer->arena;
    Error *err = NEW(arena, Error);
    *err = error_in(arena);
    Draft *draft = draft_new(snapshot_empty(generator->renderer->store));
    vec_each (node, node_items(node_get(entry, "copy"))) {
        attempt_progress(node->file);
        ArtifactCopy copy = {.arena = arena, .node = node, .draft = draft, .err = err};
        Artifact source = source_named(generator, node_get(node, "from"), &copy.pattern, err);
        if (!source.files)
            return source;
        copy.from = source.files;
        if (!run_copy(&copy))
            return (Artifact){.failure = err};
    }
    IgnoreRules defaults = ignore_for_source(arena, &(IgnoreRules){0}, NULL);
    return (Artifact){.files = artifact_filter(arena, draft_snapshot(draft), defaults),
                      .revision = revision_of(generator, entry)};
}

/* A pathPattern, as a glob that finds directories and a regex that takes their names apart. */
typedef struct {
    Buf glob, regex;
    Strings placeholders;
} PathPattern;

static PathPattern read_path_pattern(Arena *arena, const char *text) {
    PathPattern pattern = {.glob = buf_new(arena), .regex = buf_new(arena)};
    buf_add_char(&pattern.regex, '^');
    for (const char *c = text; *c; c++) {
        const char *close = *c == '{' ? strchr(c, '}') : NULL;
        if (close) {
            vec_push(arena, &pattern.placeholders, str_copy_n(arena, c, close + 1 - c));
            buf_add_char(&pattern.glob, '*');
            buf_add_str(&pattern.regex, "([^/]+)");
            c = close;
        } else {
            buf_add_char(&pattern.glob, *c);
            buf_printf(&pattern.regex, "%s%c", strchr(".+*?()|[]{}^$\\", *c) ? "\\" : "", *c);
        }
    }
    buf_add_char(&pattern.regex, '$');
    return pattern;
}

static void fill_in(Arena *arena, Node *node, const char *placeholder, const char *value) {
    if (node_is(node, NODE_STRING))
        *node =
            *node_new_string(arena, str_replace(arena, node->text, placeholder, value), node_location(node));
    vec_each (item, node_items(node))
        fill_in(arena, item, placeholder, value);
    vec_each (field, node_fields(node))
        fill_in(arena, field.value, placeholder, value);
}

static Map expand_entries(const ArtifactGenerator *generator, const Node *text, const Nodes *templates) {
    Arena *arena = generator->renderer->arena;
    Error err = error_in(arena);
    Map entries = {0};
    const char *rest;
    const Snapshot *files = source_named(generator, text, &rest, &err).files;
    if (!files)
        return entries;
    PathPattern pattern = read_path_pattern(arena, path_clean(arena, rest));
    const Regex *regex = regex_compile(arena, pattern.regex.data, node_location(text), &err);
    Strings dirs = regex ? expand_glob(arena, files, pattern.glob.data) : (Strings){0};
    vec_each (dir, &dirs) {
        Strings values = regex_capture(arena, regex, dir);
        if (values.len == 0 || !snapshot_list(files, dir))
            continue;
        vec_each (template, templates) {
            Node *entry = node_clone(arena, template);
            vec_each (placeholder, &pattern.placeholders)
                fill_in(arena, entry, placeholder, values.items[placeholder_index + 1]);
            map_add(arena, &entries, str_lower(arena, node_str(entry, "name")), entry);
        }
    }
    return entries;
}

Map generator_entries(const ArtifactGenerator *generator) {
    const Node *spec = node_get(object_manifest(generator->object), "spec");
    const Nodes *listed = node_items(node_get(spec, "artifacts"));
    if (*node_str(spec, "pathPattern"))
        return expand_entries(generator, node_get(spec, "pathPattern"), listed);
    Map entries = {0};
    vec_each (entry, listed)
        map_add(generator->renderer->arena, &entries, node_str(entry, "name"), entry);
    return entries;
}
