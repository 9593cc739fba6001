#include "status/ownership.h"

#include "base/text.h"

enum { MOST_HINTS = 8 };

static void hint(OwnerSearch *search, const char *text) {
    if (search->hints.len < MOST_HINTS)
        strings_add(search->arena, &search->hints, text);
}

static bool in_scope(const OwnerSearch *search, const char *cluster) {
    return !search->cluster || str_eq(search->cluster, cluster);
}

/* Returns the change that gave the object to its owner; a zeroed one if the ledger has none. */
static OwnerChange since_of(const OwnerChanges *changes, const Ownership *ownership) {
    vec_each (change, changes)
        if (change.stands && str_eq(change.to, ownership->owner) &&
            str_eq(change.cluster, ownership->cluster) && identity_eq(change.id, ownership->id))
            return change;
    return (OwnerChange){0};
}

static void search_owner(OwnerSearch *search, const Owner *owner, const OwnerChanges *changes,
                         const char *repository) {
    Arena *arena = search->arena;
    vec_each (object, &owner->inventory->objects) {
        if (!str_eq(object->id.name, search->name.name))
            continue;
        if (!object_name_matches(&search->name, object->id) || !in_scope(search, owner->target)) {
            hint(search, str_format(arena, "there is %s in cluster %s", identity_format(arena, object->id),
                                    owner->target));
            continue;
        }
        Ownership ownership = {
            .repository = repository,
            .cluster = str_copy(arena, owner->target),
            .owner = str_copy(arena, owner->name),
            .id = identity_copy(arena, object->id),
            .at = {str_copy(arena, object->at.file), object->at.line},
        };
        ownership.since = since_of(changes, &ownership);
        vec_push(arena, &search->found, ownership);
    }
}

static const char *change_credit(Arena *arena, const OwnerChange *change) {
    return str_format(arena, "by %s in %.10s", str_or(change->pusher, "an unknown pusher"),
                      str_or(change->commit, "-"));
}

static void hint_last_change(OwnerSearch *search, const OwnerChanges *changes) {
    vec_each_ref (change, changes) {
        if (!in_scope(search, change->cluster))
            continue;
        hint(search,
             str_format(search->arena, "it %s %s in cluster %s at %s, %s",
                        change->to ? "last came to" : "was removed from", str_or(change->to, change->from),
                        change->cluster, change->time, change_credit(search->arena, change)));
        return;
    }
}

void ownership_search(OwnerSearch *search, const Fleet *fleet, const OwnerChanges *changes,
                      const char *repository) {
    hint_last_change(search, changes);
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            search_owner(search, owner, changes, repository);
    Coverage coverage = fleet_coverage(fleet);
    if (coverage.owners_by_state[INVENTORY_WHOLE] < coverage.owners)
        hint(search, str_format(search->arena, "git does not show every owner's objects: %s",
                                coverage_format(search->arena, coverage)));
}

static void add_field(Buf *out, const char *label, const char *text) {
    buf_printf(out, "  %s %s\n", label, text_line(out->arena, text));
}

static const char *since_text(Arena *arena, const OwnerChange *change) {
    if (!change->time)
        return "not recorded";
    return str_format(arena, "%s, %s %s", change->time,
                      change->from ? str_format(arena, "moved from %s", change->from) : "created",
                      change_credit(arena, change));
}

static void print_text(Buf *out, const Ownership *ownership) {
    Arena *arena = out->arena;
    buf_printf(out, "%s, cluster %s\n", text_line(arena, identity_format(arena, ownership->id)),
               text_line(arena, ownership->cluster));
    if (ownership->repository)
        add_field(out, "in:   ", ownership->repository);
    add_field(out, "owner:", ownership->owner);
    add_field(out, "file: ", location_format(arena, ownership->at));
    add_field(out, "since:", since_text(arena, &ownership->since));
}

static void print_data(Buf *out, const OwnerSearch *search, TableFormat format) {
    static const Column columns[] = {
        {.name = "cluster"},     {.name = "object.group"},
        {.name = "object.kind"}, {.name = "object.namespace"},
        {.name = "object.name"}, {.name = "owner"},
        {.name = "file"},        {.name = "line", .type = COLUMN_NUMBER},
        {.name = "since"},       {.name = "from"},
        {.name = "commit"},      {.name = "pusher"},
        {.name = "repository"},
    };
    Table table = TABLE_OF(columns);
    vec_each_ref (it, &search->found)
        table_add(out->arena, &table,
                  WORDS(it->cluster, it->id.group, it->id.kind, it->id.namespace, it->id.name, it->owner,
                        it->at.file, it->at.line ? str_format(out->arena, "%d", it->at.line) : NULL,
                        it->since.time, it->since.from, it->since.commit, it->since.pusher, it->repository));
    table_print(out, &table, format);
}

void ownership_print(Buf *out, const OwnerSearch *search, TableFormat format) {
    if (format != TABLE_TEXT) {
        print_data(out, search, format);
        return;
    }
    for (size_t i = 0; i < search->found.len; i++) {
        buf_add_str(out, i > 0 ? "\n" : "");
        print_text(out, &search->found.items[i]);
    }
}
