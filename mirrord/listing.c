#include "mirrord/listing.h"

#include "base/attempt.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/repositories.h"
#include "install/install.h"
#include "workspace/state_file.h"

#define INSTALL_DEADLINE MINUTES(10)

typedef struct {
    RepoListing *listing;
    Schedule *schedule;
    Arena *arena; /* becomes the listing's told_arena */
    Map told;
    Strings unguarded;
} Refresh;

const char *listing_follow(const RepoListing *listing, const char *dir) {
    const char *moved = map_get(&listing->moves, dir);
    return moved && !file_exists(dir) ? moved : dir;
}

static void tell(Refresh *refresh, const char *dir, Level level, const char *message, const char *key,
                 const char *value) {
    const char *line = str_format(refresh->arena, "%s\n%s\n%s", dir, message, value);
    if (map_add(refresh->arena, &refresh->told, line, NULL) && !map_has(&refresh->listing->told, line))
        log_event(&(Log){refresh->listing->log_format, .repository = dir}, level, message, key, value, NULL);
}

static void note_move(RepoListing *listing, const ServedRepo *served, const char *now) {
    now = str_copy(listing->arena, now);
    vec_each_ref (move, &listing->moves)
        if (str_eq(move->value, served->git_dir))
            move->value = (void *)now;
    map_put(listing->arena, &listing->moves, str_copy(listing->arena, served->git_dir), now);
    log_event(&served->log, LEVEL_INFO, "the repository has moved", "to", now, NULL);
}

static void stop_serving(Refresh *refresh, size_t index) {
    served_close(refresh->schedule->served.items[index], refresh->listing->inotify);
    vec_remove(&refresh->schedule->served, index);
}

/* Comes before any is opened: closing a lock's file would drop a lock that was taken under its new name. */
static void close_stale(Refresh *refresh) {
    for (size_t i = refresh->schedule->served.len; i--;) {
        const ServedRepo *served = refresh->schedule->served.items[i];
        if (!served_is_stale(served))
            continue;
        const char *now = served_new_path(refresh->arena, served);
        if (now)
            note_move(refresh->listing, served, now);
        else
            log_event(&served->log, LEVEL_INFO, "no longer serving the repository", NULL);
        stop_serving(refresh, i);
    }
}

static Strings listed_dirs(Refresh *refresh, const Config *config) {
    Arena *arena = refresh->arena;
    const RepoListing *listing = refresh->listing;
    Strings patterns = {0}, dirs = {0};
    vec_each (pattern, listing->named.len ? &listing->named : &config->repositories) {
        const char *now = listing_follow(listing, pattern);
        if (now != pattern)
            tell(refresh, pattern, LEVEL_WARNING, "the repository is followed only until a restart", "fix",
                 str_format(arena, "name it as %s", now));
        else if (!listing->named.len && !strpbrk(pattern, "*?[") && !file_exists(pattern))
            tell(refresh, pattern, LEVEL_WARNING, "a listed path does not exist", "fix",
                 "correct `repositories` in the server's config");
        vec_push(arena, &patterns, now);
    }
    if (listing->named.len)
        return patterns;
    Strings found = repositories_matching(arena, &patterns);
    vec_each (dir, &found) {
        const char *state_dir = path_append(arena, dir, "custody");
        if (state_is_installed(state_dir))
            vec_push(arena, &dirs, dir);
        else if (!file_exists(state_dir) && !repository_is_wiki(dir))
            vec_push(arena, &refresh->unguarded, dir);
    }
    return dirs;
}

static bool serve(Refresh *refresh, const char *dir, Error *err) {
    const RepoListing *listing = refresh->listing;
    Schedule *schedule = refresh->schedule;
    const char *git_dir = served_locate(refresh->arena, dir, listing->opener, err);
    if (!git_dir)
        return false;
    vec_each (served, &schedule->served)
        if (served_is_at(served, git_dir))
            return true;
    ServedRepo *served = served_open(git_dir, schedule->config, listing->inotify, listing->log_format, err);
    if (!served)
        return false;
    served->compare_at_start = schedule->once;
    vec_push(listing->arena, &schedule->served, served);
    return true;
}

static void serve_only(Refresh *refresh, const Strings *dirs) {
    Map wanted = {0}; /* of ServedRepo or NULL */
    vec_each (dir, dirs)
        map_put(refresh->arena, &wanted, dir, NULL);
    for (size_t i = refresh->schedule->served.len; i--;) {
        ServedRepo *served = refresh->schedule->served.items[i];
        if (map_has(&wanted, served->git_dir))
            map_put(refresh->arena, &wanted, served->git_dir, served);
        else
            stop_serving(refresh, i);
    }
    refresh->listing->skipped = 0;
    vec_each (entry, &wanted) {
        Error err = error_in(refresh->arena);
        if (entry.value || serve(refresh, entry.key, &err))
            continue;
        refresh->listing->skipped++;
        tell(refresh, entry.key, LEVEL_ERROR, "cannot serve the repository", "error", error_format(&err));
    }
}

typedef struct {
    Arena *arena;
    const char *dir;
    Error err;
    bool done;
} Installation;

static void install_one(void *context) {
    Installation *one = context;
    Buf unread = buf_new(one->arena);
    Workspace *workspace = workspace_open(one->arena, one->dir, &one->err);
    one->done = workspace && install_repository(workspace, (InstallOptions){0}, &unread, &one->err);
}

static int install_in_child(void *context, Buf *answer) {
    const Refresh *refresh = context;
    vec_each (dir, &refresh->unguarded) {
        Arena *arena = arena_new(answer->arena, "install");
        Installation one = {.arena = arena, .dir = dir, .err = error_in(arena)};
        Log log = {refresh->listing->log_format, .repository = dir};
        if (attempt(install_one, &one, &one.err) && one.done)
            log_event(&log, LEVEL_INFO, "guarding a new repository", NULL);
        else
            log_event(&log, LEVEL_ERROR, "cannot guard a new repository", "error", error_format(&one.err),
                      NULL);
        arena_free(arena);
    }
    return 0;
}

static void handle_unguarded(Refresh *refresh) {
    RepoListing *listing = refresh->listing;
    Schedule *schedule = refresh->schedule;
    schedule->unguarded = refresh->unguarded.len;
    if (!schedule->config->guard_new) {
        vec_each (dir, &refresh->unguarded)
            tell(refresh, dir, LEVEL_WARNING, "the repository is not guarded", "fix",
                 str_format(refresh->arena, "run `custody install -C %s`, or set daemon.guard_new",
                            text_shell_word(refresh->arena, dir)));
        return;
    }
    if (!schedule->unguarded || schedule->installer.pid || clock_monotonic() < listing->next_install)
        return;
    Error err = error_in(refresh->arena);
    listing->next_install = schedule->once ? NEVER : clock_monotonic() + schedule->config->poll;
    if (!child_start(&schedule->installer, INSTALL_DEADLINE, install_in_child, refresh, &err))
        log_event(&(Log){.format = listing->log_format}, LEVEL_ERROR, "failed", "error", error_format(&err),
                  NULL);
}

void listing_refresh(RepoListing *listing, const Config *config, Schedule *schedule) {
    Refresh refresh = {
        .listing = listing, .schedule = schedule, .arena = arena_new(listing->arena, "listing")};
    close_stale(&refresh);
    Strings dirs = listed_dirs(&refresh, config);
    serve_only(&refresh, &dirs);
    handle_unguarded(&refresh);
    schedule->list_is_stale = false;
    arena_free(listing->told_arena);
    listing->told_arena = refresh.arena;
    listing->told = refresh.told;
}
