#include "install/space.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

/* More than a usual push adds to the ledger. */
enum { TRIAL_BYTES = 256 << 10 };
enum { LOW_MEGABYTES = 64 };

/* Only a write shows a quota, or a disk that has turned read-only. Returns its errno, or 0. A user who may
 * not write there learns nothing by it. */
static int try_writing(Arena *arena, const char *dir) {
    char *path = str_copy(arena, path_append(arena, dir, "doctor-XXXXXX"));
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return errno == EACCES || errno == EPERM ? 0 : errno;
    unlink(path);
    sighandler_t before = signal(SIGXFSZ, SIG_IGN);
    bool written =
        file_write_all(fd, (Bytes){arena_alloc(arena, TRIAL_BYTES), TRIAL_BYTES}) && fsync(fd) == 0;
    int cause = written ? 0 : errno;
    signal(SIGXFSZ, before);
    close(fd);
    return cause;
}

static void diagnose_dir(const Examination *exam, const char *dir, const struct statvfs *disk, int cause) {
    static const char fix[] = "make room there: a push that cannot be written or recorded is refused";
    unsigned long long free = (unsigned long long)disk->f_bavail * disk->f_frsize;
    if (!cause && disk->f_blocks && (free < TRIAL_BYTES || (disk->f_files && !disk->f_favail)))
        cause = ENOSPC;
    if (cause)
        exam_note(exam, HEALTH_BROKEN, cause == EROFS ? "mount it writable" : fix, "cannot write in %s: %s",
                  dir, strerror(cause));
    else if (disk->f_blocks && free >> 20 < LOW_MEGABYTES)
        exam_note(exam, HEALTH_WARNING, fix, "only %llu MB are free in %s", free >> 20, dir);
    else
        exam_note(exam, HEALTH_OK, NULL, "there is room in %s", dir);
}

void space_diagnose(Arena *arena, const Workspace *workspace, Diagnoses *diagnoses) {
    Examination exam = {arena, diagnoses, "disk"};
    const char *objects = path_append(arena, workspace->repo->git_dir, "objects");
    struct statvfs state_disk = {0}, git_disk = {0};
    statvfs(workspace->state_dir, &state_disk);
    diagnose_dir(&exam, workspace->state_dir, &state_disk, try_writing(arena, workspace->state_dir));
    if (statvfs(objects, &git_disk) == 0 && git_disk.f_fsid != state_disk.f_fsid)
        diagnose_dir(&exam, objects, &git_disk, 0);
}
