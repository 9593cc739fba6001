#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "ledger/sql.h"
#include "tests/support/scratch_ledger.h"
#include "tests/support/unit.h"

static struct stat status_of(const char *path, const char *suffix) {
    struct stat status;
    assert_int_equal(stat(str_format(arena, "%s%s", path, suffix), &status), 0);
    return status;
}

/* As a hook does: opens, records one landed push, and closes. */
static bool record_once(const char *path, const Plan *plan) {
    Arena *own = arena_new(arena, "push");
    Ledger *ledger = ledger_open(own, path, LEDGER_WRITE, &err);
    Push push = {.ref = "refs/heads/main",
                 .new_id = "1",
                 .origin = ORIGIN_BYPASSED,
                 .verdict = &(Verdict){.accepted = true, .plan = plan}};
    bool ok = ledger && ledger_record(ledger, &push, &err);
    arena_free(own);
    return ok;
}

TEST(a_failure_sticks_and_undoes_the_whole_transaction) {
    Ledger *ledger = scratch_ledger().ledger;
    sql_run(ledger, "CREATE TABLE t (n UNIQUE)", "");
    ledger_begin(ledger);
    sql_run(ledger, "INSERT INTO t VALUES (1)", "");
    ledger_begin(ledger);
    assert_int_equal(sql_run(ledger, "INSERT INTO t VALUES (1)", ""), 0);
    assert_false(ledger_commit(ledger, &err));
    sql_run(ledger, "INSERT INTO t VALUES (2)", "");
    assert_false(ledger_commit(ledger, &err));
    assert_contains(err.message, "UNIQUE");
    assert_string_equal(ledger_column(ledger, "SELECT count(*) FROM t"), "0");
}

TEST(only_an_unsynced_transaction_skips_the_disk) {
    enum { NORMAL = 1, FULL = 2 };
    Ledger *ledger = scratch_ledger().ledger;
    ledger_begin_unsynced(ledger);
    assert_int_equal(sql_value(ledger, "SELECT * FROM pragma_synchronous", ""), NORMAL);
    assert_ok(ledger_commit(ledger, &err));
    ledger_begin(ledger);
    ledger_begin_unsynced(ledger);
    assert_int_equal(sql_value(ledger, "SELECT * FROM pragma_synchronous", ""), FULL);
}

TEST(a_query_may_run_within_its_own_loop) {
    Ledger *ledger = scratch_ledger().ledger;
    const char *sql = "SELECT ?1 UNION SELECT ?1 * 10";
    int64_t sum = 0;
    for (Rows *outer = sql_query(ledger, sql, "i", (int64_t)1); sql_next(outer);)
        for (Rows *inner = sql_query(ledger, sql, "i", sql_int(outer, 0)); sql_next(inner);)
            sum += sql_int(inner, 0);
    assert_int_equal(sum, 1 + 10 + 10 + 100);
}

TEST(the_files_follow_the_modes_of_their_directory) {
    const char *dir = scratch_ledger().dir, *path = str_format(arena, "%s/shared.db", dir);
    assert_int_equal(chmod(dir, 02770), 0);
    mode_t mask = umask(077);
    assert_ok(record_once(path, NULL));
    umask(mask);
    assert_int_equal(status_of(path, "").st_mode & 0777, 0660);
    assert_int_equal(status_of(path, "-wal").st_mode & 0777, 0660);
    assert_int_equal(status_of(path, "-shm").st_mode & 0777, 0660);
}

TEST(the_log_stays_short_though_no_connection_lives_long) {
    const char *path = str_format(arena, "%s/busy.db", scratch_ledger().dir);
    for (int i = 0; i < 200; i++) {
        assert_ok(record_once(path, NULL));
        assert_true(status_of(path, "-wal").st_size < 1200 * 1024);
    }
}

TEST(many_processes_may_create_and_write_one_ledger_at_once) {
    enum { WRITERS = 16, EACH = 4 };
    const char *path = str_format(arena, "%s/new.db", scratch_ledger().dir);
    for (int i = 0; i < WRITERS; i++)
        if (fork() == 0) {
            for (int n = 0; n < EACH; n++)
                if (!record_once(path, NULL))
                    _exit((print_error("%s\n", err.message), 1));
            _exit(0);
        }
    for (int i = 0, status; i < WRITERS; i++)
        assert_true(wait(&status) > 0 && status == 0);
    Ledger *ledger = ledger_open(arena, path, LEDGER_READ, &err);
    assert_ok(ledger && ledger_verify(ledger, &err));
    assert_int_equal(sql_value(ledger, "SELECT count(*) FROM pushes WHERE state = 'landed'", ""),
                     WRITERS * EACH);
}

