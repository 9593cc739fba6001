#include "mirrord/supervisor.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "mirror/wake.h"
#include "mirrord/endpoint.h"
#include "mirrord/listing.h"
#include "mirrord/systemd.h"

/* How long jobs get to finish at shutdown. Killing them is safe; this only spares doing them again. */
#define GRACE SECONDS(2)

typedef struct {
    Arena *arena;
    const DaemonOptions *options;
    Arena *config_arena, *endpoint_arena;
    const Config *config;
    RepoListing listing;
    Schedule schedule;
    Log log;
    Endpoint *endpoint; /* may be NULL */
    const char *listen; /* what `endpoint` was opened with */
    Systemd systemd;
    int signals, inotify;
    Millis stop_at, next_heartbeat, next_refresh;
} Supervisor;

static void replace_arena(Arena **slot, Arena *arena) {
    if (*slot)
        arena_free(*slot);
    *slot = arena;
}

/* A daemon for one named repository takes its settings from that repository's config too. */
static const Config *load_config(Arena *arena, const RepoListing *listing, Error *err) {
    return config_load(
        arena, listing->named.len == 1 ? listing_follow(listing, listing->named.items[0]) : NULL, err);
}

/* A listed repository is served even with a broken config, so that health checks show it, and
 * mending it needs no signal. */
static bool prepare_listing(Supervisor *supervisor, Error *err) {
    const DaemonOptions *options = supervisor->options;
    RepoListing *listing = &supervisor->listing;
    listing->arena = supervisor->arena;
    listing->inotify = supervisor->inotify;
    listing->opener =
        options->once || options->repositories.len > 0 ? workspace_open : workspace_open_unconfigured;
    vec_each (dir, &options->repositories) {
        const char *git_dir = served_locate(listing->arena, dir, listing->opener, err);
        if (!git_dir)
            return false;
        vec_push(listing->arena, &listing->named, git_dir);
    }
    return true;
}

static void refresh_list(Supervisor *supervisor) {
    listing_refresh(&supervisor->listing, supervisor->config, &supervisor->schedule);
    Millis poll = supervisor->config->daemon->poll;
    supervisor->next_refresh = supervisor->options->once ? NEVER : (clock_monotonic() / poll + 1) * poll;
}

static bool configure(Supervisor *supervisor, Error *err) {
    const DaemonOptions *options = supervisor->options;
    Arena *arena = arena_new(supervisor->arena, "config");
    const Config *config = load_config(arena, &supervisor->listing, err);
    if (!config || (options->repositories.len == 0 && config->repositories.len == 0)) {
        arena_free(arena);
        return config &&
               fail(err, "name a repository, or list some under `repositories` in the server's config");
    }
    replace_arena(&supervisor->config_arena, arena);
    supervisor->config = config;
    supervisor->schedule.config = config->daemon;
    supervisor->log.format = options->log_format < 0 ? config->daemon->log : (LogFormat)options->log_format;
    supervisor->listing.log_format = supervisor->log.format;
    refresh_list(supervisor);
    return true;
}

/* Another daemon may well have the default port, and that is no reason to stop mirroring. */
static bool open_endpoint(Supervisor *supervisor, Error *err) {
    const char *asked = str_or(supervisor->options->listen, supervisor->schedule.config->listen);
    if (supervisor->options->once || (supervisor->endpoint && str_eq(asked, supervisor->listen)))
        return true;
    replace_arena(&supervisor->endpoint_arena, arena_new(supervisor->arena, "endpoint"));
    supervisor->listen = str_copy(supervisor->endpoint_arena, asked);
    supervisor->endpoint = NULL;
    if (str_eq(asked, "off"))
        return true;
    Error failure = error_in(supervisor->endpoint_arena);
    supervisor->endpoint = endpoint_open(supervisor->endpoint_arena, str_or(asked, DEFAULT_LISTEN),
                                         &supervisor->schedule, &failure);
    if (supervisor->endpoint)
        log_event(&supervisor->log, LEVEL_INFO, "listening", "address", supervisor->endpoint->address, NULL);
    else if (asked)
        error_copy(err, &failure);
    else
        log_event(&supervisor->log, LEVEL_WARNING, "no metrics", "error", error_format(&failure), NULL);
    return supervisor->endpoint || !asked;
}

