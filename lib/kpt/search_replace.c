/* search-replace. */
#include "base/glob.h"
#include "base/path.h"
#include "base/regex.h"
#include "kpt/call.h"
#include "kustomize/value.h"

typedef struct {
    Call *call;
    const char *value, *put_value, *put_comment; /* "" if not given */
    const Regex *regex;                          /* may be NULL */
    Strings path;                                /* split at dots; none if not given */
} SearchReplace;

/* `part` is a key, perhaps with an index: "containers[0]". */
static bool part_matches(const char *pattern, const char *part) {
    if (str_eq(pattern, "*") || str_eq(pattern, part))
        return true;
    const char *wanted = strchr(pattern, '['), *index = strchr(part, '[');
    if (!wanted || !index)
        return false;
    bool same_key = str_starts(pattern, "*[") ||
                    (wanted - pattern == index - part && strncmp(pattern, part, index - part) == 0);
    return same_key && (str_eq(wanted, "[*]") || str_eq(wanted, index));
}

static bool path_matches(const SearchReplace *search, const char *path) {
    Strings parts = str_split(search->call->arena, path, '.');
    return glob_matches_parts(&search->path, &parts, part_matches);
}

static bool scalar_matches(const SearchReplace *search, const Node *scalar, const char *path) {
    if (search->regex ? !regex_matches(search->regex, value_text(scalar))
                      : *search->value && !str_eq(search->value, value_text(scalar)))
        return false;
    return search->path.len ? path_matches(search, path) : search->regex || *search->value;
}

/* Fills in ${1} and so on. */
static const char *expand(const SearchReplace *search, const char *text, const Node *scalar) {
    Arena *arena = search->call->arena;
    Strings groups = search->regex ? regex_capture(arena, search->regex, value_text(scalar)) : (Strings){0};
    for (size_t i = 1; i < groups.len; i++)
        text = str_replace(arena, text, str_format(arena, "${%zu}", i), groups.items[i]);
    return text;
}

static void visit(const SearchReplace *search, Node *node, const char *path) {
    Arena *arena = search->call->arena;
    Comments *comments = search->call->comments;
    if (node_is_scalar(node) && scalar_matches(search, node, path)) {
        if (*search->put_comment)
            comments_put(comments, node_location(node), expand(search, search->put_comment, node));
        if (*search->put_value)
            value_assign_untyped(node, expand(search, search->put_value, node));
    }
    vec_each (item, node_items(node))
        visit(search, item, str_format(arena, "%s[%zu]", path, item_index));
    vec_each (field, node_fields(node)) {
        const char *below = *path ? str_format(arena, "%s.%s", path, field.key) : field.key;
        if (*search->put_comment && field.value->kind == NODE_LIST && path_matches(search, below))
            comments_put(comments, field_location(&field), search->put_comment);
        visit(search, field.value, below);
    }
}

/* A plain path with no condition on the value is made if it is missing. */
static bool put_at_path(const SearchReplace *search, Node *map) {
    Arena *arena = search->call->arena;
    if (!value_check_nesting(NULL, search->path.len, search->call->step->at, search->call->err))
        return false;
    for (size_t i = 0; i + 1 < search->path.len; i++) {
        const Node *next = node_get(map, search->path.items[i]);
        if (!node_is_nil(next) && next->kind != NODE_MAP)
            return fail_at(search->call->err, node_location(next), "by-path needs a map at %s, not %s",
                           search->path.items[i], node_kind_name(next));
        map = node_ensure_map(arena, map, search->path.items[i]);
    }
    value_put_untyped(arena, map, search->path.items[search->path.len - 1], search->put_value);
    return true;
}

static bool check_arguments(Call *call, const Node *arguments) {
    const char *const *known =
        WORDS("by-value", "by-value-regex", "by-path", "by-file-path", "put-value", "put-comment");
    vec_each (field, node_fields(arguments))
        if (str_index(field.key, known) < 0)
            return fail_at(call->err, field_location(&field), "'%s' is not one of %s", field.key,
                           str_alternatives(call->arena, known));
    return !*node_str(arguments, "by-value") || !*node_str(arguments, "by-value-regex") ||
           fail_at(call->err, call->step->at, "it takes by-value or by-value-regex, not both");
}

bool search_replace(Call *call) {
    Arena *arena = call->arena;
    const Node *arguments = call_arguments(call, "data");
    const char *path = node_str(arguments, "by-path"), *regex = node_str(arguments, "by-value-regex"),
               *files = node_str(arguments, "by-file-path");
    SearchReplace search = {.call = call,
                            .value = node_str(arguments, "by-value"),
                            .put_value = node_str(arguments, "put-value"),
                            .put_comment = node_str(arguments, "put-comment"),
                            .path = *path ? str_split(arena, path, '.') : (Strings){0}};
    if (!check_arguments(call, arguments) ||
        (*regex && !(search.regex = regex_compile(arena, regex, call->step->at, call->err))))
        return false;
    bool creates = *path && !strpbrk(path, "*[") && !strings_contain(&search.path, "") && !*search.value &&
                   !*regex && *search.put_value;
    vec_each (item, &call->items) {
        if (*files && !glob_matches_path(arena, files, path_relative(arena, call->step->scope, item->path)))
            continue;
        if (!creates)
            visit(&search, item->node, "");
        else if (!put_at_path(&search, item->node))
            return false;
    }
    return true;
}
