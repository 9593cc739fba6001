#include "kpt/pipeline.h"

#include "base/path.h"
#include "base/text.h"
#include "model/object.h"

#define FUNCTIONS_DIR "functions"

static const char *scope_of_config(Arena *arena, const char *path) {
    const char *dir = path_dir(arena, path);
    return str_eq(path_base(dir), FUNCTIONS_DIR) ? path_dir(arena, dir) : dir;
}

/* kpt 1 takes no notice of function annotations. */
static bool is_in_v1_package(Arena *arena, const Snapshot *tree, const char *path) {
    Strings above = packages_above(arena, tree, path);
    return above.len && kptfile_generation(package_kptfile(arena, tree, above.items[0])) == GENERATION_V1;
}

static bool declares_function(Arena *arena, const Snapshot *tree, const char *path) {
    return function_configs_in(arena, tree, path).len && !is_in_v1_package(arena, tree, path);
}

static bool holds_function(Arena *arena, const Snapshot *tree, const char *dir) {
    const Entries *entries = snapshot_list(tree, dir);
    for (size_t i = 0; entries && i < entries->len; i++)
        if (declares_function(arena, tree, path_join(arena, dir, entries->items[i]->name)))
            return true;
    return false;
}

static bool has_functions(Arena *arena, const Snapshot *tree, const char *dir, Generation generation) {
    if (generation == GENERATION_V0)
        return holds_function(arena, tree, dir) ||
               holds_function(arena, tree, path_join(arena, dir, FUNCTIONS_DIR));
    const Node *kptfile = package_kptfile(arena, tree, dir);
    return kptfile_generation(kptfile) == GENERATION_V1 &&
           (node_items(node_at(kptfile, "pipeline.mutators"))->len ||
            node_items(node_at(kptfile, "pipeline.validators"))->len);
}

typedef struct {
    Arena *arena;
    const Snapshot *tree;
    Generation generation;
    Map outermost; /* by directory: the result of outermost_scope */
} UnitFinder;

/* A parent's functions may override a child's, so a child is never judged without them. */
static const char *outermost_scope(UnitFinder *finder, const char *dir) {
    if (!map_has(&finder->outermost, dir)) {
        const char *scope = *dir ? outermost_scope(finder, path_dir(finder->arena, dir)) : NULL;
        if (!scope && has_functions(finder->arena, finder->tree, dir, finder->generation))
            scope = dir;
        map_put(finder->arena, &finder->outermost, dir, scope);
    }
    return map_get(&finder->outermost, dir);
}

static void add_units(UnitFinder *finder, const Strings *paths, KptUnits *units) {
    Map added = {0};
    vec_each (path, paths) {
        if (!package_reads(finder->generation, path_base(path)) && !str_eq(path_base(path), KPTFILE))
            continue;
        const char *dir = outermost_scope(finder, path_dir(finder->arena, path));
        if (dir && map_add(finder->arena, &added, dir, NULL))
            vec_push(finder->arena, units, (KptUnit){dir, finder->generation});
    }
}

KptUnits units_touched(Arena *arena, const Snapshot *tree, const FileChanges *files) {
    Strings paths = {0};
    vec_each (file, files)
        if (packages_above(arena, tree, file.path).len || function_configs_in(arena, tree, file.path).len)
            vec_push(arena, &paths, file.path);
    KptUnits units = {0};
    add_units(&(UnitFinder){.arena = arena, .tree = tree, .generation = GENERATION_V0}, &paths, &units);
    add_units(&(UnitFinder){.arena = arena, .tree = tree, .generation = GENERATION_V1}, &paths, &units);
    return units;
}

const char *unit_command(Arena *arena, KptUnit unit) {
    const char *dir = *unit.dir == '-' ? str_format(arena, "./%s", unit.dir) : path_display(unit.dir);
    return str_format(arena, "kpt fn %s %s", unit.generation == GENERATION_V0 ? "run" : "render",
                      text_shell_word(arena, dir));
}