TEST(what_is_no_ledger_is_refused) {
    ScratchLedger s = scratch_ledger();
    const char *path = str_format(arena, "%s/other.db", s.dir);
    assert_null(ledger_open(arena, path, LEDGER_READ, &err));
    assert_false(file_exists(path));
    assert_ok(file_write(path, bytes_of("this is a letter, and no database of any kind"), 0600, &err));
    assert_null(ledger_open(arena, path, LEDGER_WRITE, &err));
    assert_contains(err.message, "restore it from a backup");
    sql_run(s.ledger, "PRAGMA user_version = 0", "");
    assert_null(ledger_open(arena, s.path, LEDGER_WRITE, &err));
    assert_contains(err.message, "not a ledger");
}

/* The plan, unlike a clock, tells on any machine whether the cost grows with the ledger. */
static const char *query_plan(Ledger *ledger, const char *sql) {
    Strings steps = {0};
    for (Rows *row = sql_query(ledger, str_format(arena, "EXPLAIN QUERY PLAN %s", sql), ""); sql_next(row);)
        vec_push(arena, &steps, sql_text(arena, row, 3));
    assert_ok(ledger_ok(ledger, &err));
    return str_join(arena, &steps, "\n");
}

TEST(asking_for_one_object_or_for_moves_reads_an_index) {
    Ledger *ledger = scratch_ledger().ledger;
    assert_contains(query_plan(ledger, "SELECT * FROM moves WHERE name = 'db' ORDER BY time"),
                    "INDEX change_object");
    assert_contains(query_plan(ledger, "SELECT * FROM moves"), "INDEX change_moves");
    assert_contains(query_plan(ledger, "SELECT * FROM owners WHERE name = 'db'"), "PRIMARY KEY (name=?)");
    assert_null(strstr(query_plan(ledger, "SELECT * FROM owners"), "SCAN c"));
}

static void record_change(Ledger *ledger, const char *pusher, bool past, Change change) {
    Plan plan = {0};
    change.cluster = "home";
    vec_push(arena, &plan.changes, change);
    Push push = {.ref = "refs/heads/main",
                 .new_id = pusher,
                 .pusher = pusher,
                 .origin = ORIGIN_IMPORT,
                 .past = past,
                 .verdict = &(Verdict){.accepted = true, .plan = &plan}};
    assert_ok(ledger_record(ledger, &push, &err));
}

TEST(owners_shows_the_last_arrival_even_if_the_past_is_imported_later) {
    Ledger *ledger = scratch_ledger().ledger;
    Identity db = {"", "Namespace", "", "db"}, gone = {"", "Namespace", "", "gone"};
    Owner core = {.name = "f/core"}, infra = {.name = "f/infra"};
    record_change(ledger, "mover", false, (Change){CHANGE_MOVED, .id = db, .from = &core, .to = &infra});
    record_change(ledger, "editor", false, (Change){CHANGE_UPDATED, .id = db, .from = &infra, .to = &infra});
    record_change(ledger, "remover", false, (Change){CHANGE_REMOVED, .id = gone, .from = &core});
    record_change(ledger, "maker", true, (Change){CHANGE_CREATED, .id = db, .to = &core});
    record_change(ledger, "maker", true, (Change){CHANGE_CREATED, .id = gone, .to = &core});
    assert_string_equal(ledger_column(ledger, "SELECT object || ',' || owner || ',' || pusher FROM owners"),
                        "Namespace/db,f/infra,mover");
}

RUN_TESTS(UNIT_TEST(a_failure_sticks_and_undoes_the_whole_transaction),
          UNIT_TEST(only_an_unsynced_transaction_skips_the_disk),
          UNIT_TEST(a_query_may_run_within_its_own_loop),
          UNIT_TEST(the_files_follow_the_modes_of_their_directory),
          UNIT_TEST(the_log_stays_short_though_no_connection_lives_long),
          UNIT_TEST(many_processes_may_create_and_write_one_ledger_at_once),
          UNIT_TEST(what_is_no_ledger_is_refused),
          UNIT_TEST(asking_for_one_object_or_for_moves_reads_an_index),
          UNIT_TEST(owners_shows_the_last_arrival_even_if_the_past_is_imported_later))
