/* What the main process keeps for a repository that it serves: its lock, its last agenda, and the
 * processes at work on it. Times are monotonic. */
#pragma once

#include "jobs/job_list.h"
#include "mirrord/child.h"

/* A task of the agenda, and how its runs have gone. */
typedef struct {
    Task task;
    Millis due, not_before; /* the task's; 0 where it has none */
    Child child;
    TokenCache *tokens;
    bool wanted;           /* run it whatever its back-off: the daemon started, or someone asked */
    bool urgent;           /* the present or last run delivers something new */
    bool failed;           /* the last run did */
    const char *lost;      /* why the last run recorded no result; for the next survey to record */
    uint64_t needs_survey; /* the first survey that can know of the last run */
    Millis last_run;       /* 0 puts it first in line for a comparison */
    unsigned streak;       /* runs since it last had nothing to do */
    Millis wait_pause;     /* while it waits on a cluster */
} JobSlot;

typedef struct {
    Arena *arena;
    const char *git_dir, *state_dir;
    Log log;
    bool thorough; /* compare every mirror at the start, not in its turn */
    int watch;     /* inotify's; -1 if there is none */
    uint64_t fingerprint;
    Millis next_poll;

    Child survey;
    Millis survey_at; /* when the next is wanted; 0 if none is */
    bool survey_urgent;
    uint64_t surveys_started, last_survey; /* the second is the number of the one that made the agenda */
    int64_t survey_failures;               /* in a row */

    Arena *agenda_arena;
    JobList agenda;
    VEC(JobSlot) slots;
} Served;

/* The absolute git directory of `dir`, if it opens and custody is installed there. */
const char *served_locate(Arena *arena, const char *dir, WorkspaceOpener opener, Error *err);

/* Takes the repository's lock. */
Served *served_open(const char *git_dir, const DaemonConfig *config, int inotify, LogFormat format,
                    Error *err);
/* Kills and reaps its processes. */
void served_close(Served *served, int inotify);

void served_want_survey(Served *served, bool urgent);
/* Wants a survey if refs or config have changed since the last began. It reads no file. */
void served_poll(Served *served);
/* Call it before a survey starts. */
void served_note_files(Served *served);

/* Takes an encoded agenda for its own, keeping what it knows of the slots that stay. */
bool served_adopt(Served *served, Bytes encoded);

/* NULL if the agenda has no such job. */
JobSlot *served_lane(const Served *served, Job job);
