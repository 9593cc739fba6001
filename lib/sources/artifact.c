#include "sources/artifact.h"

#include "base/path.h"
#include "snapshot/compose.h"
#include "yaml/write.h"

typedef struct {
    const Snapshot *tree;
    IgnoreRules rules;
    bool any_negated;
    Strings sparse; /* the only directories that are checked out; none means all */
    bool submodules;
} ArtifactFilter;

static bool is_checked_out(const ArtifactFilter *filter, const char *path) {
    vec_each (dir, &filter->sparse) {
        if (path_within(dir, path) || path_within(path, dir))
            return true;
    }
    return filter->sparse.len == 0;
}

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

static bool keeps(void *context, const char *path, const Entry *entry) {
    const ArtifactFilter *filter = context;
    if (entry->kind == ENTRY_SYMLINK || (entry->kind == ENTRY_SUBMODULE && !filter->submodules) ||
        !is_checked_out(filter, path))
        return false;
    if (!ignore_match(&filter->rules, path, entry->kind != ENTRY_FILE))
        return true;
    /* An excluded directory exists only for the sake of something that "!" brings back. */
    KeptSearch search = {filter, false};
    if (entry->kind == ENTRY_DIR && filter->any_negated)
        snapshot_walk(filter->tree, path, look_for_kept, &search);
    return search.found;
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
    buf_printf(&meaning, "%d %zu ", filter->submodules, filter->sparse.len);
    vec_each (dir, &filter->sparse)
        pack_text(&meaning, dir);
    vec_each_ref (rule, &filter->rules) {
        pack_text(&meaning, rule->domain);
        pack_text(&meaning, rule->text);
    }
    return snapshot_filter(filter->tree, keeps, filter, digest_of(buf_bytes(&meaning)));
}

const Snapshot *artifact_filter(Arena *arena, const Snapshot *tree, IgnoreRules rules) {
    return apply_filter(arena, filter_new(arena, tree, rules));
}

IgnoreRules artifact_rules(Renderer *renderer, const Snapshot *tree, const Node *spec) {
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
    const Node *sparse = node_get(spec, "sparseCheckout");
    Buf key = buf_new(arena);
    buf_printf(&key, "%p %d ", (const void *)tree->root, node_true(spec, "recurseSubmodules"));
    if (sparse)
        node_write_json(&key, sparse);
    buf_printf(&key, "\n%s", node_str(spec, "ignore"));
    if (!map_has(renderer_memo(renderer, "artifacts"), key.data)) {
        ArtifactFilter *filter = filter_new(arena, tree, artifact_rules(renderer, tree, spec));
        filter->submodules =
            node_true(spec, "recurseSubmodules") || node_items(node_get(spec, "include"))->len > 0;
        vec_each (dir, node_items(sparse))
            vec_push(arena, &filter->sparse, path_confine(arena, node_str(dir, "")));
        map_put(arena, renderer_memo(renderer, "artifacts"), key.data, apply_filter(arena, filter));
    }
    return map_get(renderer_memo(renderer, "artifacts"), key.data);
}
