#include "base/text.h"
#include "report/table.h"
#include "status/status.h"

static void add_line(Buf *out, const char *indent, const char *text) {
    if (text)
        buf_printf(out, "%s%s\n", indent, text_line(out->arena, text));
}

static const char *ago(Arena *arena, Millis time) {
    return time ? str_format(arena, "%s ago", whole_seconds(arena, clock_now() - time)) : NULL;
}

static const char *after(Arena *arena, Millis start, Millis time) {
    if (!time)
        return NULL;
    Millis span = time > start ? time - start : 0;
    return str_format(arena, "+%s",
                      span < SECONDS(10) ? str_format(arena, "%.1fs", (double)span / 1000)
                                         : whole_seconds(arena, span));
}

static void add_problems(Buf *out, const char *indent, const MirrorProblems *problems) {
    Arena *arena = out->arena;
    const char *deeper = str_format(arena, "%s  ", indent);
    vec_each_ref (problem, problems) {
        add_line(out, indent, problem->summary);
        add_line(out, deeper, problem->reason);
        add_line(out, str_format(arena, "%sfix: ", deeper), problem->advice);
        if (problem->retry_at > clock_now())
            buf_printf(out, "%snext try in %s, or with `custody retry`\n", deeper,
                       whole_seconds(arena, problem->retry_at - clock_now()));
    }
}

static const char *applied(Arena *arena, const PushProgress *progress) {
    Strings parts = {0};
    vec_each_ref (rollout, &progress->rollouts)
        vec_push(arena, &parts,
                 str_format(arena, "%s %s", rollout->cluster,
                            rollout->state == ROLLOUT_APPLIED
                                ? after(arena, progress->landing.landed_at, rollout->time)
                                : rollout_state_names[rollout->state]));
    return parts.len > 0 ? str_join(arena, &parts, ", ") : NULL;
}

static void add_commits(Buf *out, const MirrorStatus *mirror) {
    static const Column columns[] = {
        {.name = "commit", .type = COLUMN_COMMIT},
        {.name = "ref"},
        {.name = "pusher"},
        {.name = "pushed"},
        {.name = "mirrored"},
        {.name = "notified"},
        {.name = "applied"},
    };
    Arena *arena = out->arena;
    Table table = TABLE_OF(columns);
    vec_each_ref (progress, &mirror->commits) {
        Millis pushed = progress->landing.landed_at;
        table_add(arena, &table,
                  (const char *const[]){progress->landing.id, progress->landing.ref, progress->landing.pusher,
                                        ago(arena, pushed), after(arena, pushed, progress->mirrored_at),
                                        after(arena, pushed, progress->notified_at),
                                        applied(arena, progress)});
    }
    Buf text = buf_new(arena);
    table_print(&text, &table, TABLE_TEXT);
    Strings lines = str_split(arena, text.data, '\n');
    vec_each (line, &lines)
        if (*line)
            buf_printf(out, "  %s\n", line);
}

static void add_clusters(Buf *out, const MirrorStatus *mirror) {
    Arena *arena = out->arena;
    if (mirror->commits.len > 0)
        vec_each_ref (rollout, &mirror->commits.items[0].rollouts)
            if (rollout->message)
                add_line(out, "  ", str_format(arena, "cluster %s: %s", rollout->cluster, rollout->message));
    vec_each_ref (pin, &mirror->pins) {
        add_line(out, "  ",
                 str_format(arena, "%s was pinned in %s %s", identity_format(arena, pin->id), pin->cluster,
                            ago(arena, pin->since)));
        add_line(out, "    ", pin->waits_for);
    }
}

static const char *state_words(Condition condition) {
    return condition == CONDITION_CURRENT ? "up to date" : condition_names[condition];
}

static void add_mirror(Buf *out, const MirrorStatus *mirror) {
    Arena *arena = out->arena;
    const MirrorState *state = &mirror->state;
    size_t current = 0;
    vec_each_ref (ref, &state->refs)
        current += ref->condition == CONDITION_CURRENT;
    buf_printf(out, "\nmirror %s: %s", text_line(arena, state->config->name), state_words(state->condition));
    if (state->behind_since)
        buf_printf(out, ", %s behind", whole_seconds(arena, clock_now() - state->behind_since));
    buf_printf(out, " (%zu of %zu ref%s mirrored)\n", current, state->refs.len, plural(state->refs.len));
    vec_each_ref (receiver, &state->receivers)
        add_line(out, "  ",
                 str_format(arena, "receiver %s: %s, %s%s", receiver->config->name,
                            state_words(receiver->condition), receiver->notified_at ? "called " : "",
                            str_or(ago(arena, receiver->notified_at), "not called yet")));
    add_problems(out, "  ", &mirror->problems);
    add_clusters(out, mirror);
    if (mirror->commits.len > 0)
        buf_add_char(out, '\n');
    add_commits(out, mirror);
}

const char *late_summary(Arena *arena, const LatePush *late) {
    const char *error = late->fixed_by ? NULL : late->error;
    const char *outcome = !late->judged_at ? "custody-mirrord has yet to judge it again"
                          : error          ? "judged again, it has an error"
                          : late->error    ? "judged again, it had an error that a later push has fixed"
                          : late->missing  ? "it is still not checked"
                                           : "judged again, it has no error";
    return str_format(arena, "a chart was late for %s at %s; %s", late->ref, short_id(arena, late->id),
                      outcome);
}

/* Of those with nothing to attend to, only the last is shown. */
static void add_late(Buf *out, const LatePush *late, bool is_last) {
    Arena *arena = out->arena;
    const char *error = late->fixed_by ? NULL : late->error;
    if (late->judged_at && !error && !late->missing && !is_last)
        return;
    add_line(out, "", late_summary(arena, late));
    add_line(out, "  ", error);
    add_line(out, "  ", late->missing);
    if (error && late->base && late->id)
        buf_printf(out, "  to see more: custody check %.12s..%.12s\n", late->base, late->id);
}

void status_text(Buf *out, const Status *status) {
    Arena *arena = out->arena;
    buf_printf(out, "custody-mirrord is %s\n", status->daemon_running ? "running" : "not running");
    if (status->mirrors.len == 0)
        buf_add_str(out, "no mirror is configured; the hook needs neither a mirror nor the daemon\n");
    vec_each (fault, &status->guard_faults) {
        add_line(out, "", fault.message);
        add_line(out, "  fix: ", fault.fix);
    }
    vec_each_ref (ref, &status->bypassed) {
        add_line(out, "", bypassed_problem(arena, ref));
        add_line(out, "  fix: ", ref->rejection ? BYPASSED_ADVICE : NULL);
    }
    vec_each (late, &status->late)
        add_late(out, &late, late_index + 1 == status->late.len);
    add_problems(out, "", &status->others);
    vec_each_ref (mirror, &status->mirrors)
        add_mirror(out, mirror);
}
