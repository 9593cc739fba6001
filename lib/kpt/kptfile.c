#include "kpt/kptfile.h"

#include "base/path.h"
#include "base/regex.h"
#include "kpt/fields.h"
#include "kpt/pipeline.h"
#include "kpt/upstream.h"
#include "sources/files.h"

#define NAME_PART "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
#define IMAGE_REFERENCE                                                                                      \
    "^(?:[a-zA-Z0-9][a-zA-Z0-9.-]*(?::[0-9]+)?/)?" NAME_PART "(?:/" NAME_PART ")*"                           \
    "(?::\\w[\\w.-]{0,127})?(?:@[a-z0-9]+:[a-fA-F0-9]{32,})?\\z"

typedef struct {
    Arena *arena;
    const Snapshot *tree;
    const char *dir;
    const Node *kptfile;
    KptProblems *problems;
} KptfileChecker;

bool is_image_reference(Arena *arena, const char *text) {
    Error err = error_in(arena);
    return regex_matches(regex_compile(arena, IMAGE_REFERENCE, NOWHERE, &err), text);
}

static void warn(const KptfileChecker *checker, const Node *at, const char *message, const char *fix) {
    vec_push(checker->arena, checker->problems, (KptProblem){node_location(at), false, message, fix});
}

static void require(const KptfileChecker *checker, const Node *map, const char *path,
                    const char *const *keys) {
    for (; *keys; keys++)
        if (!*node_str(map, *keys))
            kpt_add_refusal(checker->arena, checker->problems, node_location(map), "%s.%s is missing", path,
                            *keys);
}

static const char *bare_repo(Arena *arena, const char *repo) {
    const char *clean = path_confine(arena, repo);
    return str_ends(clean, ".git") ? str_copy_n(arena, clean, strlen(clean) - strlen(".git")) : clean;
}

/* kpt writes the ref of a package that is tagged on its own as DIRECTORY/REF. */
static bool same_ref(Arena *arena, Upstream declared, Upstream fetched) {
    return !*declared.ref || str_eq(declared.ref, fetched.ref) || str_eq(declared.ref, fetched.commit) ||
           str_ends(fetched.ref, str_format(arena, "/%s", declared.ref));
}

static void compare_upstreams(const KptfileChecker *checker, const char *what, const Node *git,
                              Upstream fetched, const char *fix) {
    Arena *arena = checker->arena;
    Upstream declared = upstream_read(arena, git);
    const char *key = NULL, *wanted = NULL, *found = NULL;
    if (!str_eq(bare_repo(arena, declared.repo), bare_repo(arena, fetched.repo)))
        key = "repo", wanted = declared.repo, found = fetched.repo;
    else if (!str_eq(path_confine(arena, declared.directory), path_confine(arena, fetched.directory)))
        key = "directory", wanted = declared.directory, found = fetched.directory;
    else if (!same_ref(arena, declared, fetched))
        key = "ref", wanted = declared.ref, found = fetched.ref;
    if (key)
        warn(checker, node_get(git, key) ? node_get(git, key) : git,
             str_format(arena, "%s is declared with %s %s, but what was fetched records %s", what, key,
                        wanted, str_or(found, "none")),
             fix);
}

/* `kpt pkg get` into a package's own directory leaves a copy of that package's Kptfile. */
static bool repeats_parent(const KptfileChecker *checker, const char *name) {
    const Node *parent =
        str_eq(path_base(checker->dir), name)
            ? package_kptfile(checker->arena, checker->tree, path_dir(checker->arena, checker->dir))
            : NULL;
    return parent && str_eq(node_str(parent, "metadata.name"), node_str(checker->kptfile, "metadata.name"));
}

static void check_dependency(const KptfileChecker *checker, const Node *dependency, const char *path) {
    Arena *arena = checker->arena;
    const char *name = node_str(dependency, "name"), *dir = path_join(arena, checker->dir, name);
    const char *what = str_format(arena, "dependency %s", name);
    const char *sync = "run `kpt pkg sync` and then the functions, or correct the dependency";
    bool exists = snapshot_list(checker->tree, dir) != NULL;
    if (node_true(dependency, "ensureNotExists")) {
        if (exists)
            warn(checker, dependency, str_format(arena, "%s has ensureNotExists, but %s exists", what, dir),
                 sync);
        return;
    }
    require(checker, dependency, path, WORDS("git.repo", "git.directory", "git.ref"));
    const Node *child = package_kptfile(arena, checker->tree, dir);
    if (!exists && repeats_parent(checker, name))
        warn(checker, dependency,
             str_format(arena,
                        "%s is missing: there is no directory %s, and this Kptfile repeats its parent's",
                        what, dir),
             "remove the dependencies that were copied from the parent, and give this package its own name");
    else if (!exists)
        warn(checker, dependency, str_format(arena, "%s is missing: there is no directory %s", what, dir),
             sync);
    else if (!snapshot_find(checker->tree, path_join(arena, dir, KPTFILE)))
        kpt_add_refusal(arena, checker->problems, node_location(dependency), "%s has no Kptfile in %s", what,
                        dir);
    else if (child && node_get(dependency, "git"))
        compare_upstreams(checker, what, node_get(dependency, "git"), upstream_fetched(arena, child), sync);
}