const Node *function_spec(Arena *arena, const Node *annotation, Error *err) {
    const Node *spec =
        document_read(arena, bytes_of(node_str(annotation, "")), node_location(annotation), 0, err);
    if (*node_str(spec, "container.image") || *node_str(spec, "exec.path") || node_get(spec, "starlark"))
        return spec;
    error_set(err, ERROR_INVALID, node_location(annotation),
              "the function annotation must be a string of YAML with container.image, exec.path or starlark");
    return NULL;
}

static size_t depth_of(const char *dir) {
    size_t depth = *dir != '\0';
    for (; *dir; dir++)
        depth += *dir == '/';
    return depth;
}

static int deepest_first(const void *left, const void *right) {
    const FunctionStep *a = left, *b = right;
    size_t a_depth = depth_of(a->scope), b_depth = depth_of(b->scope);
    if (a_depth != b_depth)
        return a_depth > b_depth ? -1 : 1;
    int order = strcmp(a->at.file, b->at.file);
    return order ? order : a->at.line - b->at.line;
}

static bool read_annotations(Arena *arena, const Snapshot *tree, const Strings *files, Pipeline *pipeline,
                             Error *err) {
    vec_each (path, files) {
        Nodes configs = function_configs_in(arena, tree, path);
        if (configs.len == 0 || is_in_v1_package(arena, tree, path))
            continue;
        vec_each (config, &configs) {
            const Node *spec = function_spec(arena, function_annotation(config), err);
            if (!spec)
                return false;
            const char *image = node_str(spec, "container.image");
            vec_push(arena, pipeline,
                     (FunctionStep){.name = str_or(image, str_or(node_str(spec, "exec.path"), "starlark")),
                                    .has_image = *image,
                                    .config = config,
                                    .scope = scope_of_config(arena, path),
                                    .at = node_location(config)});
        }
    }
    vec_sort(pipeline, deepest_first);
    return true;
}

const Node *config_at_path(Arena *arena, const Snapshot *tree, const char *dir, const Node *path,
                           Error *err) {
    const char *text = node_str(path, ""), *file = path_join(arena, dir, text), *fault = NULL;
    Bytes content;
    Nodes found = {0};
    if (path_escapes(path_clean(arena, text))) {
        fault = "leaves the package";
    } else if (!snapshot_read(tree, file, &content)) {
        fault = "names no file";
    } else {
        const Documents *documents = snapshot_documents(tree, file, err);
        if (!documents)
            return NULL;
        vec_each (document, &documents->roots)
            if (!node_is_nil(document))
                vec_push(arena, &found, document);
        const Node *only = found.len == 1 ? found.items[0] : NULL;
        if (*node_str(only, "apiVersion") && *node_str(only, "kind") && *node_str(only, "metadata.name"))
            return only;
        fault = "must hold exactly one object, with apiVersion, kind and metadata.name";
    }
    error_set(err, ERROR_INVALID, node_location(path), "configPath '%s' %s", text, fault);
    return NULL;
}

static const Node *config_of_map(Arena *arena, const Node *data) {
    Node *config = node_new(arena, NODE_MAP, node_location(data));
    node_set_string(arena, config, "apiVersion", "v1");
    node_set_string(arena, config, "kind", "ConfigMap");
    node_set_string(arena, node_ensure_map(arena, config, "metadata"), "name", "function-input");
    Fields *fields = &node_ensure_map(arena, config, "data")->map;
    vec_each (field, node_fields(data))
        vec_push(arena, fields,
                 (Field){field.key,
                         node_new_string(arena, node_str(field.value, ""), node_location(field.value)),
                         field.line, NODE_STRING});
    return config;
}

static bool add_steps(Arena *arena, const Snapshot *tree, const char *dir, const Node *functions,
                      bool validates, Pipeline *pipeline, Error *err) {
    vec_each (function, node_items(functions)) {
        const char *image = node_str(function, "image"), *exec = node_str(function, "exec");
        if (!*image == !*exec)
            return fail_at(err, node_location(function), "a function needs either image or exec");
        FunctionStep step = {.name = str_or(image, exec),
                             .has_image = *image,
                             .scope = dir,
                             .selectors = node_get(function, "selectors"),
                             .exclusions = node_get(function, "exclude"),
                             .validates = validates,
                             .at = node_location(function)};
        if (*image && *node_str(function, "tag") && !strpbrk(path_base(image), ":@"))
            step.name = str_format(arena, "%s:%s", image, node_str(function, "tag"));
        if (*node_str(function, "configPath")) {
            if (!(step.config = config_at_path(arena, tree, dir, node_get(function, "configPath"), err)))
                return false;
        } else if (node_fields(node_get(function, "configMap"))->len) {
            step.config = config_of_map(arena, node_get(function, "configMap"));
        }
        vec_push(arena, pipeline, step);
    }
    return true;
}

