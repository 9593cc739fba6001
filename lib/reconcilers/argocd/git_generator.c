/* The git generator: a row for each directory that its globs match, or for each map in the files. */
#include "base/attempt.h"
#include "base/glob.h"
#include "base/limits.h"
#include "base/path.h"
#include "reconcilers/argocd/generators.h"

typedef struct {
    Generation *generation;
    Arena *arena;
    const Node *generator;
    const Snapshot *files;
} GitSearch;

static bool matches_directory(Arena *arena, const char *glob, const char *path) {
    Strings wanted = str_split(arena, glob, '/'), parts = str_split(arena, path, '/');
    for (size_t i = 0; wanted.len == parts.len && i < parts.len; i++)
        if (!glob_matches(wanted.items[i], parts.items[i]))
            return false;
    return wanted.len == parts.len;
}

/* No `*` crosses a slash, and hidden directories are left out. */
static void find_directories(const GitSearch *search, const char *glob, Map *found) {
    Strings parts = str_split(search->arena, glob, '/'), dirs = {0};
    vec_push(search->arena, &dirs, "");
    vec_each (part, &parts) {
        Strings below = {0};
        vec_each (dir, &dirs) {
            const Entries *entries = snapshot_list(search->files, dir);
            attempt_steps(entries ? entries->len : 0);
            for (size_t i = 0; entries && i < entries->len; i++) {
                const Entry *entry = entries->items[i];
                if ((entry->kind == ENTRY_DIR || entry->kind == ENTRY_SUBMODULE) && *entry->name != '.' &&
                    glob_matches(part, entry->name))
                    vec_push(search->arena, &below, path_join(search->arena, dir, entry->name));
            }
        }
        dirs = below;
    }
    vec_each (dir, &dirs)
        map_put(search->arena, found, dir, NULL);
}

/* By default the glob is a pathspec of git's: `*` crosses slashes, and a directory stands for all in it. */
static bool matches_file(const GitSearch *search, const char *glob, const char *path) {
    glob = str_replace(search->arena, path_clean(search->arena, glob), "[!", "[^");
    if (search->generation->globs_by_parts)
        return glob_matches_path(search->arena, glob, path);
    return path_within(glob, path) || glob_matches(glob, path);
}

static void find_files_below(const GitSearch *search, const char *glob, const char *dir, int depth,
                             Map *found) {
    if (depth > limits.nesting)
        abandon(ERROR_LIMIT, "directories are nested more than %lld deep (limits.nesting)",
                (long long)limits.nesting);
    const Entries *entries = snapshot_list(search->files, dir);
    for (size_t i = 0; entries && i < entries->len; i++) {
        const char *path = path_join(search->arena, dir, entries->items[i]->name);
        attempt_steps(1);
        if (entries->items[i]->kind == ENTRY_DIR)
            find_files_below(search, glob, path, depth + 1, found);
        else if (matches_file(search, glob, path))
            map_put(search->arena, found, path, NULL);
    }
}

static void find_files(const GitSearch *search, const char *glob, Map *found) {
    const char *clean = path_confine(search->arena, glob);
    size_t literal = strcspn(clean, "*?[{\\");
    const Entry *named = clean[literal] ? NULL : snapshot_find(search->files, clean);
    const char *slash = memrchr(clean, '/', literal);
    if (named && named->kind == ENTRY_FILE)
        map_put(search->arena, found, clean, NULL);
    else if (named || clean[literal])
        find_files_below(
            search, glob,
            named ? clean : str_copy_n(search->arena, clean, slash ? (size_t)(slash - clean) : 0), 0, found);
}

/* An exclusion wins, wherever it stands in the list. */
static Strings find_paths(const GitSearch *search, const Nodes *globs, bool directories) {
    Map found = {0};
    vec_each (item, globs) {
        const char *glob = node_str(item, "path");
        if (!glob_is_well_formed(glob))
            rendering_remark(
                search->generation->rendering, REMARK_FAULT, node_location(item), glob,
                str_format(search->arena, "%s is no valid glob, so Argo CD matches nothing with it", glob));
        else if (!node_true(item, "exclude"))
            (directories ? find_directories : find_files)(search, glob, &found);
    }
    Strings paths = {0};
    vec_each (entry, &found) {
        bool excluded = false;
        attempt_steps(globs->len);
        vec_each (item, globs)
            excluded |= node_true(item, "exclude") &&
                        (directories ? matches_directory(search->arena, node_str(item, "path"), entry.key)
                                     : matches_file(search, node_str(item, "path"), entry.key));
        if (!excluded)
            vec_push(search->arena, &paths, entry.key);
    }
    strings_sort(&paths);
    return paths;
}