static void announce(Supervisor *supervisor, const char *event) {
    const char *count = str_format(supervisor->config_arena, "%zu", supervisor->schedule.served.len);
    log_event(&supervisor->log, LEVEL_INFO, event, "version", CUSTODY_VERSION, "repositories", count, NULL);
}

static void reload(Supervisor *supervisor) {
    Arena *scratch = arena_new(NULL, "reload");
    Error err = error_in(scratch);
    systemd_notify(&supervisor->systemd, str_format(scratch, "RELOADING=1\nMONOTONIC_USEC=%lld",
                                                    (long long)clock_monotonic() * 1000 + 999));
    if (configure(supervisor, &err) && open_endpoint(supervisor, &err))
        announce(supervisor, "reloaded");
    else
        log_event(&supervisor->log, LEVEL_ERROR, "cannot reload", "error", error_format(&err), NULL);
    vec_each (served, &supervisor->schedule.served) {
        served->log.format = supervisor->log.format;
        served->job_list.stamp = NULL;
        served_want_scan(served, false);
    }
    systemd_notify(&supervisor->systemd, "READY=1");
    arena_free(scratch);
}

static void take_signals(Supervisor *supervisor) {
    struct signalfd_siginfo signal;
    while (read(supervisor->signals, &signal, sizeof signal) == sizeof signal) {
        if (signal.ssi_signo == SIGCHLD) {
            schedule_reap(&supervisor->schedule);
        } else if (signal.ssi_signo == SIGHUP) {
            reload(supervisor);
        } else if (!supervisor->stop_at) {
            systemd_notify(&supervisor->systemd, "STOPPING=1");
            supervisor->stop_at = clock_monotonic() + GRACE;
        }
    }
}

static void take_wake_up(Supervisor *supervisor, const struct inotify_event *event) {
    bool overflow = event->mask & IN_Q_OVERFLOW;
    if (!overflow && (event->len == 0 || !str_eq(event->name, WAKE_FILE)))
        return;
    vec_each (served, &supervisor->schedule.served) {
        if (overflow)
            served_poll(served);
        else if (served->watch == event->wd)
            served_want_scan(served, true);
    }
}

static void take_wake_ups(Supervisor *supervisor) {
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t len; (len = read(supervisor->inotify, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + len;) {
            const struct inotify_event *event = (const void *)at;
            take_wake_up(supervisor, event);
            at += sizeof *event + event->len;
        }
    }
}

static Millis keep_alive(Supervisor *supervisor) {
    if (!supervisor->systemd.watchdog)
        return NEVER;
    if (supervisor->next_heartbeat <= clock_monotonic()) {
        systemd_notify(&supervisor->systemd, "WATCHDOG=1");
        supervisor->next_heartbeat = clock_monotonic() + supervisor->systemd.watchdog;
    }
    return supervisor->next_heartbeat;
}

static void wait_for_events(Supervisor *supervisor, Millis until) {
    Millis others[] = {keep_alive(supervisor),
                       supervisor->endpoint ? endpoint_serve(supervisor->endpoint) : NEVER};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        until = others[i] < until ? others[i] : until;
    Millis left = until - clock_monotonic();
    struct pollfd sources[] = {
        {supervisor->signals, POLLIN, 0},
        {supervisor->inotify, POLLIN, 0},
        {supervisor->endpoint ? supervisor->endpoint->events : -1, POLLIN, 0},
    };
    poll(sources, COUNT_OF(sources), left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left);
    if (sources[0].revents)
        take_signals(supervisor);
    if (sources[1].revents)
        take_wake_ups(supervisor);
}

