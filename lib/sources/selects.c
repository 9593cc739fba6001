#include "sources/selects.h"

#include "snapshot/search.h"
#include "sources/files.h"

/* What stands on the line that sets a ref, or on the one before: in a source, a FluxInstance, an Application,
 * or a patch of one. */
static const char *const ref_keys[] = {"branch", "refs/heads",     "ref:", "ref\"",
                                       "/ref",   "targetRevision", NULL};
/* Variables, templates and YAML's merges. */
static const char *const placeholders[] = {"${", "$(", "{{", "<<", NULL};
/* The paths by which a kustomize replacement writes a ref. */
static const char *const replaced_fields[] = {".ref.branch", ".ref.name", "sync.ref", ".targetRevision",
                                              NULL};

/* Objects, JSON patches, a FluxInstance's values and replacements. Other tools have templates of their own.
 */
static const char *const signs_of_objects[] = {"metadata", "op:", "\"op\"", "sync:", "fieldPath", NULL};

static bool mentions_any(const Entry *file, const char *const *words) {
    while (*words && !file_mentions(file, *words))
        words++;
    return *words != NULL;
}

static bool may_set_ref(const Entry *file) {
    return (is_yaml_name(file->name) || str_ends(file->name, ".json") || is_overlay_file(file)) &&
           (mentions_any(file, ref_keys) || mentions_any(file, replaced_fields));
}

/* The line that `at` lies in, with the one before and the one after. */
static Bytes lines_around(const char *text, const char *at) {
    const char *start = at, *end = strchrnul(at, '\n');
    for (int breaks = 0; start > text && (breaks += start[-1] == '\n') < 2;)
        start--;
    return (Bytes){start, (size_t)((*end ? strchrnul(end + 1, '\n') : end) - start)};
}

static bool has_placeholder_near(const char *text, const char *key) {
    for (const char *at = text; (at = strstr(at, key)); at = strchrnul(at, '\n')) {
        Bytes lines = lines_around(text, at);
        for (const char *const *mark = placeholders; *mark; mark++)
            if (memmem(lines.data, lines.len, *mark, strlen(*mark)))
                return true;
    }
    return false;
}

static bool may_compose_ref(const Entry *file) {
    if (!may_set_ref(file) || !mentions_any(file, signs_of_objects))
        return false;
    for (const char *const *key = ref_keys; *key; key++)
        if (has_placeholder_near(entry_read(file).data, *key))
            return true;
    return mentions_any(file, replaced_fields);
}

/* Workflows are full of both refs and templates. */
static bool is_no_workflow(const Entry *dir) {
    return str_index(dir->name, WORDS(".github", ".gitea", ".forgejo")) < 0;
}

bool tree_may_select_branch(const Snapshot *tree, const char *name) {
    /* A source with no ref selects master. */
    if (str_eq(name, "master") ||
        snapshot_search(tree, &(FileSearch){"composed refs", may_compose_ref, is_no_workflow}).len)
        return true;
    Strings paths = snapshot_search(tree, &(FileSearch){"refs", may_set_ref, is_no_workflow});
    vec_each (path, &paths)
        if (file_mentions(snapshot_find(tree, path), name))
            return true;
    return false;
}
