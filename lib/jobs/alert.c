#include "jobs/alert.h"

#include "base/json.h"
#include "base/text.h"
#include "jobs/job.h"
#include "mirror/bypassed.h"
#include "remote/secret.h"
#include "remote/webhook.h"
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
} Gathering;

/* `select` gives the subject, time, ref, commit, person and a detail of each event in its table. */
static void add_events(Gathering *gathering, AlertKind kind, const char *topic, const char *select) {
    Arena *arena = gathering->arena;
    if (!gathering->config->wanted[kind])
        return;
    Millis first_told =
        sql_value(gathering->ledger, "SELECT min(time) FROM announcement WHERE channel = 'alert'", "");
    const char *sql = str_format(arena,
                                 "%s AND id > (SELECT coalesce(max(subject), 0) FROM announcement "
                                 "WHERE channel = 'alert' AND topic = ?) AND time > ? ORDER BY id",
                                 select);
    Millis since = (first_told ? first_told : clock_now()) - BACKLOG;
    for (Rows *row = sql_query(gathering->ledger, sql, "si", topic, since); sql_next(row);)
        vec_push(arena, &gathering->alerts,
                 (Alert){.kind = kind,
                         .topic = topic,
                         .subject = sql_int(row, 0),
                         .time = sql_int(row, 1),
                         .due = sql_int(row, 1),
                         .ref = sql_text(arena, row, 2),
                         .commit = sql_text(arena, row, 3),
                         .pusher = sql_text(arena, row, 4),
                         .text = sql_text(arena, row, 5)});
}

static void add_pushes(Gathering *gathering) {
    Arena *arena = gathering->arena;
    add_events(gathering, ALERT_REFUSED, "refused",
               "SELECT id, time, ref, new_id, pusher, NULL FROM push WHERE NOT accepted");
    add_events(gathering, ALERT_ALLOWED, "allowed",
               "SELECT id, time, ref, new_id, pusher, 'was allowed: ' || (SELECT group_concat(text, ' ') "
               "FROM allowance WHERE push = push.id AND uses > 0) AS used FROM push "
               "WHERE accepted AND standing = 'enforced' AND origin <> 'import' AND used NOT NULL");
    add_events(gathering, ALERT_ALLOWED, "released",
               "SELECT id, time, ref, git_id, released_by, 'was released from any hold' FROM mirror_release "
               "WHERE released_by NOT NULL");
    vec_each_ref (alert, &gathering->alerts) {
        const char *event = alert->text;
        if (alert->kind == ALERT_REFUSED)
            event = str_format(arena, "was refused: %s",
                               rejection_summary(arena, gathering->ledger, alert->subject));
        alert->text = str_format(arena, "%s at %s (%s) %s", alert->ref, short_id(arena, alert->commit),
                                 str_or(alert->pusher, "without the hook"), event);
    }
}

static void add_problem(Gathering *gathering, const Problem *problem) {
    Arena *arena = gathering->arena;
    bool held = problem->condition == CONDITION_HELD;
    Alert alert = {
        .kind = held ? ALERT_HELD : ALERT_BROKEN,
        .topic = str_format(arena, "%s %s %s", condition_names[problem->condition], problem->mirror,
                            str_or(problem->ref, str_or(problem->receiver, ""))),
        .subject = problem->since,
        .time = problem->since,
        .due = problem->since + (held ? gathering->config->held_after : gathering->config->broken_after),
        .text = str_format(arena, "%s: %s", problem->summary, problem->reason),
        .ref = problem->ref,
        .mirror = problem->mirror,
        .receiver = problem->receiver,
    };
    if (gathering->config->wanted[alert.kind] &&
        !sql_value(gathering->ledger,
                   "SELECT 1 FROM announcement WHERE channel = 'alert' AND topic = ? AND subject = ?", "si",
                   alert.topic, alert.subject))
        vec_push(arena, &gathering->alerts, alert);
}

static Gathering gather(Arena *arena, const Workspace *workspace, const MirrorStates *states) {
    Gathering gathering = {
        .arena = arena, .ledger = workspace->ledger, .config = workspace->config->daemon->alerts};
    if (!gathering.config)
        return gathering;
    add_pushes(&gathering);
    vec_each_ref (state, states) {
        Problems problems = mirror_problems(arena, workspace->ledger, state);
        vec_each_ref (problem, &problems)
            add_problem(&gathering, problem);
    }
    return gathering;
}

Millis alerts_due(Arena *arena, const Workspace *workspace, const MirrorStates *states) {
    Gathering gathering = gather(arena, workspace, states);
    Millis due = 0;
    vec_each_ref (alert, &gathering.alerts)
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
    Gathering gathering = gather(run->arena, workspace, &states);
    const AlertsConfig *config = gathering.config;
    if (!config)
        return true;
    Webhook webhook = {.url = config->url, .secret_file = config->secret_file, .ca_file = config->ca_file};
    if (!webhook.url && !(webhook.url = secret_read(run->arena, "url_file", config->url_file, &run->failure)))
        return false;
    vec_each_ref (alert, &gathering.alerts) {
        if (alert->due > clock_now())
            continue;
        if (!webhook_post(run->arena, &webhook, alert_body(run->arena, workspace->repo->git_dir, alert),
                          &run->failure))
            return false;
        sql_run(workspace->ledger, "INSERT INTO announcement VALUES ('alert', ?, ?, ?)", "sii", alert->topic,
                alert->subject, clock_now());
        log_event(&run->log, LEVEL_INFO, "alerted", "event", alert_names[alert->kind], "text", alert->text,
                  NULL);
    }
    return sql_ok(workspace->ledger, &run->err);
}