static void run(Supervisor *supervisor) {
    Schedule *schedule = &supervisor->schedule;
    while (!supervisor->stop_at) {
        if (schedule->list_is_stale || supervisor->next_refresh <= clock_monotonic())
            refresh_list(supervisor);
        Millis next = schedule_advance(schedule);
        if (schedule->list_is_stale)
            next = 0;
        else if (schedule->once && schedule_running(schedule) == 0)
            return;
        wait_for_events(supervisor, next < supervisor->next_refresh ? next : supervisor->next_refresh);
    }
    while (schedule_running(schedule) > 0 && clock_monotonic() < supervisor->stop_at)
        wait_for_events(supervisor, supervisor->stop_at);
}

static bool is_up_to_date(const ServedRepo *served) {
    bool current = served->last_scan > 0 && served->job_list.rejected_tips == 0;
    if (served->job_list.rejected_tips > 0)
        log_event(&served->log, LEVEL_WARNING, "not up to date", "state",
                  "a tip that bypassed the hook stays back", "fix", "see `custody status`", NULL);
    vec_each_ref (slot, &served->slots) {
        Job job = slot->task.job;
        if (job.kind > JOB_NOTIFY || (slot->task.condition == CONDITION_CURRENT && !slot->failed))
            continue;
        current = false;
        log_event(&(Log){served->log.format, served->git_dir, job.mirror, job.receiver}, LEVEL_WARNING,
                  "not up to date", "state", condition_names[slot->task.condition], "fix",
                  "see `custody status`", NULL);
    }
    return current;
}

static int result_of_once(const Supervisor *supervisor) {
    bool current = !supervisor->stop_at && supervisor->listing.skipped == 0 &&
                   !(supervisor->config->daemon->guard_new && supervisor->schedule.unguarded);
    vec_each (served, &supervisor->schedule.served)
        current &= served->scan_failures == 0 && !served->scan_at && is_up_to_date(served);
    return current ? EXIT_UP_TO_DATE : EXIT_BEHIND;
}

/* Each repository's lock takes a descriptor, and the usual soft limit is 1,024. */
static void allow_many_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static bool open_event_sources(Supervisor *supervisor, Error *err) {
    sigset_t taken;
    sigemptyset(&taken);
    const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&taken, signals[i]);
    sigprocmask(SIG_BLOCK, &taken, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    supervisor->signals = signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC);
    if (supervisor->signals < 0)
        return fail(err, "cannot wait for signals: %s", strerror(errno));
    if (supervisor->options->once)
        return true;
    supervisor->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (supervisor->inotify < 0)
        log_event(&supervisor->log, LEVEL_WARNING, "cannot watch for pushes, and will only poll", "error",
                  strerror(errno), NULL);
    return true;
}

/* Every named repository must be served. Of the listed ones, one that is broken stops no other. */
static bool start(Supervisor *supervisor, Error *err) {
    allow_many_files();
    if (!open_event_sources(supervisor, err) || !prepare_listing(supervisor, err) ||
        !configure(supervisor, err))
        return false;
    if (supervisor->listing.skipped > 0 &&
        (supervisor->options->repositories.len > 0 || supervisor->schedule.served.len == 0))
        return false;
    if (!open_endpoint(supervisor, err))
        return false;
    if (!supervisor->options->once)
        announce(supervisor, "started");
    systemd_notify(&supervisor->systemd, "READY=1");
    return true;
}

int supervise(Arena *arena, const DaemonOptions *options, Error *err) {
    Supervisor supervisor = {.arena = arena,
                             .options = options,
                             .schedule = {.once = options->once},
                             .systemd = systemd_from_environment(arena),
                             .inotify = -1};
    int status = EXIT_CANNOT_RUN;
    if (start(&supervisor, err)) {
        run(&supervisor);
        status = options->once ? result_of_once(&supervisor) : EXIT_UP_TO_DATE;
        if (!options->once)
            announce(&supervisor, "stopped");
    }
    replace_arena(&supervisor.endpoint_arena, NULL);
    vec_each (served, &supervisor.schedule.served)
        served_close(served, supervisor.inotify);
    return status;
}
