#include "mirrord/served.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/process.h"
#include "mirror/wake.h"
#include "workspace/state_file.h"

const char *served_locate(Arena *arena, const char *dir, WorkspaceOpener opener, Error *err) {
    Arena *scratch = arena_new(arena, "locating");
    Workspace *workspace = opener(scratch, dir, err);
    const char *git_dir = NULL;
    if (workspace && workspace_ledger(workspace, LEDGER_READ, err) &&
        (state_is_installed(workspace->state_dir) ||
         fail(err, "custody was uninstalled from %s; run `custody install` to serve it", dir)))
        git_dir = str_copy(arena, workspace->repo->git_dir);
    arena_free(scratch);
    return git_dir;
}

ServedRepo *served_open(const char *git_dir, const DaemonConfig *config, int inotify, LogFormat format,
                        Error *err) {
    Arena *arena = arena_new(NULL, "served repository");
    ServedRepo *served = NEW(arena, ServedRepo);
    served->arena = arena;
    served->git_dir = str_copy(arena, git_dir);
    served->state_dir = str_format(arena, "%s/custody", git_dir);
    served->log = (Log){.format = format, .repository = served->git_dir};
    served->job_list = (JobList){.poll = config->poll, .deadline = config->deadline};
    served->lock = mirror_lock(arena, served->state_dir, err);
    if (served->lock < 0) {
        arena_free(arena);
        return NULL;
    }
    served->watch =
        inotify < 0 ? -1 : inotify_add_watch(inotify, served->state_dir, IN_CLOSE_WRITE | IN_ONLYDIR);
    if (inotify >= 0 && served->watch < 0)
        log_event(&served->log, LEVEL_WARNING, "cannot watch for pushes, and will only poll", "error",
                  strerror(errno), "fix", "raise the sysctl fs.inotify.max_user_watches", NULL);
    served_want_scan(served, false);
    return served;
}

static void end_child(Arena *arena, Child *child) {
    if (!child->pid)
        return;
    process_kill_group(child->pid);
    child_finish(arena, child);
}

void served_close(ServedRepo *served, int inotify) {
    end_child(served->arena, &served->scan);
    vec_each_ref (slot, &served->slots)
        end_child(served->arena, &slot->child);
    if (served->watch >= 0)
        inotify_rm_watch(inotify, served->watch);
    arena_free(served->arena);
}

bool served_is_at(const ServedRepo *served, const char *git_dir) {
    char path[PATH_MAX];
    struct stat held, found;
    return snprintf(path, sizeof path, "%s/custody/" LOCK_FILE, git_dir) < (int)sizeof path &&
           fstat(served->lock, &held) == 0 && stat(path, &found) == 0 && held.st_dev == found.st_dev &&
           held.st_ino == found.st_ino;
}

bool served_is_stale(const ServedRepo *served) {
    return !served_is_at(served, served->git_dir) || !state_is_installed(served->state_dir);
}

const char *served_new_path(Arena *arena, const ServedRepo *served) {
    char lock[PATH_MAX];
    if (!realpath(str_format(arena, "/proc/self/fd/%d", served->lock), lock))
        return NULL;
    const char *git_dir = path_dir(arena, path_dir(arena, lock));
    return !str_eq(git_dir, served->git_dir) && served_is_at(served, git_dir) ? git_dir : NULL;
}

void served_want_scan(ServedRepo *served, bool urgent) {
    served->scan_at = clock_monotonic();
    served->scan_urgent |= urgent;
}

typedef struct {
    uint64_t sum;
    time_t newest;
} Fingerprint;

static void add_file(Fingerprint *print, int dir, const char *name) {
    struct stat file;
    if (fstatat(dir, name, &file, 0) != 0)
        return;
    print->sum += file.st_ino + (uint64_t)file.st_ctim.tv_sec * 1000000000 + (uint64_t)file.st_ctim.tv_nsec;
    if (file.st_ctim.tv_sec > print->newest)
        print->newest = file.st_ctim.tv_sec;
}

/* Git changes a ref by renaming a file, which shows in the time of its directory. */
static void add_directories(Fingerprint *print, int parent, const char *name) {
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return;
    DIR *dir = fdopendir(fd);
    if (!dir) {
        close(fd);
        return;
    }
    add_file(print, fd, ".");
    for (const struct dirent *entry; (entry = readdir(dir));)
        if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && entry->d_name[0] != '.')
            add_directories(print, fd, entry->d_name);
    closedir(dir);
}

