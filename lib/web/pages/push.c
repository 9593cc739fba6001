/* One push: its verdict, findings and overrides, its way to each mirror, and what it changed. */
#include <inttypes.h>

#include "ledger/deliveries.h"
#include "status/status.h"
#include "web/pages/lists.h"
#include "web/pages/pages.h"
#include "web/pages/push_diff.h"

enum { MOST_FINDINGS = 200, MOST_CHANGES = 100 };

/* Reads the first `most` rows, and notes in the view under `more` whether there are others. */
static bool read_some(Page *page, ListKind kind, const ListFilter *filter, size_t most, const char *more,
                      Table *table) {
    LedgerListing *listing = listing_new(page->arena, kind);
    if (!listing_add(listing, page->workspace->ledger, filter, NULL, &page->err))
        return false;
    *table = listing_columns(listing);
    for (TableRow row; table->rows.len < most && (row = listing_next(listing, page->arena));)
        vec_push(page->arena, &table->rows, row);
    view_flag(page->view, more, listing_next(listing, page->arena));
    return listing_ok(listing, &page->err);
}

static void add_rows(Page *page, const char *key, const Table *table, const char *const *names) {
    for (size_t i = 0; i < table->rows.len; i++) {
        View *item = view_add(page->view, key);
        for (const char *const *name = names; *name; name++)
            view_text(item, *name, row_text(list_row(table, i), *name));
    }
}

static bool add_record(Page *page, const ListFilter *filter) {
    Table findings, allowances, unseen, changes;
    if (!read_some(page, LIST_FINDINGS, filter, MOST_FINDINGS, "more_findings", &findings) ||
        !read_some(page, LIST_ALLOWANCES, filter, MOST_FINDINGS, "more_allowances", &allowances) ||
        !read_some(page, LIST_UNSEEN, filter, MOST_FINDINGS, "more_unseen", &unseen) ||
        !read_some(page, LIST_CHANGES, filter, MOST_CHANGES, "more_changes", &changes))
        return false;
    for (size_t i = 0; i < findings.rows.len; i++)
        view_finding(page, view_add(page->view, "findings"), list_row(&findings, i));
    add_rows(page, "allowances", &allowances, WORDS("allowance", "via", "uses", "granted_by", "reason"));
    add_rows(page, "unseen", &unseen, WORDS("cluster", "owner", "reason"));
    Map shown = {0};
    for (size_t i = 0; i < changes.rows.len; i++)
        view_change(page, page->view, &shown, list_row(&changes, i));
    view_text(page->view, "all_changes", page_link(page, "/history?push=%s", filter->push));
    return true;
}

/* One mirror's part of the page. */
typedef struct {
    View *view;
    Millis pushed_at;
    bool daemon_running;
    const char *last_reason; /* which is not said twice */
} MirrorCard;

static View *add_step(MirrorCard mirror, const char *event, const char *name, const char *detail,
                      Millis time) {
    View *step = view_add(mirror.view, "steps");
    view_text(step, "event", event);
    view_text(step, "name", name);
    view_text(step, "detail", detail);
    view_time(step, "time", time);
    view_text(step, "after",
              time > mirror.pushed_at ? whole_seconds(step->arena, time - mirror.pushed_at) : NULL);
    return step;
}

/* Says why the mirror, or one of its receivers, does not have the push yet. */
static void add_wait(MirrorCard card, const MirrorStatus *mirror, const char *ref, const char *receiver) {
    View *step = add_step(card, receiver ? "uncalled" : "waiting", receiver, NULL, 0);
    view_flag(step, "no_daemon", !card.daemon_running);
    vec_each_ref (problem, &mirror->problems)
        if (str_eq(str_or(problem->receiver, NULL), receiver) &&
            (!problem->ref || str_eq(problem->ref, ref))) {
            view_text(step, "summary", problem->summary);
            view_text(step, "detail", str_eq(problem->reason, card.last_reason) ? NULL : problem->reason);
            view_prose(step, "advice", problem->advice);
        }
}

