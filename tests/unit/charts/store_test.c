#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "charts/fetch.h"
#include "charts/store.h"
#include "config/charts.h"
#include "tests/support/unit.h"

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place) {
    (void)info, (void)type, (void)place;
    return remove(path);
}

static void remove_all(void *dir) {
    nftw(dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const char *new_store(void) {
    char *dir = mkdtemp(path_append(arena, str_or(getenv("TMPDIR"), "/tmp"), "store-XXXXXX"));
    assert_non_null(dir);
    arena_defer(arena, remove_all, dir);
    return dir;
}

static ChartRef reference(const char *version) {
    ChartRef ref = {"https://charts.example.org/stable/", .name = "web", .version = version};
    assert_null(chart_ref_normalise(arena, &ref));
    return ref;
}

static ChartAnswer put(const char *store, const char *version, bool by_hand) {
    ChartRef ref = reference(version);
    ChartAnswer answer = {.version = version, .time = clock_now()};
    assert_ok(chart_store_put_archive(store, bytes_of(version), &answer, &err));
    assert_ok((by_hand ? chart_store_put_added : chart_store_put_answer)(store, &ref, &answer, &err));
    return answer;
}

static const char *found(const char *store, const char *version) {
    ChartRef ref = reference(version);
    ChartAnswer answer;
    Bytes archive;
    if (!chart_store_find(arena, store, &ref, &answer))
        return "nothing";
    if (answer.state != CHART_STORED)
        return answer.why;
    return chart_store_read(arena, store, answer.digest, &archive) ? archive.data : "damaged";
}

static int age_entry(const char *path, const struct stat *info, int type, struct FTW *place) {
    (void)type, (void)place;
    struct timespec then = {info->st_mtime - (CHART_KEPT_DAYS / 2 + 1) * (HOURS(24) / SECONDS(1)), 0};
    return utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0);
}

static size_t archive_count(const char *store) {
    Strings names;
    assert_ok(file_list(arena, path_append(arena, store, "archives"), &names, &err));
    return names.len;
}

TEST(a_failure_replaces_only_what_is_damaged) {
    const char *store = new_store();
    ChartRef ref = reference("1.0.0");
    ChartAnswer stored = put(store, "1.0.0", false), failure = {CHART_UNREACHABLE, .why = "down"};
    assert_ok(chart_store_put_answer(store, &ref, &failure, &err));
    assert_string_equal(found(store, "1.0.0"), "1.0.0");
    const char *file = str_format(arena, "%s/archives/%s", store, strchr(stored.digest, ':') + 1);
    assert_ok(file_write(file, bytes_of("6.6.6"), 0600, &err));
    assert_string_equal(found(store, "1.0.0"), "damaged");
    assert_ok(chart_store_put_answer(store, &ref, &failure, &err));
    assert_string_equal(found(store, "1.0.0"), "down");
}

TEST(a_range_selects_among_what_was_added_by_hand) {
    const char *store = new_store();
    for (const char *const *version = WORDS("1.2.0", "1.10.0", "2.0.0"); *version; version++)
        put(store, *version, true);
    assert_string_equal(found(store, "1.x"), "1.10.0");
    assert_string_equal(found(store, "1.2.0"), "1.2.0");
    assert_string_equal(found(store, "3.x"), "nothing");
}

TEST(what_nothing_has_needed_for_long_is_dropped_unless_it_was_added_by_hand) {
    const char *store = new_store();
    put(store, "1.0.0", false);
    put(store, "2.0.0", false);
    put(store, "3.0.0", true);
    assert_ok(
        file_write(str_format(arena, "%s/archives/%064d.killed", store, 0), bytes_of("half"), 0600, &err));
    nftw(store, age_entry, 8, FTW_PHYS);
    chart_store_prune(arena, store);
    assert_int_equal(archive_count(store), 3);
    assert_string_equal(found(store, "2.0.0"), "2.0.0");
    nftw(store, age_entry, 8, FTW_PHYS);
    chart_store_prune(arena, store);
    assert_int_equal(archive_count(store), 2);
    assert_string_equal(found(store, "1.0.0"), "nothing");
    assert_string_equal(found(store, "2.0.0"), "2.0.0");
    assert_string_equal(found(store, "3.0.0"), "3.0.0");
}

TEST(a_prefix_covers_whole_segments_of_the_normal_form) {
    static const struct {
        const char *url;
        bool covered;
    } rows[] = {
        {"HTTPS://Charts.example.org:443/team/a", true},
        {"https://charts.example.org/team", true},
        {"https://charts.example.org/x/../%74eam/a?b", true},
        {"https://charts.example.org/teams", false},
        {"https://charts.example.org/team/../other", false},
        {"https://charts.example.org/team/%2E%2e/other", false},
        {"https://charts.example.org/team/..%2fother", false},
        {"https://charts.example.org/team/..\\other", false},
        {"https://charts.example.org/team/..;/other", false},
        {"https://charts.example.org:8443/team/a", false},
        {"http://charts.example.org/team/a", false},
        {"oci://charts.example.org/team/a", false},
        {"https://charts.example.org.example.com/team/a", false},
        {"https://charts.example.org@example.com/team/a", false},
        {"https://ci@charts.example.org/team/a", false},
        {"https://example.com#charts.example.org/team/a", false},
    };
    const char *fault, *prefix = chart_prefix_normalise(arena, "https://charts.example.org/team", &fault);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *url = chart_url_normalise(arena, rows[i].url, &fault);
        if ((url && chart_prefix_covers(prefix, url)) != rows[i].covered)
            fail_test("%s", rows[i].url);
    }
}

TEST(the_prefixes_to_paste_are_as_narrow_as_will_work) {
    ChartsConfig config = {.store = new_store()};
    vec_push(arena, &config.allow, "oci://registry.example.org/allowed/");
    ChartSet *charts = charts_open(arena, &config, NULL);
    for (const char *const *url =
             WORDS("oci://registry.example.org/acme/helm", "oci://registry.example.org/acme/helm/deeper",
                   "oci://registry.example.org/allowed", "oci://other.example.org",
                   "https://acme.github.io/charts", "https://charts.example.org/stable?token=x",
                   "https://ci:secret@charts.example.org", "s3://bucket");
         *url; url++)
        charts_find(charts, &(ChartRef){*url, .name = "web"}, "owner");
    Strings needed = charts_prefixes_needed(arena, charts);
    assert_string_equal(str_join(arena, &needed, " "),
                        "https://acme.github.io/ https://charts.example.org/stable/ https://github.com/acme/ "
                        "oci://other.example.org/web/ oci://registry.example.org/acme/helm/");
}

RUN_TESTS(UNIT_TEST(a_failure_replaces_only_what_is_damaged),
          UNIT_TEST(a_range_selects_among_what_was_added_by_hand),
          UNIT_TEST(what_nothing_has_needed_for_long_is_dropped_unless_it_was_added_by_hand),
          UNIT_TEST(a_prefix_covers_whole_segments_of_the_normal_form),
          UNIT_TEST(the_prefixes_to_paste_are_as_narrow_as_will_work))
