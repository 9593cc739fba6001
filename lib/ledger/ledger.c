#include "ledger/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/path.h"
#include "ledger/connection.h"

/* The first connection to open the ledger reads all of its log, so the log is kept short. */
enum { LOG_PAGES = 128, RETRY_MILLIS = 5 };

/* The format version that an embedded file belongs to, or 0 if it is no migration. */
static int version_of(const EmbeddedFile *file) {
    const char *rest = str_after(file->path, "schema/ledger/");
    return rest ? (int)strtol(rest, NULL, 10) : 0;
}

int ledger_format_version(void) {
    int newest = 0;
    for (size_t i = 0; i < embedded_file_count; i++)
        if (version_of(&embedded_files[i]) > newest)
            newest = version_of(&embedded_files[i]);
    return newest;
}

/* SQLite would leave a new file unwritable for the group, and gives its log files the modes of the
 * main one. So the file is made here, for whoever may use its directory. */
static bool create_file(Arena *arena, const char *path, Error *err) {
    struct stat dir;
    if (stat(path_display(path_dir(arena, path)), &dir) != 0)
        return fail(err, "cannot create the ledger %s: %s", path, strerror(errno));
    mode_t mode = dir.st_mode & 0664;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return errno == EEXIST || fail(err, "cannot create the ledger %s: %s", path, strerror(errno));
    /* Someone outside the directory's group cannot give the file to it, and need not. */
    bool ok = (fchown(fd, geteuid() == 0 ? dir.st_uid : (uid_t)-1, dir.st_gid) == 0 || errno == EPERM) &&
              fchmod(fd, mode) == 0;
    if (!ok)
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot set the modes of %s: %s", path, strerror(errno));
    close(fd);
    return ok;
}