static bool add_mirror(Page *page, const MirrorStatus *mirror, ListRow row, bool daemon_running) {
    Ledger *ledger = page->workspace->ledger;
    const MirrorConfig *config = mirror->state.config;
    const char *ref = row_text(row, "ref");
    int64_t push = row_number(row, "push");
    MirrorCard card = {view_add_link(page->view, "mirrors", config->name, NULL), row_time(page->arena, row),
                       daemon_running, NULL};
    PushDelivery delivery = ledger_delivery(page->arena, ledger, config->name, ref, push);
    vec_each_ref (event, &delivery.events) {
        add_step(card, event->event, NULL, event->detail, event->time);
        card.last_reason = event->detail;
    }
    if (!delivery.step) {
        add_wait(card, mirror, ref, NULL);
        return true;
    }
    View *arrival = add_step(card, "mirrored", NULL, NULL, delivery.mirrored_at);
    if (delivery.with_push != push) {
        view_number(arrival, "later", delivery.with_push);
        view_text(arrival, "href", page_link(page, "/pushes/%" PRId64, delivery.with_push));
    }
    for (size_t i = 0; i < config->receivers.len; i++) {
        const ReceiverState *receiver = &mirror->state.receivers.items[i];
        Millis time = notification_time(ledger, config->name, receiver->config->name, delivery.step);
        if (time)
            add_step(card, "notified", receiver->config->name, NULL, time);
        else if (receiver->owed.len && receiver->owed.items[0].row <= delivery.step &&
                 view_has(page->view, "deploys"))
            add_wait(card, mirror, ref, receiver->config->name);
    }
    Rollouts rollouts = {0};
    if (delivery.with_commit && !handover_rollouts(page->arena, ledger, config->name, ref,
                                                   delivery.with_commit, &rollouts, &page->err))
        return false;
    vec_each_ref (rollout, &rollouts)
        add_step(card, rollout_state_names[rollout->state], rollout->cluster, rollout->message,
                 rollout->time);
    return true;
}

/* Also its second verdict, if a chart came late. */
static bool add_deliveries(Page *page, ListRow push) {
    const char *ref = row_text(push, "ref");
    Status status;
    if (!str_eq(row_text(push, "state"), "landed") || str_eq(row_text(push, "origin"), "import"))
        return true;
    if (!status_read(page->arena, page->workspace, 0, &status, &page->err))
        return false;
    vec_each_ref (late, &status.late)
        if (late->push == row_number(push, "push")) {
            View *view = view_add_link(page->view, "late", late_summary(page->arena, late), NULL);
            view_text(view, "detail", str_or(late->error, late->missing));
        }
    vec_each_ref (mirror, &status.mirrors)
        if (mirror_takes(mirror->state.config, ref) && !add_mirror(page, mirror, push, status.daemon_running))
            return false;
    return ledger_ok(page->workspace->ledger, &page->err);
}

static bool add_neighbour(Page *page, const char *key, int64_t number) {
    Table push;
    if (!list_read_push(page, str_format(page->arena, "%" PRId64, number), &push))
        return false;
    view_text(page->view, key, push.rows.len ? page_link(page, "/pushes/%" PRId64, number) : NULL);
    return true;
}

bool show_push(Page *page) {
    PageFormat format;
    ListFilter filter;
    Table *pushes = NEW(page->arena, Table);
    int64_t number;
    if (!page_format(page, AS_CSV, &format) || !list_read_filter(page, &filter))
        return false;
    filter.push = page->arguments[0];
    filter.changes = (Strings){0};
    if (!str_to_int(filter.push, &number))
        return page_fail(page, HTTP_NOT_FOUND, "'%s' is no number of a push", filter.push);
    if (!list_read_push(page, filter.push, pushes))
        return false;
    if (!pushes->rows.len)
        return page_fail(page, HTTP_NOT_FOUND, "%s has no push %s", page->name, filter.push);
    if (format != AS_HTML)
        return list_export(page, LIST_FINDINGS, &filter, format);
    ListRow push = list_row(pushes, 0);
    view_push(page, view_part(page->view, "push"), push);
    view_flag(page->view, "deploys",
              enforcement_deploys((Enforcement)str_index(row_text(push, "standing"), enforcement_names)));
    list_show_form(page, WORDS("cluster"));
    PushDiff diff = {push, filter.cluster};
    return add_record(page, &filter) && add_deliveries(page, push) &&
           add_neighbour(page, "previous", number - 1) && add_neighbour(page, "next", number + 1) &&
           page_show_with_rest(page, "push", str_format(page->arena, "Push %" PRId64, number), "diff",
                               push_diff_fill, arena_copy(page->arena, &diff, sizeof diff));
}