static void check_function(const KptfileChecker *checker, const Node *function, const char *path) {
    Arena *arena = checker->arena;
    Location at = node_location(function);
    const char *image = node_str(function, "image");
    if (!*image == !*node_str(function, "exec"))
        kpt_add_refusal(arena, checker->problems, at, "%s has %s", path,
                        *image ? "both image and exec" : "neither image nor exec");
    else if (*image && !is_image_reference(arena, image))
        kpt_add_refusal(arena, checker->problems, at, "%s.image '%s' is no image reference", path, image);
    if (!*node_str(function, "configPath"))
        return;
    Error err = error_in(arena);
    if (node_fields(node_get(function, "configMap"))->len)
        kpt_add_refusal(arena, checker->problems, at, "%s has both configMap and configPath", path);
    else if (!config_at_path(arena, checker->tree, checker->dir, node_get(function, "configPath"), &err))
        kpt_add_refusal(arena, checker->problems, err.at, "%s", err.message);
}

static void check_each(const KptfileChecker *checker, const char *path,
                       void (*check)(const KptfileChecker *checker, const Node *item, const char *path)) {
    vec_each (item, node_items(node_at(checker->kptfile, path)))
        if (item->kind == NODE_MAP)
            check(checker, item, str_format(checker->arena, "%s[%zu]", path, item_index));
}

static void check_condition(const KptfileChecker *checker, const Node *condition, const char *path) {
    if (str_eq(node_str(condition, "type"), "Rendered") && str_eq(node_str(condition, "status"), "False"))
        warn(checker, condition, str_format(checker->arena, "%s says that the last render failed", path),
             "run `kpt fn render` until it succeeds, and commit the result");
}

static void check_v1(const KptfileChecker *checker) {
    check_each(checker, "pipeline.mutators", check_function);
    check_each(checker, "pipeline.validators", check_function);
    check_each(checker, "status.conditions", check_condition);
    const Node *declared = node_at(checker->kptfile, "upstream.git");
    if (declared && node_at(checker->kptfile, "upstreamLock.git"))
        compare_upstreams(checker, "upstream", declared, upstream_fetched(checker->arena, checker->kptfile),
                          "run `kpt pkg update` and then `kpt fn render`, or correct upstream");
    const Node *inventory = node_get(checker->kptfile, "inventory");
    if (node_fields(inventory)->len)
        require(checker, inventory, "inventory", WORDS("namespace", "name", "inventoryID"));
}

void package_check(Arena *arena, const Snapshot *tree, const char *dir, KptProblems *problems) {
    const char *path = path_join(arena, dir, KPTFILE);
    Error err = error_in(arena);
    if (!snapshot_documents(tree, path, &err)) {
        if (!conflict_line(arena, tree, path))
            kpt_add_refusal(arena, problems, err.at, "the Kptfile does not parse: %s", err.message);
        return;
    }
    KptfileChecker checker = {arena, tree, dir, package_kptfile(arena, tree, dir), problems};
    Generation generation = kptfile_generation(checker.kptfile);
    if (generation == GENERATION_UNKNOWN) {
        kpt_add_refusal(arena, problems, (Location){path, 1}, "apiVersion is '%s', but must be %s",
                        node_str(checker.kptfile, "apiVersion"), "kpt.dev/v1 or kpt.dev/v1alpha1");
        return;
    }
    kptfile_check_fields(arena, checker.kptfile, problems);
    if (generation == GENERATION_V0)
        check_each(&checker, "dependencies", check_dependency);
    else
        check_v1(&checker);
}

/* Returns the field that `key` was probably mistyped as, or NULL. */
static const Field *mistyped_as(const Node *map, const char *key) {
    vec_each_ref (field, node_fields(map))
        if (!str_eq(field->key, key) && str_distance(field->key, key) <= 2)
            return field;
    return NULL;
}

static void check_config_head(Arena *arena, const Node *config, KptProblems *problems) {
    Strings missing = {0};
    KptProblem problem = {.at = node_location(config),
                          .fix = "complete it, or any build that includes this file fails"};
    for (const char *const *key = WORDS("apiVersion", "kind"); *key; key++) {
        if (*node_str(config, *key))
            continue;
        const Field *typo = mistyped_as(config, *key);
        vec_push(arena, &missing, typo ? str_format(arena, "%s (but a field %s)", *key, typo->key) : *key);
        problem.at = typo ? field_location(typo) : problem.at;
        problem.refused = true;
    }
    if (!*node_str(config, "metadata.name"))
        vec_push(arena, &missing, "metadata.name");
    problem.message = str_format(arena, "a function config has no %s", str_join(arena, &missing, " and no "));
    if (missing.len)
        vec_push(arena, problems, problem);
}

void function_configs_check(Arena *arena, const Snapshot *tree, const char *path, KptProblems *problems) {
    Nodes configs = function_configs_in(arena, tree, path);
    vec_each (config, &configs) {
        Error err = error_in(arena);
        if (!function_spec(arena, function_annotation(config), &err))
            kpt_add_refusal(arena, problems, err.at, "%s", err.message);
        check_config_head(arena, config, problems);
    }
}

int conflict_line(Arena *arena, const Snapshot *tree, const char *path) {
    const Entry *file = snapshot_find(tree, path);
    if (!file || file->kind != ENTRY_FILE || !file_mentions(file, "\n>>>>>>>"))
        return 0;
    Strings lines = str_split(arena, entry_read(file).data, '\n');
    vec_each (line, &lines)
        if (str_starts(line, "<<<<<<<"))
            return (int)line_index + 1;
    return 0;
}
