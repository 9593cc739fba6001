#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "ledger/connection.h"

static bool sync_directory(const char *dir) {
    int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0)
        close(fd);
    return synced;
}

/* Fills the open, empty file `partial`, and gives it its name. */
static bool write_copy(Ledger *ledger, int fd, const char *partial, const char *path, Error *err) {
    /* One read transaction, which in WAL mode holds up no writer. */
    sql_run(ledger, "VACUUM INTO ?", "s", partial);
    if (!ledger_ok(ledger, err))
        return false;
    struct stat original;
    if (stat(ledger->path, &original) != 0 || fchmod(fd, original.st_mode & 0666) != 0 || fsync(fd) != 0 ||
        rename(partial, path) != 0 || !sync_directory(path_display(path_dir(ledger->arena, path))))
        return fail(err, "cannot write %s: %s", path, strerror(errno));
    return true;
}

bool ledger_backup(Ledger *ledger, const char *path, Error *err) {
    if (file_exists(path))
        return fail(err, "%s exists already: a backup replaces nothing, so name a new file", path);
    /* SQLite may take a name that starts with "file:" for a URI. */
    char *partial = str_format(ledger->arena, "%s%s.partial-XXXXXX", path[0] == '/' ? "" : "./", path);
    int fd = mkostemp(partial, O_CLOEXEC);
    if (fd < 0)
        return fail(err, "cannot write %s: %s", path, strerror(errno));
    bool ok = write_copy(ledger, fd, partial, path, err);
    close(fd);
    if (!ok)
        unlink(partial);
    return ok;
}