static void close_connection(void *handle) {
    sqlite3 *db = handle;
    for (sqlite3_stmt *statement; (statement = sqlite3_next_stmt(db, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(db);
}

/* Empties the log unless someone is using it; then a later commit does. SQLite's own checkpoints
 * would not do: that the log was copied is forgotten when the last connection closes, so with
 * short-lived writers it would never start over. */
static void empty_log(sqlite3 *db) {
    sqlite3_busy_timeout(db, 0);
    sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(db, LEDGER_BUSY_MILLIS);
}

static int after_commit(void *context, sqlite3 *db, const char *name, int pages) {
    (void)context;
    (void)name;
    if (pages >= LOG_PAGES)
        empty_log(db);
    return SQLITE_OK;
}

/* A checkpoint on close would cost each push two more syncs. */
static void keep_log_on_close(Ledger *ledger, bool keep) {
    sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep, NULL);
}

static int open_mode = SQLITE_OPEN_READWRITE;

void ledger_forbid_writes(void) {
    open_mode = SQLITE_OPEN_READONLY;
}

/* With no threads SQLite needs no locks of its own, which are a quarter of its time in a push. */
__attribute__((constructor)) static void configure_sqlite(void) {
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static void connect_to_file(Ledger *ledger) {
    int code = sqlite3_open_v2(ledger->path, &ledger->db, open_mode, NULL);
    if (ledger->db)
        arena_defer(ledger->arena, close_connection, ledger->db);
    if (!sql_check(ledger, code))
        return;
    keep_log_on_close(ledger, true);
    sqlite3_busy_timeout(ledger->db, LEDGER_BUSY_MILLIS);
    sqlite3_wal_hook(ledger->db, after_commit, NULL);
}

static int read_version(Ledger *ledger) {
    return (int)sql_value(ledger, "PRAGMA user_version", "");
}

/* Changing the journal mode does not wait for other connections by itself. */
static void use_write_ahead_log(Ledger *ledger) {
    int code = SQLITE_BUSY;
    for (int waited = 0; code == SQLITE_BUSY && waited < LEDGER_BUSY_MILLIS; waited += RETRY_MILLIS)
        if ((code = sqlite3_exec(ledger->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL)) == SQLITE_BUSY)
            sqlite3_sleep(RETRY_MILLIS);
    sql_check(ledger, code);
}

static bool migrate(Ledger *ledger, Error *err) {
    ledger_begin(ledger);
    /* Read again under the lock: another process may have been first. */
    for (int version = read_version(ledger) + 1; version <= ledger_format_version(); version++) {
        for (size_t i = 0; i < embedded_file_count; i++)
            if (version_of(&embedded_files[i]) == version)
                sql_script(ledger, embedded_files[i].text);
        sql_script(ledger, str_format(ledger->arena, "PRAGMA user_version = %d", version));
    }
    if (!ledger_commit(ledger, err))
        return false;
    empty_log(ledger->db);
    return true;
}

static bool migrate_file(Ledger *ledger, Error *err) {
    if (migrate(ledger, err)) {
        ledger->stored_version = ledger_format_version();
        return true;
    }
    if (ledger->stored_version > 0)
        error_prefix(err, "cannot migrate from format %d to %d", ledger->stored_version,
                     ledger_format_version());
    return false;
}

/* A reader may lack the right to write, and must not lock out hooks of the release that wrote the file. So it
 * goes on with a temporary database, which SQLite deletes on closing. */
static bool migrate_private_copy(Ledger *ledger, Error *err) {
    sqlite3 *file = ledger->db;
    sql_check(ledger, sqlite3_open("", &ledger->db));
    arena_defer(ledger->arena, close_connection, ledger->db);
    sqlite3_backup *copying = ledger->db ? sqlite3_backup_init(ledger->db, "main", file, "main") : NULL;
    int copied = copying ? sqlite3_backup_step(copying, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(copying);
    sql_check(ledger, copied);
    ledger->statements = (Map){0};
    sql_script(ledger, "PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -32768");
    if (migrate(ledger, err))
        return true;
    error_prefix(
        err, "cannot read format %d through a temporary copy (`custody install` migrates the file itself)",
        ledger->stored_version);
    return false;
}

static bool refuse_newer(Ledger *ledger, int version, Error *err) {
    /* With nothing in the log, closing writes nothing and removes the files that opening made. */
    struct stat log;
    if (stat(str_format(ledger->arena, "%s-wal", ledger->path), &log) == 0 && log.st_size == 0)
        keep_log_on_close(ledger, false);
    return fail(err, "the ledger %s has format version %d, newer than this release's %d: upgrade custody",
                ledger->path, version, ledger_format_version());
}

static bool prepare(Ledger *ledger, LedgerAccess access, Error *err) {
    connect_to_file(ledger);
    int version = read_version(ledger);
    if (!ledger_ok(ledger, err))
        return false;
    if (version > ledger_format_version())
        return refuse_newer(ledger, version, err);
    if (version < 0 || (version == 0 && sql_value(ledger, "SELECT count(*) FROM sqlite_master", "") > 0 &&
                        read_version(ledger) == 0))
        return fail(err, "%s is a database, but not a ledger", ledger->path);
    if (access != LEDGER_WRITE && version == 0)
        return fail(err, "the ledger %s has format version %d: run `custody install` to bring it to %d",
                    ledger->path, version, ledger_format_version());
    ledger->stored_version = version;
    /* The cache grows only as needed, up to 32 MiB: enough that a large push writes each page once. */
    sql_script(ledger, "PRAGMA synchronous = FULL; PRAGMA cache_size = -32768");
    /* On every open, as a restored backup arrives without a log. */
    if (access == LEDGER_WRITE)
        use_write_ahead_log(ledger);
    if (version == ledger_format_version() || access == LEDGER_COPY)
        return ledger_ok(ledger, err);
    return access == LEDGER_WRITE ? migrate_file(ledger, err) : migrate_private_copy(ledger, err);
}

Ledger *ledger_open(Arena *arena, const char *path, LedgerAccess access, Error *err) {
    if (access == LEDGER_WRITE && !create_file(arena, path, err))
        return NULL;
    Arena *own = arena_new(arena, "ledger");
    Ledger *ledger = NEW(own, Ledger);
    *ledger = (Ledger){.arena = own, .path = str_copy(own, path)};
    if (prepare(ledger, access, err))
        return ledger;
    arena_free(own);
    return NULL;
}

int ledger_stored_version(const Ledger *ledger) {
    return ledger->stored_version;
}

bool ledger_writable(const Ledger *ledger) {
    return sqlite3_db_readonly(ledger->db, "main") == 0;
}

bool ledger_verify(Ledger *ledger, Error *err) {
    const char *result = NULL;
    for (Rows *row = sql_query(ledger, "PRAGMA quick_check(1)", ""); sql_next(row);)
        result = sql_text(err->arena, row, 0);
    return ledger_ok(ledger, err) &&
           (str_eq(result, "ok") || fail(err, "the ledger %s is damaged: %s", ledger->path, result));
}