/* Returns a sum of the files' times. While a second change could still get the same time as the last, it
 * returns 0, which matches nothing. */
static uint64_t fingerprint(const char *git_dir) {
    int dir = open(git_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (dir < 0)
        return 0;
    Fingerprint print = {0};
    add_directories(&print, dir, "refs/heads");
    add_directories(&print, dir, "refs/tags");
    add_file(&print, dir, "packed-refs");
    add_file(&print, dir, "custody/config.yaml");
    add_file(&print, dir, "custody/" WAKE_FILE);
    close(dir);
    return llabs(clock_now() - SECONDS(print.newest)) < SECONDS(2) ? 0 : print.sum;
}

void served_note_files(ServedRepo *served) {
    served->fingerprint = fingerprint(served->git_dir);
}

void served_poll(ServedRepo *served) {
    if (!served->scan_at && (!served->fingerprint || served->fingerprint != fingerprint(served->git_dir)))
        served_want_scan(served, true);
}

JobSlot *served_slot(const ServedRepo *served, Job job) {
    vec_each_ref (slot, &served->slots)
        if (slot->task.job.kind == job.kind && str_eq(slot->task.job.mirror, job.mirror) &&
            str_eq(slot->task.job.receiver, job.receiver))
            return slot;
    return NULL;
}

static Millis as_monotonic(Millis time) {
    if (!time)
        return 0;
    Millis left = time - clock_now();
    return clock_monotonic() + (left > 0 ? left + 1 : 0);
}

static void make_token_caches(ServedRepo *served) {
    Arena *scratch = arena_new(NULL, "config");
    const Config *config = config_load(scratch, served->git_dir, &(Error){.arena = scratch});
    for (size_t i = 0; config && i < config->mirrors.len; i++) {
        JobSlot *slot = served_slot(served, (Job){JOB_MIRROR, config->mirrors.items[i]->name, ""});
        if (slot && !slot->tokens)
            slot->tokens = token_cache_new(served->arena, config->mirrors.items[i]);
    }
    arena_free(scratch);
}

/* Takes over the old slot's process, if it has one. */
static JobSlot carry_over_slot(Arena *arena, JobSlot *old, Task task) {
    JobSlot slot = old ? *old : (JobSlot){0};
    if (old)
        old->child = (Child){0};
    slot.task = task;
    slot.lost = str_copy(arena, slot.lost);
    slot.due = as_monotonic(task.due);
    slot.not_before = as_monotonic(task.not_before);
    if (!slot.due || slot.due > clock_monotonic())
        slot.runs_in_a_row = 0;
    return slot;
}

static void log_guard_faults(const ServedRepo *served, const JobList *list) {
    vec_each (fault, &list->guard_faults) {
        bool is_known = false;
        vec_each (old, &served->job_list.guard_faults)
            is_known |= old.key == fault.key;
        if (!is_known)
            log_event(&served->log, LEVEL_ERROR, "the guard is in doubt", "reason", fault.message, "fix",
                      fault.fix, NULL);
    }
}

bool served_set_job_list(ServedRepo *served, Bytes encoded) {
    Arena *arena = arena_new(served->arena, "job list");
    JobList job_list;
    if (!job_list_decode(arena, encoded, &job_list)) {
        arena_free(arena);
        return false;
    }
    log_guard_faults(served, &job_list);
    bool stamp_changed = !str_eq(job_list.stamp, served->job_list.stamp);
    bool retried = served->job_list_arena && job_list.last_retry != served->job_list.last_retry;
    JobSlot *slots = NEW_ARRAY(arena, JobSlot, job_list.tasks.len);
    for (size_t i = 0; i < job_list.tasks.len; i++) {
        slots[i] =
            carry_over_slot(arena, served_slot(served, job_list.tasks.items[i].job), job_list.tasks.items[i]);
        const Task *task = &job_list.tasks.items[i];
        bool stalled = task->due || task->watchful || task->condition != CONDITION_CURRENT;
        slots[i].wanted |= retried || (stamp_changed && (stalled || served->compare_at_start));
        if (stamp_changed && !stalled)
            slots[i].last_run = 0;
    }
    vec_each_ref (gone, &served->slots)
        end_child(arena, &gone->child);
    if (served->job_list_arena)
        arena_free(served->job_list_arena);
    served->job_list_arena = arena;
    served->job_list = job_list;
    served->slots.items = slots;
    served->slots.len = served->slots.cap = job_list.tasks.len;
    if (stamp_changed)
        make_token_caches(served);
    return true;
}
