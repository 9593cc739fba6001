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

/* The owner's last gain of the object, unless it has lost it since. */
static Arrival arrival_at(const Arrivals *arrivals, const Ownership *ownership) {
    vec_each (arrival, arrivals) {
        if (!str_eq(arrival.cluster, ownership->cluster) || !identity_eq(arrival.id, ownership->id))
            continue;
        if (str_eq(arrival.to, ownership->owner))
            return arrival;
        if (str_eq(arrival.from, ownership->owner))
            break;
    }
    return (Arrival){0};
}

static void search_owner(OwnerSearch *search, const Owner *owner, const Arrivals *arrivals,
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
        ownership.arrival = arrival_at(arrivals, &ownership);
        vec_push(arena, &search->found, ownership);
    }
}

static const char *arrival_credit(Arena *arena, const Arrival *arrival) {
    return str_format(arena, "by %s in %.10s", str_or(arrival->pusher, "an unknown pusher"),
                      str_or(arrival->commit, "-"));
}

static void hint_last_record(OwnerSearch *search, const Arrivals *arrivals) {
    vec_each_ref (arrival, arrivals) {
        if (!in_scope(search, arrival->cluster))
            continue;
        hint(search,
             str_format(search->arena, "it %s %s in cluster %s at %s, %s",
                        arrival->to ? "last came to" : "was removed from", str_or(arrival->to, arrival->from),
                        arrival->cluster, arrival->time, arrival_credit(search->arena, arrival)));
        return;
    }
}

void ownership_search(OwnerSearch *search, const Fleet *fleet, const Arrivals *arrivals,
                      const char *repository) {
    hint_last_record(search, arrivals);
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            search_owner(search, owner, arrivals, repository);
    Coverage coverage = fleet_coverage(fleet);
    if (coverage.owners_by_state[INVENTORY_WHOLE] < coverage.owners)
        hint(search, str_format(search->arena, "git does not show every owner's objects: %s",
                                coverage_format(search->arena, coverage)));
}

static void add_field(Buf *out, const char *label, const char *text) {
    buf_printf(out, "  %s %s\n", label, text_line(out->arena, text));
}

static const char *since_text(Arena *arena, const Arrival *arrival) {
    if (!arrival->time)
        return "not recorded";
    return str_format(arena, "%s, %s %s", arrival->time,
                      arrival->from ? str_format(arena, "moved from %s", arrival->from) : "created",
                      arrival_credit(arena, arrival));
}

static void print_text(Buf *out, const Ownership *ownership) {
    Arena *arena = out->arena;
    buf_printf(out, "%s, cluster %s\n", text_line(arena, identity_format(arena, ownership->id)),
               text_line(arena, ownership->cluster));
    if (ownership->repository)
        add_field(out, "in:   ", ownership->repository);
    add_field(out, "owner:", ownership->owner);
    add_field(out, "file: ", location_format(arena, ownership->at));
    add_field(out, "since:", since_text(arena, &ownership->arrival));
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
                        it->arrival.time, it->arrival.from, it->arrival.commit, it->arrival.pusher,
                        it->repository));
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
