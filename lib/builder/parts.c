#include "builder/parts.h"

#include "builder/run.h"
#include "builder/top_file.h"

typedef struct {
    Renderer *renderer;
    const BuildSpec *build;
    const Snapshot *files;
    Arena *scratch;
    Map *known; /* of BuildPart: the newest of each place */
} PartSearch;

/* A list that has been opened, and the parts of its entries. */
typedef struct {
    const Snapshot *recording;
    KustomizeList list;
    KustomizeResult opened;
    Remarks of_top_file;
    VEC(const BuildPart *) parts;
} PartList;

static const BuildPart *part_at(const PartSearch *search, const PartPlace *place);

static bool stands_alone(const BuildPart *part) {
    return part && part->inventory->state != INVENTORY_FAILED && !part->boundary.affects_all;
}

static bool find_parts(const PartSearch *search, PartList *list) {
    vec_each (entry, list->list.entries) {
        const BuildPart *part = part_at(search, &(PartPlace){list->list, entry});
        if (!stands_alone(part))
            return false;
        vec_push(search->scratch, &list->parts, part);
    }
    return true;
}

/* kustomize makes all its remarks before the first variable is substituted. */
static void join_remarks(Arena *arena, Arena *scratch, const PartList *list, BuildPart *joined,
                         Inventory *inventory) {
    Remarks all = {0}, later = {0};
    vec_append(scratch, &all, &list->opened.remarks);
    vec_each (part, &list->parts)
        vec_each (remark, &part->inventory->remarks)
            vec_push(scratch, remark_index < part->kustomize_remarks ? &all : &later, remark);
    kustomize_drop_repeated_remarks(scratch, &all);
    joined->kustomize_remarks = all.len;
    vec_append(scratch, &all, &list->of_top_file);
    vec_append(scratch, &all, &later);
    keep_remarks(arena, &all, inventory);
}

/* Returns NULL if the parts bear on each other. */
static const BuildPart *join(const PartSearch *search, const PartList *list, const char *dir, bool is_top) {
    Arena *arena = search->renderer->arena, *scratch = search->scratch;
    KustomizeBoundaries boundaries = {0};
    Objects objects = {0};
    Inclusions inclusions = {0};
    vec_each (step, &list->opened.inclusions)
        vec_push(scratch, &inclusions, (Inclusion){step.path, location_copy(arena, step.from)});
    vec_each (part, &list->parts) {
        vec_push(scratch, &boundaries, &part->boundary);
        vec_append(scratch, &objects, &part->inventory->objects);
        vec_append(scratch, &inclusions, &part->inventory->inclusions);
        snapshot_record(list->recording, part->inventory->reads);
    }
    BuildPart joined = {.boundary = {.arena = is_top ? scratch : arena, .includes = !is_top}};
    if (!boundaries_join(&joined.boundary, &boundaries))
        return NULL;
    Inventory *inventory = NEW(arena, Inventory);
    *inventory =
        (Inventory){.failure = error_in(arena), .reads = readset_finish(arena, list->recording, dir)};
    vec_append(arena, &inventory->objects, &objects);
    vec_append(arena, &inventory->inclusions, &inclusions);
    join_remarks(arena, scratch, list, &joined, inventory);
    if (is_top)
        inventory_seal(inventory);
    joined.inventory = inventory;
    return arena_copy(arena, &joined, sizeof joined);
}

/* A list of files is one application, and not worth dividing. */
static bool lists_a_directory(const PartSearch *search, const KustomizeList *list) {
    vec_each (entry, list->entries) {
        const Entry *found =
            snapshot_find(search->files, part_path(search->scratch, &(PartPlace){*list, entry}));
        if (found && found->kind == ENTRY_DIR)
            return true;
    }
    return false;
}

/* Returns NULL if something below has to be built with all the rest. */
static const BuildPart *make_part(const PartSearch *search, const PartPlace *place,
                                  const BuildPart *earlier) {
    PartList list = {.recording = snapshot_recording(search->scratch, search->files)};
    KustomizeRequest request = part_request(search->scratch, search->build, place, list.recording);
    if (kustomize_open_list(search->scratch, &request, place->entry, &list.list, &list.opened) &&
        lists_a_directory(search, &list.list)) {
        if (!find_parts(search, &list))
            return NULL;
        const BuildPart *joined = join(search, &list, list.list.dir, false);
        if (joined)
            return joined;
    }
    return build_run_part(search->renderer->arena, search->build, place, search->files,
                          earlier ? earlier->inventory : NULL);
}

static const BuildPart *part_at(const PartSearch *search, const PartPlace *place) {
    const Node *entry = place->entry;
    const char *key = str_format(search->scratch, "%d %d %zu %zu %s%s%s", place->list.depth, entry->line,
                                 strlen(place->list.dir), strlen(node_str(entry, "")), place->list.dir,
                                 node_str(entry, ""), str_or(entry->file, ""));
    const BuildPart *earlier = map_get(search->known, key);
    if (earlier && readset_holds(earlier->inventory->reads, search->files))
        return earlier;
    const BuildPart *part = make_part(search, place, earlier);
    if (part)
        map_put(search->renderer->arena, search->known, str_copy(search->renderer->arena, key), part);
    return part;
}

static bool open_top(const PartSearch *search, PartList *list) {
    Error ignored = error_in(search->scratch);
    TopFile top = {.dir = search->build->path};
    if (!top_file_make(search->scratch, search->build, list->recording, &top, &ignored))
        return false;
    list->of_top_file = top.remarks;
    KustomizeRequest request = {.files = list->recording, .dir = top.dir, .top = top.node};
    return kustomize_open_list(search->scratch, &request, NULL, &list->list, &list->opened);
}

const Inventory *build_in_parts(Renderer *renderer, const BuildSpec *build, Digest key,
                                const Snapshot *files) {
    Arena *arena = renderer->arena;
    PartSearch search = {renderer, build, files, arena_new(arena, "build"),
                         MAP_ENSURE(arena, renderer_memo(renderer, "parts"), digest_hex(arena, key), Map)};
    PartList list = {.recording = snapshot_recording(search.scratch, files)};
    const BuildPart *whole = open_top(&search, &list) && find_parts(&search, &list)
                                 ? join(&search, &list, build->path, true)
                                 : NULL;
    arena_free(search.scratch);
    return whole ? whole->inventory : NULL;
}
