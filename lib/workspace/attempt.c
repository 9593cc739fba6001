#include "workspace/attempt.h"

#include "base/attempt.h"
#include "snapshot/backend.h"

enum { MOST_UNREAD = 32 };

typedef struct {
    const StepWork *work;
    const Entry *file;
    bool is_old;
} FileAge;

static void find_age(void *context) {
    FileAge *age = context;
    const Snapshot *files = age->work->new_files(age->work->context);
    const Entry *new = files ? snapshot_find(files, age->file->origin) : NULL;
    age->is_old = files && (!new || !digest_eq(entry_id(new), entry_id(age->file)));
}

/* The file that passed a limit all by itself, if the new commit has it no more; else NULL. */
static const Entry *old_file_at_fault(const Store *store, const StepWork *work, const Error *cause) {
    FileAge age = {.work = work, .file = store_last_read(store)};
    if (cause->kind != ERROR_LIMIT || !age.file || !str_eq(age.file->origin, cause->at.file) ||
        !(str_ends(cause->message, "(limits.file_size)") || str_ends(cause->message, "(limits.nodes)")))
        return NULL;
    Error ignored = error_in(cause->arena);
    return attempt(find_age, &age, &ignored) && age.is_old ? age.file : NULL;
}

bool workspace_attempt(Arena *arena, Workspace *workspace, StepWork *work, Error *err) {
    Cache *cache = workspace->cache;
    Entries unread = {0};
    Error cause = error_in(arena);
    bool finished;
    attempt_start_clock();
    while (!(finished = attempt(work->run, work->context, &cause)) && unread.len < MOST_UNREAD) {
        const Entry *file = old_file_at_fault(workspace->store, work, &cause);
        if (!file)
            break;
        vec_push(arena, &unread, file);
        strings_add(arena, &work->unread, file->origin);
        /* What is made of such files must not be taken for what is made of the real ones. */
        workspace->cache = NULL;
        workspace_recover(workspace);
        vec_each (old, &unread)
            store_read_as_empty(workspace->store, old);
        work->reset(work->context);
    }
    attempt_stop_clock();
    workspace->cache = cache;
    if (!finished || unread.len)
        workspace_recover(workspace);
    if (!finished)
        error_copy(err, &cause);
    return finished;
}