/* `file` is NULL for a directory. */
static void add_path(const GitSearch *search, Node *parameters, const char *dir, const char *file) {
    Arena *arena = search->arena;
    const char *prefix = node_str(search->generator, "pathParamPrefix");
    Location at = node_location(parameters);
    Node *path = node_new(arena, NODE_MAP, at), *segments = node_new(arena, NODE_LIST, at);
    node_set_string(arena, path, "basename", path_base(dir));
    node_set_string(arena, path, "basenameNormalized", normalize_name(arena, path_base(dir)));
    if (file) {
        node_set_string(arena, path, "filename", file);
        node_set_string(arena, path, "filenameNormalized", normalize_name(arena, file));
    }
    Strings parts = str_split(arena, dir, '/');
    if (expander_is_flat(&search->generation->expander)) {
        const char *name = *prefix ? str_concat(arena, WORDS(prefix, ".path")) : "path";
        node_set_string(arena, parameters, name, dir);
        flatten_parameters(arena, parameters, name, path);
        vec_each (part, &parts)
            node_set_string(arena, parameters, str_format(arena, "%s[%zu]", name, part_index), part);
        return;
    }
    vec_each (part, &parts)
        node_append(arena, segments, node_new_string(arena, part, at));
    node_set_string(arena, path, "path", dir);
    node_set(arena, path, "segments", segments);
    if (*prefix)
        node_set(arena, parameters, prefix, node_new(arena, NODE_MAP, at));
    node_set(arena, *prefix ? node_get(parameters, prefix) : parameters, "path", path);
}

static bool add_file(const GitSearch *search, const char *path, Rows *rows) {
    Arena *arena = search->arena;
    Rendering *rendering = search->generation->rendering;
    Bytes text;
    if (!snapshot_read(search->files, path, &text))
        return true;
    Location at = {snapshot_find(search->files, path)->origin, 1};
    vec_push(arena, &rendering->inclusions, (Inclusion){at.file, node_location(search->generator)});
    Node *document = document_read(arena, text, at, READ_KUBECTL | READ_LAST_KEY_WINS, rendering->err);
    if (!document)
        return false;
    const Nodes *maps = node_is(document, NODE_LIST) ? &document->list : &(Nodes){&document, 1, 1};
    vec_each (map, maps) {
        if (!node_is(map, NODE_MAP) && !node_is_nil(map))
            return fail_at(rendering->err, node_location(map),
                           "a file that a git generator matches must hold a map or a list of maps, not %s",
                           node_kind_name(map));
        bool flat = expander_is_flat(&search->generation->expander);
        Node *parameters = flat || node_is_nil(map) ? node_new(arena, NODE_MAP, at) : map;
        if (flat)
            flatten_parameters(arena, parameters, "", map);
        add_path(search, parameters, path_display(path_dir(arena, path)), path_base(path));
        if (!generator_add_row(search->generation, search->generator, (Row){parameters, false}, rows))
            return false;
    }
    return true;
}

static bool add_directory(const GitSearch *search, const char *dir, Rows *rows) {
    Node *parameters = node_new(search->arena, NODE_MAP, node_location(search->generator));
    add_path(search, parameters, dir, NULL);
    return generator_add_row(search->generation, search->generator, (Row){parameters, false}, rows);
}

/* NULL if a template made its repoURL or its revision. */
static const Checkout *checkout_of(const Generation *generation, const Node *generator) {
    vec_each (checkout, generation->checkouts)
        if (str_eq(checkout->url, node_str(generator, "repoURL")) &&
            str_eq(checkout->revision, node_str(generator, "revision")))
            return checkout;
    return NULL;
}

/* Flux leaves a variable as it is written if git does not hold it. */
static bool has_variable(const Node *globs) {
    vec_each (item, node_items(globs))
        if (strstr(node_str(item, "path"), "${"))
            return true;
    return false;
}

bool git_generator_run(Generation *generation, const Node *generator, Rows *rows) {
    Rendering *rendering = generation->rendering;
    const Checkout *checkout = checkout_of(generation, generator);
    bool directories = node_items(node_get(generator, "directories"))->len > 0;
    const Node *globs = node_get(generator, directories ? "directories" : "files");
    if (node_items(globs)->len == 0)
        return fail_at(rendering->err, node_location(generator),
                       "a git generator needs directories or files");
    if (checkout && !checkout->files)
        return generator_add_stand_in(generation, generator, checkout->subject, checkout->why, rows);
    if (!checkout || has_unknown(globs) || has_variable(globs)) {
        vec_each (item, &globs->list)
            rendering_may_read(rendering, node_location(item), node_str(item, "path"), false);
        return generator_add_stand_in(generation, generator, UNSEEN_PROGRAM "git",
                                      "what its git generator reads depends on what git does not show", rows);
    }
    GitSearch search = {generation, rendering->arena, generator, rendering_files_of(rendering, checkout)};
    Strings paths = find_paths(&search, &globs->list, directories);
    vec_each (path, &paths)
        if (!(directories ? add_directory : add_file)(&search, path, rows))
            return false;
    return true;
}
