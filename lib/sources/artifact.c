#include "sources/artifact.h"

#include "base/path.h"
#include "snapshot/compose.h"

typedef struct {
    const Snapshot *tree;
    IgnoreRules rules;
    bool any_negated;
    bool submodules;
    const char *meaning; /* a digest of the rest */
} ArtifactFilter;

typedef struct {
    const ArtifactFilter *filter;
    bool found;
} KeptSearch;

static bool look_for_kept(void *context, const char *path, const Entry *entry) {
    KeptSearch *search = context;
    if (!search->found && entry->kind != ENTRY_SYMLINK)
        search->found = !ignore_match(&search->filter->rules, path, entry->kind != ENTRY_FILE);
    return !search->found;
}

/* Remembered, as a rule that ignores the whole top has every commit ask this of the same directories. */
static bool holds_kept(const ArtifactFilter *filter, const char *path, const Entry *dir) {
    Arena *arena = entry_arena(dir);
    const char *key = str_concat(arena, WORDS(filter->meaning, path));
    KeptSearch *search = MAP_ENSURE(arena, entry_notes(dir), key, KeptSearch);
    if (!search->filter) {
        KeptSearch fresh = {filter, false};
        snapshot_walk(filter->tree, path, look_for_kept, &fresh);
        *search = fresh;
    }
    return search->found;
}

static bool keeps(void *context, const char *path, const Entry *entry) {
    const ArtifactFilter *filter = context;
    if (entry->kind == ENTRY_SYMLINK || (entry->kind == ENTRY_SUBMODULE && !filter->submodules))
        return false;
    if (!ignore_match(&filter->rules, path, entry->kind != ENTRY_FILE))
        return true;
    /* An excluded directory exists only for the sake of something that "!" brings back. */
    return entry->kind == ENTRY_DIR && filter->any_negated && holds_kept(filter, path, entry);
}

static ArtifactFilter *filter_new(Arena *arena, const Snapshot *tree, IgnoreRules rules) {
    ArtifactFilter *filter = NEW(arena, ArtifactFilter);
    *filter = (ArtifactFilter){.tree = tree, .rules = rules, .submodules = true};
    vec_each (rule, &rules)
        filter->any_negated |= rule.negated;
    return filter;
}

static const Snapshot *apply_filter(Arena *arena, ArtifactFilter *filter) {
    Buf meaning = buf_new(arena);
    buf_printf(&meaning, "%d ", filter->submodules);
    vec_each_ref (rule, &filter->rules) {
        pack_text(&meaning, rule->domain);
        pack_text(&meaning, rule->text);
    }
    Digest digest = digest_of(buf_bytes(&meaning));
    filter->meaning = digest_hex(arena, digest);
    return snapshot_filter(filter->tree, keeps, filter, digest);
}

const Snapshot *artifact_filter(Arena *arena, const Snapshot *tree, IgnoreRules rules) {
    return apply_filter(arena, filter_new(arena, tree, rules));
}

static IgnoreRules artifact_rules(Renderer *renderer, const Snapshot *tree, const Node *spec) {
    Arena *arena = renderer->arena;
    PointerMap *known = renderer_memo_by_address(renderer, "ignore files");
    if (!pointer_map_get(known, tree->root)) {
        IgnoreRules rules = ignore_files_read(arena, tree);
        pointer_map_put(arena, known, tree->root, arena_copy(arena, &rules, sizeof rules));
    }
    return ignore_for_source(arena, pointer_map_get(known, tree->root), node_get(spec, "ignore"));
}

const Snapshot *artifact_of_tree(Renderer *renderer, const Snapshot *tree, const Node *spec) {
    Arena *arena = renderer->arena;
    Buf key = buf_new(arena);
    buf_printf(&key, "%p %d ", (const void *)tree->root, node_true(spec, "recurseSubmodules"));
    buf_printf(&key, "\n%s", node_str(spec, "ignore"));
    if (!map_has(renderer_memo(renderer, "artifacts"), key.data)) {
        ArtifactFilter *filter = filter_new(arena, tree, artifact_rules(renderer, tree, spec));
        filter->submodules =
            node_true(spec, "recurseSubmodules") || node_items(node_get(spec, "include"))->len > 0;
        map_put(arena, renderer_memo(renderer, "artifacts"), key.data, apply_filter(arena, filter));
    }
    return map_get(renderer_memo(renderer, "artifacts"), key.data);
}

/* To go-git an entry is a prefix of text, so `apps` also brings apps-old/. */
static bool is_checked_out(void *context, const char *path, const Entry *entry) {
    const Strings *prefixes = context;
    vec_each (prefix, prefixes) {
        const char *rest = str_after(prefix, path);
        if (str_starts(path, prefix) || (entry->kind == ENTRY_DIR && rest && *rest == '/'))
            return true;
    }
    return false;
}

static const Snapshot *sparse_tree(Renderer *renderer, const Snapshot *tree, const Nodes *entries) {
    Arena *arena = renderer->arena;
    Strings *prefixes = NEW(arena, Strings);
    Buf meaning = buf_new(arena);
    buf_add_str(&meaning, "sparse ");
    vec_each (entry, entries) {
        const char *text = node_str(entry, ""), *prefix = str_starts(text, "./") ? text + 2 : text;
        vec_push(arena, prefixes, prefix);
        pack_text(&meaning, prefix);
    }
    Digest digest = digest_of(buf_bytes(&meaning));
    const char *key = str_format(arena, "%p %s", (const void *)tree->root, digest_hex(arena, digest));
    Map *known = renderer_memo(renderer, "checkouts");
    if (!map_has(known, key))
        map_put(arena, known, key, snapshot_filter(tree, is_checked_out, prefixes, digest));
    return map_get(known, key);
}

const Snapshot *artifact_checkout(Renderer *renderer, const Snapshot *tree, const Node *spec, Error *err) {
    const Nodes *entries = node_items(node_get(spec, "sparseCheckout"));
    const Snapshot *files = entries->len ? sparse_tree(renderer, tree, entries) : tree;
    vec_each (entry, entries) {
        const char *text = node_str(entry, ""), *path = path_confine(renderer->arena, text);
        if (snapshot_find(files, path) || strstr(text, "${"))
            continue;
        error_set(err, ERROR_INVALID, node_location(entry), "sparseCheckout lists %s, which %s", text,
                  snapshot_find(tree, path) ? "matches no file in that spelling" : "does not exist");
        return NULL;
    }
    return files;
}
