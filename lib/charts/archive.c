#include "charts/archive.h"

#include "charts/store.h"
#include "config/charts.h"
#include "snapshot/compose.h"
#include "snapshot/tarball.h"

bool chart_archive_label(Arena *arena, Bytes archive, const char *file, ChartLabel *label, Error *err) {
    Draft *draft = draft_new(snapshot_empty(store_new(arena)));
    draft_put_text(draft, "archive", archive, file);
    const Snapshot *content = snapshot_of_tarball(snapshot_find(draft_snapshot(draft), "archive"), err);
    if (!content)
        return false;
    const Entry *chart_file = NULL;
    vec_each (top, entry_children(content->root))
        if (!chart_file && top->kind == ENTRY_DIR)
            chart_file = entry_child(top, "Chart.yaml");
    if (!chart_file || chart_file->kind != ENTRY_FILE)
        return fail_at(err, ((Location){file, 0}), "the archive holds no directory with a Chart.yaml");
    Location at = {chart_file->origin, 1};
    const Node *fields = document_read(arena, entry_read(chart_file), at, READ_LAST_KEY_WINS, err);
    if (!fields)
        return false;
    *label = (ChartLabel){node_str(fields, "name"), node_str(fields, "version")};
    return (*label->name && *label->version) || fail_at(err, at, "the chart needs a name and a version");
}

typedef VEC(ChartRef) ChartRefs;

static ChartRefs references_to(Arena *arena, ChartLabel label, const ChartRef *from) {
    ChartRefs refs = {0};
    ChartRef named = {.url = from->url, .name = label.name, .version = label.version};
    if (!str_starts(str_lower(arena, from->url), "oci://")) {
        vec_push(arena, &refs, named);
        return refs;
    }
    const char *names[] = {label.name, NULL}, *tag = str_replace(arena, label.version, "+", "_");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        named = (ChartRef){.url = from->url, .name = names[i]};
        chart_ref_normalise(arena, &named);
        vec_push(arena, &refs, (ChartRef){.url = named.url, .tag = tag});
        if (from->tag)
            vec_push(arena, &refs, (ChartRef){.url = named.url, .tag = from->tag});
        if (from->digest)
            vec_push(arena, &refs, (ChartRef){.url = named.url, .digest = from->digest});
        /* The top of a registry is no OCIRepository's URL. */
        if (str_split(arena, named.url, '/').len <= 4)
            break;
    }
    return refs;
}

bool chart_archive_add(const char *store, Bytes archive, ChartLabel label, const ChartRef *from,
                       ChartAnswer *answer, Error *err) {
    const char *fault;
    if (!chart_url_normalise(err->arena, from->url, &fault))
        return fail_at(err, NOWHERE, "the URL %s", fault);
    ChartRefs refs = references_to(err->arena, label, from);
    vec_each_ref (ref, &refs) {
        if ((fault = chart_ref_normalise(err->arena, ref)))
            return fail_at(err, NOWHERE, "cannot add the chart: %s", fault);
        if (!chart_ref_is_oci(ref) && (from->tag || from->digest))
            return fail_at(err, NOWHERE, "only a chart of an OCI registry has a tag or a digest");
    }
    *answer = (ChartAnswer){.version = label.version, .manifest = from->digest, .time = clock_now()};
    if (!chart_store_put_archive(store, archive, answer, err))
        return false;
    vec_each_ref (ref, &refs)
        if (!chart_store_put_added(store, ref, answer, err))
            return false;
    return true;
}
