#include "openapi/schema_files.h"

#include "base/file.h"
#include "base/path.h"

enum { DEEPEST_DIR = 8 };

typedef struct {
    const char *path;
    Bytes text; /* empty once it is in the catalog */
} SchemaFile;

struct SchemaFiles {
    Arena *arena;
    VEC(SchemaFile) all;
    Map sought; /* API versions with kinds */
    Catalog *catalog;
};

static bool read_dir(SchemaFiles *files, const char *dir, int depth, Error *err) {
    Arena *arena = files->arena;
    Strings names = {0};
    if (!file_list(arena, dir, &names, err))
        return false;
    vec_each (name, &names) {
        SchemaFile file = {.path = path_join(arena, dir, name)};
        if (*name == '.')
            continue;
        if (file_is_dir(file.path)) {
            if (depth < DEEPEST_DIR && !read_dir(files, file.path, depth + 1, err))
                return false;
        } else if (str_ends(name, ".yaml") || str_ends(name, ".yml") || str_ends(name, ".json")) {
            if (!file_read(arena, file.path, &file.text, err))
                return false;
            vec_push(arena, &files->all, file);
        }
    }
    return true;
}

SchemaFiles *schema_files_read(Arena *arena, const Strings *dirs, Error *err) {
    SchemaFiles *files = NEW(arena, SchemaFiles);
    *files = (SchemaFiles){.arena = arena, .catalog = catalog_new(arena, (Version){0}, (Version){0})};
    vec_each (dir, dirs)
        if (!read_dir(files, dir, 0, err))
            return NULL;
    return files;
}

static void add_node(SchemaFiles *files, const Node *node) {
    catalog_add(files->catalog, object_new(files->arena, identity_of(files->arena, node), node));
    vec_each (item, node_items(node_get(node, "items")))
        add_node(files, item);
}

static bool add_file(SchemaFiles *files, SchemaFile *file, Error *err) {
    Documents documents;
    if (!documents_read(files->arena, file->text, (Location){file->path, 1}, READ_LAST_KEY_WINS, &documents,
                        err))
        return false;
    vec_each (root, &documents.roots)
        add_node(files, root);
    file->text.len = 0;
    return true;
}

static bool mentions(const SchemaFile *file, const char *word, size_t len) {
    return memmem(file->text.data, file->text.len, word, len);
}

const KindSchema *schema_files_find(SchemaFiles *files, const char *api_version, const char *kind,
                                    Error *err) {
    Arena *arena = files->arena;
    if (files->all.len &&
        map_add(arena, &files->sought, str_concat(arena, WORDS(api_version, " ", kind)), NULL))
        vec_each_ref (file, &files->all)
            if (mentions(file, api_version, strcspn(api_version, "/")) &&
                mentions(file, kind, strlen(kind)) && !add_file(files, file, err))
                return NULL;
    return catalog_find(files->catalog, api_version, kind);
}