/* Part by part, and a directory after all that is below it. */
static int children_first(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    if (path_within(a, b) || path_within(b, a))
        return (strlen(a) < strlen(b)) - (strlen(a) > strlen(b));
    while (*a == *b)
        a++, b++;
    return (*a == '/' ? 0 : (unsigned char)*a) - (*b == '/' ? 0 : (unsigned char)*b);
}

static int parents_first(const void *left, const void *right) {
    size_t a = depth_of(*(const char *const *)left), b = depth_of(*(const char *const *)right);
    return a == b ? children_first(left, right) : (a > b) - (a < b);
}

static bool read_kptfiles(Arena *arena, const Snapshot *tree, const char *root, const Strings *files,
                          Pipeline *pipeline, Error *err) {
    Strings dirs = {0};
    vec_each (path, files)
        if (str_eq(path_base(path), KPTFILE))
            vec_push(arena, &dirs, path_dir(arena, path));
    bool top_down =
        str_eq(manifest_annotation(package_kptfile(arena, tree, root), "kpt.dev/bfs-rendering"), "true");
    vec_sort(&dirs, top_down ? parents_first : children_first);
    vec_each (dir, &dirs) {
        const Node *lists = node_get(package_kptfile(arena, tree, dir), "pipeline");
        if (!add_steps(arena, tree, dir, node_get(lists, "mutators"), false, pipeline, err) ||
            !add_steps(arena, tree, dir, node_get(lists, "validators"), true, pipeline, err))
            return false;
    }
    return true;
}

bool pipeline_read(Arena *arena, const Snapshot *tree, KptUnit unit, const Strings *files, Pipeline *pipeline,
                   Error *err) {
    return unit.generation == GENERATION_V0 ? read_annotations(arena, tree, files, pipeline, err)
                                            : read_kptfiles(arena, tree, unit.dir, files, pipeline, err);
}

static bool pairs_match(const Node *wanted, const Node *actual) {
    vec_each (pair, node_fields(wanted))
        if (!str_eq(node_str(pair.value, ""), node_text(node_get(actual, pair.key))))
            return false;
    return true;
}

static bool selector_is_empty(const Node *selector) {
    vec_each (field, node_fields(selector))
        if (*node_str(field.value, "") || node_fields(field.value)->len)
            return false;
    return true;
}

static bool selector_matches(const Node *selector, const Node *object) {
    static const char *const fields[][2] = {{"apiVersion", "apiVersion"},
                                            {"kind", "kind"},
                                            {"name", "metadata.name"},
                                            {"namespace", "metadata.namespace"}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *wanted = node_str(selector, fields[i][0]);
        if (*wanted && !str_eq(wanted, node_str(object, fields[i][1])))
            return false;
    }
    return pairs_match(node_get(selector, "labels"), node_at(object, "metadata.labels")) &&
           pairs_match(node_get(selector, "annotations"), node_at(object, "metadata.annotations"));
}

/* kpt 0 compares directories as text, so the scope `app` takes in `app2`. */
static bool is_in_scope(KptUnit unit, const char *scope, const char *path) {
    const char *rest = str_after(path, scope);
    return path_within(scope, path) || (unit.generation == GENERATION_V0 && rest && strchr(rest, '/'));
}

bool step_selects(KptUnit unit, const FunctionStep *step, const Item *item) {
    if (!is_in_scope(unit, step->scope, item->path))
        return false;
    vec_each (exclusion, node_items(step->exclusions))
        if (!selector_is_empty(exclusion) && selector_matches(exclusion, item->node))
            return false;
    vec_each (selector, node_items(step->selectors))
        if (selector_matches(selector, item->node))
            return true;
    return node_items(step->selectors)->len == 0;
}
