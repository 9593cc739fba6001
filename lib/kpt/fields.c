#include "kpt/fields.h"

#include "yaml/scalar.h"

typedef enum { TYPE_TEXT, TYPE_BOOL, TYPE_PAIRS, TYPE_MAP, TYPE_ANY } KptfileFieldType;

typedef struct FieldRule FieldRule;

struct FieldRule {
    const char *key;
    KptfileFieldType type;
    bool list, required;
    const FieldRule *fields;    /* of a TYPE_MAP */
    const char *const *choices; /* of a TYPE_TEXT */
};

/* clang-format off */
#define TEXT(name) {.key = (name)}
#define REQUIRED(name) {.key = (name), .required = true}
#define TEXTS(name) {.key = (name), .list = true}
#define CHOICE(name, ...) {.key = (name), .choices = WORDS(__VA_ARGS__)}
#define KIND {.key = "kind", .required = true, .choices = WORDS(KPTFILE)}
#define OF(name, kind) {.key = (name), .type = (kind)}
#define MAP(name, rules) {.key = (name), .type = TYPE_MAP, .fields = (rules)}
#define MAPS(name, rules) {.key = (name), .type = TYPE_MAP, .list = true, .fields = (rules)}
#define RULES(name, ...) static const FieldRule name[] = {__VA_ARGS__, {0}}

RULES(metadata, TEXT("name"), TEXT("namespace"), OF("labels", TYPE_PAIRS), OF("annotations", TYPE_PAIRS));
RULES(inventory, TEXT("namespace"), TEXT("name"), TEXT("inventoryID"), OF("labels", TYPE_PAIRS),
      OF("annotations", TYPE_PAIRS));
RULES(fetched_git, TEXT("repo"), TEXT("directory"), TEXT("ref"), TEXT("commit"));

RULES(v0_stdin, TEXT("filenamePattern"), TEXT("original"));
RULES(v0_upstream, CHOICE("type", "git", "stdin"), MAP("git", fetched_git), MAP("stdin", v0_stdin));
RULES(v0_about, TEXT("url"), TEXT("email"), TEXT("license"), TEXT("version"), TEXTS("tags"), TEXT("man"),
      TEXT("shortDescription"));
RULES(v0_function, TEXT("image"), OF("config", TYPE_ANY));
RULES(v0_dependency, REQUIRED("name"), CHOICE("type", "git", "stdin"), MAP("git", fetched_git),
      MAP("stdin", v0_stdin), OF("ensureNotExists", TYPE_BOOL), OF("autoSet", TYPE_BOOL),
      CHOICE("updateStrategy", "fast-forward", "force-delete-replace", "alpha-git-patch", "resource-merge"),
      MAPS("functions", v0_function));
RULES(v0_script, TEXT("name"), TEXT("path"));
RULES(v0_functions, OF("autoRunStarlark", TYPE_BOOL), MAPS("starlarkFunctions", v0_script));
RULES(v0, TEXT("apiVersion"), KIND, MAP("metadata", metadata),
      MAP("upstream", v0_upstream), MAP("packageMetadata", v0_about), MAPS("dependencies", v0_dependency),
      OF("openAPI", TYPE_ANY), MAP("functions", v0_functions), MAP("inventory", inventory));

RULES(v1_git, TEXT("repo"), TEXT("directory"), TEXT("ref"));
RULES(v1_upstream, TEXT("type"), MAP("git", v1_git),
      CHOICE("updateStrategy", "resource-merge", "fast-forward", "force-delete-replace", "copy-merge"));
RULES(v1_lock, TEXT("type"), MAP("git", fetched_git), OF("generic", TYPE_PAIRS));
RULES(v1_gate, TEXT("conditionType"));
RULES(v1_info, TEXT("site"), TEXTS("emails"), TEXT("license"), TEXT("licenseFile"), TEXT("description"),
      TEXTS("keywords"), TEXT("man"), MAPS("readinessGates", v1_gate));
RULES(v1_selector, TEXT("apiVersion"), TEXT("kind"), TEXT("name"), TEXT("namespace"), OF("labels", TYPE_PAIRS),
      OF("annotations", TYPE_PAIRS));
