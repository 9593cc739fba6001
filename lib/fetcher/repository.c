/* A Helm repository: index.yaml, and the archives that it names. */
#include "base/url.h"
#include "charts/store.h"
#include "fetcher/fetcher.h"

/* Flux's limit. */
enum { LARGEST_INDEX = 50 << 20 };

/* As in Helm, a relative link starts below the repository, and keeps its query. */
static const char *resolve_in_repository(Fetch *fetch, const char *repository, const char *link) {
    Arena *arena = fetch->arena;
    const char *query = strchrnul(repository, '?');
    const char *base = url_join(arena, str_copy_n(arena, repository, query - repository), "");
    bool keeps_query = !strstr(link, "://") && !strchr(link, '?');
    return fetch_resolve(fetch, base, keeps_query ? str_concat(arena, WORDS(link, query)) : link);
}

bool repository_read_index(Fetch *fetch, const char *url, const Strings *names, ChartIndex *index) {
    FetchRequest request = {resolve_in_repository(fetch, url, "index.yaml"), .largest = LARGEST_INDEX};
    FetchResponse response;
    Error err = error_in(fetch->arena);
    if (!request.url || !fetch_get(fetch, request, &response) || !fetch_is_ok(fetch, &response))
        return false;
    return index_read(fetch->arena, response.http.body, names, index, &err) ||
           fetch_fail(fetch, CHART_UNREACHABLE, "%s", error_format(&err));
}

static int by_creation(const void *a, const void *b) {
    return strcmp(((const IndexEntry *)a)->created, ((const IndexEntry *)b)->created);
}

/* Of versions that differ only after a "+", a range takes the one that was created last. */
static const IndexEntry *select_entry(Arena *arena, const IndexEntries *entries, const ChartRef *ref) {
    IndexEntries sorted = {0};
    vec_append(arena, &sorted, entries);
    vec_sort(&sorted, by_creation);
    Strings versions = {0};
    vec_each (entry, &sorted)
        vec_push(arena, &versions, entry.version);
    const char *version = chart_ref_select(arena, ref, &versions);
    vec_each_ref (entry, entries)
        if (str_eq(entry->version, version))
            return entry;
    return NULL;
}

bool repository_fetch(Fetch *fetch, const ChartIndex *index, const ChartRef *ref, ChartAnswer *answer) {
    const IndexEntries *entries = map_get(&index->charts, ref->name);
    const IndexEntry *entry = select_entry(fetch->arena, entries, ref);
    if (!entry && !index->is_whole)
        return fetch_fail(fetch, CHART_UNREACHABLE, "the index lacks it, but may be cut short");
    if (!entry)
        return fetch_fail(fetch, CHART_ABSENT, "the index has no %s",
                          entries->len ? "such version" : "chart of that name");
    if (!*entry->url)
        return fetch_fail(fetch, CHART_UNREACHABLE, "the index gives no URL for it");
    answer->version = entry->version;
    /* Flux takes the archive whatever digest the index gives, so that only saves a download. */
    if (fetch_has_already(fetch, ref, str_concat(fetch->arena, WORDS("sha256:", entry->digest)), answer))
        return true;
    FetchRequest request = {resolve_in_repository(fetch, ref->url, entry->url),
                            .largest = CHART_LARGEST_ARCHIVE, .verbatim = true};
    FetchResponse response;
    return request.url && fetch_get(fetch, request, &response) && fetch_is_ok(fetch, &response) &&
           fetch_store(fetch, &response, answer);
}
