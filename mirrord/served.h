/* What the main process keeps for a repository that it serves: its lock, its last job list, and the
 * processes at work on it. Times are monotonic. */
#pragma once

#include "jobs/job_list.h"
#include "mirrord/child.h"

/* A task of the job list, and how its runs have gone. */
typedef struct {
    Task task;
    Millis due, not_before; /* the task's; 0 where it has none */
    Child child;
    TokenCache *tokens;
    bool wanted;            /* run it whatever its back-off: the daemon started, or someone asked */
    bool urgent;            /* the present or last run delivers something new */
    bool failed;            /* the last run failed */
    const char *lost;       /* why the last run recorded no result; for the next scan to record */
    uint64_t needs_scan;    /* the first scan that can know of the last run */
    Millis last_run;        /* 0 puts it first in line for a comparison */
    unsigned runs_in_a_row; /* runs since it last had nothing to do */
    Millis wait_pause;      /* while it waits on a cluster */
} JobSlot;

typedef struct {
    Arena *arena;
    const char *git_dir, *state_dir;
    Log log;
    bool compare_at_start; /* compare every mirror at the start, not in its turn */
    int lock;              /* its descriptor, which also tells this repository from one that took its path */
    int watch;             /* inotify's; -1 if there is none */
    uint64_t fingerprint;
    Millis next_poll;

    Child scan;
    Millis scan_at; /* when the next is wanted; 0 if none is */
    bool scan_urgent;
    uint64_t scans_started, last_scan; /* the second is the number of the one that made the job list */
    int64_t scan_failures;             /* in a row */

    Arena *job_list_arena;
    JobList job_list;
    VEC(JobSlot) slots;
} ServedRepo;

/* Returns the absolute git directory of `dir`, if it opens and custody is installed there. */
const char *served_locate(Arena *arena, const char *dir, WorkspaceOpener opener, Error *err);

/* Takes the repository's lock. */
ServedRepo *served_open(const char *git_dir, const DaemonConfig *config, int inotify, LogFormat format,
                        Error *err);
/* Kills and reaps its processes. */
void served_close(ServedRepo *served, int inotify);

/* Whether this path leads to the repository. */
bool served_is_at(const ServedRepo *served, const char *git_dir);
/* Whether it was renamed, removed or uninstalled. */
bool served_is_stale(const ServedRepo *served);
/* Returns the git directory that it was renamed to, or NULL. */
const char *served_new_path(Arena *arena, const ServedRepo *served);

void served_want_scan(ServedRepo *served, bool urgent);
/* Asks for a scan if refs or config have changed since the last scan began. It reads no file. */
void served_poll(ServedRepo *served);
/* Remembers the state of refs and config for served_poll. Call it before a scan starts. */
void served_note_files(ServedRepo *served);

/* Replaces the job list with an encoded one, and keeps the slots of the jobs that stay. Returns false if
 * it cannot be decoded. */
bool served_set_job_list(ServedRepo *served, Bytes encoded);

/* Returns the job's slot, or NULL if the job list has no such job. */
JobSlot *served_slot(const ServedRepo *served, Job job);
