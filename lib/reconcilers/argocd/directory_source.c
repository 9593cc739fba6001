/* A source of plain manifests. Argo CD passes over YAML that does not look like one, so a slip in a file
 * can prune what the file held. */
#include "base/attempt.h"
#include "base/glob.h"
#include "base/limits.h"
#include "base/path.h"
#include "reconcilers/argocd/source.h"

typedef struct {
    ArgoSourceRun *run;
    bool recurse;
    const Node *include, *exclude; /* NULL if not given */
} DirectoryScan;

/* The reader is as lenient as Go's, which Argo CD uses without kustomize. */
static bool read_file(ArgoSourceRun *run, const Entry *file, Bytes text) {
    Rendering *rendering = &run->rendering;
    bool looks_like_manifest =
        strstr(text.data, "apiVersion:") && strstr(text.data, "kind:") && strstr(text.data, "metadata:");
    Error err = error_in(rendering->arena);
    Documents documents;
    if (!documents_read(rendering->arena, text, (Location){file->origin, 1},
                        READ_KUBECTL | READ_LAST_KEY_WINS, &documents, &err)) {
        if (!looks_like_manifest && err.kind != ERROR_LIMIT && !str_ends(file->name, ".json"))
            return true;
        error_copy(rendering->err, &err);
        return false;
    }
    bool first = true;
    vec_each (document, &documents.roots) {
        if (node_is_nil(document))
            continue;
        if (first && !looks_like_manifest && !*node_str(document, "kind"))
            return true;
        first = false;
        if (!source_add(run, document, 0))
            return false;
    }
    return true;
}

static bool is_selected(const DirectoryScan *scan, const char *path) {
    Arena *arena = scan->run->rendering.arena;
    const char *relative = path_within(scan->run->path, path);
    return !(scan->exclude && glob_matches_choices(arena, scan->exclude->text, relative)) &&
           (!scan->include || glob_matches_choices(arena, scan->include->text, relative));
}

static bool take_file(const DirectoryScan *scan, const char *path) {
    Rendering *rendering = &scan->run->rendering;
    bool is_jsonnet = str_ends(path, ".jsonnet");
    Bytes text;
    if ((!is_yaml_name(path) && !str_ends(path, ".json") && !is_jsonnet) || !is_selected(scan, path) ||
        !snapshot_read(rendering->files, path, &text) || strstr(text.data, "+argocd:skip-file-rendering"))
        return true;
    const Entry *file = snapshot_find(rendering->files, path);
    attempt_progress(file->origin);
    vec_push(rendering->arena, &rendering->inclusions,
             (Inclusion){file->origin, {path_display(scan->run->path), 0}});
    if (!is_jsonnet)
        return read_file(scan->run, file, text);
    Location at = {file->origin, 1};
    rendering_remark(
        rendering, REMARK_UNSEEN, at,
        str_concat(rendering->arena, WORDS(UNSEEN_PROGRAM, digest_hex(rendering->arena, entry_id(file)))),
        str_format(rendering->arena, "%s is Jsonnet, which custody does not run", file->origin));
    rendering_remark(rendering, REMARK_MAY_READ, at, scan->run->path, "");
    vec_each (library, node_items(node_at(scan->run->source, "directory.jsonnet.libs")))
        rendering_remark(rendering, REMARK_MAY_READ, at,
                         path_confine(rendering->arena, node_str(library, "")), "");
    return true;
}

static bool scan_directory(const DirectoryScan *scan, const char *dir, int depth) {
    Rendering *rendering = &scan->run->rendering;
    if (depth > limits.nesting)
        abandon(ERROR_LIMIT, "directories are nested more than %lld deep (limits.nesting)",
                (long long)limits.nesting);
    vec_each (entry, snapshot_list(rendering->files, dir)) {
        const char *path = path_join(rendering->arena, dir, entry->name);
        if (entry->kind == ENTRY_SUBMODULE && scan->recurse)
            rendering_remark(rendering, REMARK_UNSEEN, (Location){entry->origin, 0}, entry->origin,
                             str_format(rendering->arena,
                                        "%s comes from another repository, which is not here",
                                        entry->origin));
        else if (entry->kind == ENTRY_DIR ? scan->recurse && !scan_directory(scan, path, depth + 1)
                                          : !take_file(scan, path))
            return false;
    }
    return true;
}

static const Node *read_glob(ArgoSourceRun *run, const char *path) {
    const Node *glob = node_at(run->source, path);
    if (!*node_str(glob, ""))
        return NULL;
    if (!glob_is_well_formed(glob->text))
        rendering_remark(&run->rendering, REMARK_FAULT, node_location(glob), path,
                         str_format(run->rendering.arena,
                                    "%s is no valid glob, so Argo CD matches no file with it: %s", path,
                                    glob->text));
    return glob;
}

bool source_read_directory(ArgoSourceRun *run) {
    DirectoryScan scan = {.run = run,
                          .recurse = node_true(run->source, "directory.recurse"),
                          .include = read_glob(run, "directory.include"),
                          .exclude = read_glob(run, "directory.exclude")};
    return scan_directory(&scan, run->path, 0);
}
