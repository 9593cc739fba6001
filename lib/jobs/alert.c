#include "jobs/alert.h"

#include "base/json.h"
#include "base/text.h"
#include "jobs/job.h"
#include "ledger/announcements.h"
#include "ledger/rejections.h"
#include "remote/secret.h"
#include "remote/webhook.h"
#include "status/guard.h"
#include "status/problem.h"

/* A webhook that is new to the config hears of no older push. */
#define BACKLOG HOURS(1)

typedef struct {
    AlertKind kind;
    const char *topic; /* with `subject`, it tells this alert from all others */
    int64_t subject;
    Millis time, due;
    const char *text;
    const char *ref, *commit, *pusher, *mirror, *receiver; /* may be NULL */
} Alert;

typedef struct {
    Arena *arena;
    Ledger *ledger;
    const AlertsConfig *config;
    VEC(Alert) alerts;
} AlertList;

static const char *event_words(AlertList *list, PushEventKind kind, const PushEvent *event) {
    if (kind == PUSH_EVENT_REFUSED)
        return str_format(list->arena, "was refused: %s",
                          rejection_summary(list->arena, list->ledger, event->subject));
    if (kind == PUSH_EVENT_LATE)
        return str_format(list->arena, "was judged again, as a chart was late: %s", event->detail);
    return kind == PUSH_EVENT_ALLOWED ? str_format(list->arena, "was allowed: %s", event->detail)
                                      : "was released from any hold";
}

static void add_events(AlertList *list, AlertKind alert, PushEventKind kind) {
    Arena *arena = list->arena;
    if (!list->config->wanted[alert])
        return;
    PushEvents events = push_events_untold(arena, list->ledger, kind, BACKLOG);
    vec_each_ref (event, &events)
        vec_push(arena, &list->alerts,
                 (Alert){.kind = alert,
                         .topic = event->topic,
                         .subject = event->subject,
                         .time = event->time,
                         .due = AT_ONCE,
                         .ref = event->ref,
                         .commit = event->commit,
                         .pusher = event->who,
                         .text = str_format(
                             arena, "%s at %s (%s) %s", event->ref, short_id(arena, event->commit),
                             str_or(event->who, "without the hook"), event_words(list, kind, event))});
}

static void add_problem(AlertList *list, const MirrorProblem *problem) {
    Arena *arena = list->arena;
    bool held = problem->condition == CONDITION_HELD;
    Alert alert = {
        .kind = held ? ALERT_HELD : ALERT_BROKEN,
        .topic = str_format(arena, "%s %s %s", condition_names[problem->condition], problem->mirror,
                            str_or(problem->ref, str_or(problem->receiver, ""))),
        .subject = problem->since,
        .time = problem->since,
        .due = moment_time((Moment){.time = problem->since}, clock_moment()) +
               (held ? list->config->held_after : list->config->broken_after),
        .text = str_format(arena, "%s: %s", problem->summary, problem->reason),
        .ref = problem->ref,
        .mirror = problem->mirror,
        .receiver = problem->receiver,
    };
    if (list->config->wanted[alert.kind] &&
        !announcement_was_made(list->ledger, CHANNEL_ALERT, alert.topic, alert.subject))
        vec_push(arena, &list->alerts, alert);
}

static void add_guard_faults(AlertList *list, const Workspace *workspace) {
    GuardFaults faults =
        list->config->wanted[ALERT_BROKEN] ? guard_faults(list->arena, workspace) : (GuardFaults){0};
    vec_each (fault, &faults)
        if (!announcement_was_made(list->ledger, CHANNEL_ALERT, "guard", fault.key))
            vec_push(list->arena, &list->alerts,
                     (Alert){.kind = ALERT_BROKEN,
                             .topic = "guard",
                             .subject = fault.key,
                             .time = clock_now(),
                             .due = AT_ONCE,
                             .text = fault.message});
}

static AlertList list_alerts(Arena *arena, const Workspace *workspace, const MirrorStates *states) {
    AlertList list = {
        .arena = arena, .ledger = workspace->ledger, .config = workspace->config->daemon->alerts};
    if (!list.config)
        return list;
    add_events(&list, ALERT_REFUSED, PUSH_EVENT_REFUSED);
    add_events(&list, ALERT_ALLOWED, PUSH_EVENT_ALLOWED);
    add_events(&list, ALERT_ALLOWED, PUSH_EVENT_RELEASED);
    add_events(&list, ALERT_LATE, PUSH_EVENT_LATE);
    add_guard_faults(&list, workspace);
    vec_each_ref (state, states) {
        MirrorProblems problems = mirror_problems(arena, workspace->ledger, state);
        vec_each_ref (problem, &problems)
            add_problem(&list, problem);
    }
    return list;
}

Millis alerts_due(Arena *arena, const Workspace *workspace, const MirrorStates *states) {
    AlertList list = list_alerts(arena, workspace, states);
    Millis due = 0;
    vec_each_ref (alert, &list.alerts)
        if (!due || alert->due < due)
            due = alert->due;
    return due;
}

/* Slack and its likes show `text`, and take < and & as the start of markup. */
static const char *chat_text(Arena *arena, const char *repository, const Alert *alert) {
    const char *text = text_line(arena, str_format(arena, "custody: %s: %s", repository, alert->text));
    return str_replace(arena, str_replace(arena, str_replace(arena, text, "&", "&amp;"), "<", "&lt;"), ">",
                       "&gt;");
}

static Bytes alert_body(Arena *arena, const char *repository, const Alert *alert) {
    Buf body = buf_new(arena);
    json_print(&body, json_pack("{ss ss so so so so so so so}", "event", alert_names[alert->kind], "time",
                                time_format(arena, alert->time), "repository", json_text(repository), "text",
                                json_text(chat_text(arena, repository, alert)), "ref", json_text(alert->ref),
                                "commit", json_text(alert->commit), "pusher", json_text(alert->pusher),
                                "mirror", json_text(alert->mirror), "receiver", json_text(alert->receiver)));
    return buf_bytes(&body);
}

bool job_alert(JobRun *run) {
    const Workspace *workspace = run->workspace;
    MirrorStates states;
    if (!mirror_states(run->arena, workspace, &states, &run->err))
        return false;
    AlertList list = list_alerts(run->arena, workspace, &states);
    const AlertsConfig *config = list.config;
    if (!config)
        return true;
    Webhook webhook = {.url = config->url, .secret_file = config->secret_file, .ca_file = config->ca_file};
    if (!webhook.url && !(webhook.url = secret_read(run->arena, "url_file", config->url_file, &run->failure)))
        return false;
    vec_each_ref (alert, &list.alerts) {
        if (alert->due > clock_now())
            continue;
        if (!webhook_post(run->arena, &webhook, alert_body(run->arena, workspace->repo->git_dir, alert),
                          &run->failure))
            return false;
        announcement_add(workspace->ledger, CHANNEL_ALERT, alert->topic, alert->subject);
        log_event(&run->log, LEVEL_INFO, "alerted", "event", alert_names[alert->kind], "text", alert->text,
                  NULL);
    }
    return ledger_ok(workspace->ledger, &run->err);
}