RULES(v1_function, TEXT("image"), TEXT("exec"), TEXT("tag"), TEXT("name"), TEXT("configPath"),
      OF("configMap", TYPE_PAIRS), MAPS("selectors", v1_selector), MAPS("exclude", v1_selector));
RULES(v1_pipeline, MAPS("mutators", v1_function), MAPS("validators", v1_function));
RULES(v1, TEXT("apiVersion"), KIND, MAP("metadata", metadata),
      MAP("upstream", v1_upstream), MAP("upstreamLock", v1_lock), MAP("info", v1_info),
      MAP("pipeline", v1_pipeline), MAP("inventory", inventory), OF("status", TYPE_ANY));
/* clang-format on */

void kpt_add_refusal(Arena *arena, KptProblems *problems, Location at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = str_vformat(arena, format, args);
    va_end(args);
    vec_push(arena, problems,
             (KptProblem){at, true, message, "correct it, since kpt refuses the package as it is"});
}

static void check_value(Arena *arena, const FieldRule *rule, const Node *value, const char *path,
                        KptProblems *problems);

static void check_field(Arena *arena, const FieldRule *rule, const Node *value, const char *path,
                        KptProblems *problems) {
    if (!rule->list)
        check_value(arena, rule, value, path, problems);
    else if (value->kind != NODE_LIST && value->kind != NODE_NULL)
        kpt_add_refusal(arena, problems, node_location(value), "%s must be a list, not %s", path,
                        node_kind_name(value));
    else
        vec_each (item, node_items(value))
            check_value(arena, rule, item, str_format(arena, "%s[%zu]", path, item_index), problems);
}

static void check_map(Arena *arena, const FieldRule *rules, const Node *map, const char *path,
                      KptProblems *problems) {
    const char *prefix = *path ? str_format(arena, "%s.", path) : "";
    Strings keys = {0};
    for (const FieldRule *rule = rules; rule->key; rule++) {
        vec_push(arena, &keys, rule->key);
        if (rule->required && !*node_str(map, rule->key))
            kpt_add_refusal(arena, problems, node_location(map), "%s%s is missing", prefix, rule->key);
    }
    vec_push(arena, &keys, NULL);
    vec_each (field, node_fields(map)) {
        int index = str_index(field.key, keys.items);
        if (index >= 0)
            check_field(arena, &rules[index], field.value, str_format(arena, "%s%s", prefix, field.key),
                        problems);
        else
            vec_push(arena, problems,
                     (KptProblem){
                         field_location(&field), true,
                         str_format(arena, "%s%s is an unknown field", prefix, field.key),
                         str_format(arena, "remove it, or write %s", str_nearest(field.key, keys.items))});
    }
}

static void check_value(Arena *arena, const FieldRule *rule, const Node *value, const char *path,
                        KptProblems *problems) {
    static const char *const type_names[] = {"a string", "true or false", "a map", "a map"};
    if (rule->type == TYPE_ANY || node_is_nil(value))
        return;
    bool fits = rule->type == TYPE_TEXT ? node_is_scalar(value)
                : rule->type == TYPE_BOOL
                    ? value->kind == NODE_BOOL || scalar_old_boolean(node_str(value, ""))
                    : value->kind == NODE_MAP;
    if (!fits)
        kpt_add_refusal(arena, problems, node_location(value), "%s must be %s, not %s", path,
                        type_names[rule->type], node_kind_name(value));
    else if (rule->choices && value->text_len && str_index(value->text, rule->choices) < 0)
        kpt_add_refusal(arena, problems, node_location(value), "%s is '%s', but must be %s", path,
                        value->text, str_alternatives(arena, rule->choices));
    else if (rule->type == TYPE_MAP)
        check_map(arena, rule->fields, value, path, problems);
    else if (rule->type == TYPE_PAIRS)
        vec_each (field, node_fields(value))
            check_value(arena, &(FieldRule){0}, field.value, str_format(arena, "%s.%s", path, field.key),
                        problems);
}

void kptfile_check_fields(Arena *arena, const Node *kptfile, KptProblems *problems) {
    check_map(arena, kptfile_generation(kptfile) == GENERATION_V0 ? v0 : v1, kptfile, "", problems);
}
