/* What needs attention, in one repository or in all: mirrors, holds, and the last refusals and overrides. */
#include "base/attempt.h"
#include "base/json.h"
#include "status/status.h"
#include "web/pages/lists.h"
#include "web/pages/pages.h"

/* `custody status` follows five commits. */
enum { STATUS_COMMITS = 5, RECENT_PUSHES = 5 };

static View *add_problem(View *card, const char *state, const char *summary, const char *reason,
                         const char *advice) {
    View *view = view_add(card, "problems");
    view_text(view, "state", state);
    view_text(view, "summary", summary);
    view_text(view, "reason", reason);
    view_prose(view, "advice", advice);
    return view;
}

static void link_to_push(const Page *page, View *problem, int64_t push) {
    view_number(problem, "push", push);
    view_text(problem, "href", page_link(page, "/pushes/%lld", (long long)push));
}

static void add_problems(const Page *page, View *card, const MirrorProblems *problems,
                         const MirrorState *mirror) {
    vec_each_ref (problem, problems) {
        View *view = add_problem(card, condition_names[problem->condition], problem->summary, problem->reason,
                                 problem->advice);
        view_time(view, "since", problem->since);
        view_time(view, "retry", problem->retry_at > clock_now() ? problem->retry_at : 0);
        for (size_t i = 0; mirror && i < mirror->refs.len; i++)
            if (str_eq(mirror->refs.items[i].tip.ref, problem->ref))
                link_to_push(page, view, mirror->refs.items[i].tip.push);
    }
}

static void add_mirror(const Page *page, View *card, const MirrorStatus *mirror) {
    const MirrorState *state = &mirror->state;
    View *view = view_add_link(card, "mirrors", state->config->name, NULL);
    view_text(view, "state", condition_names[state->condition]);
    view_time(view, "behind", state->behind_since);
    vec_each_ref (receiver, &state->receivers) {
        View *item = view_add_link(view, "receivers", receiver->config->name, NULL);
        view_text(item, "state", condition_names[receiver->condition]);
        view_time(item, "called", receiver->notified_at);
    }
    add_problems(page, card, &mirror->problems, state);
    vec_each_ref (pin, &mirror->pins)
        view_time(add_problem(card, "held",
                              str_format(page->arena, "%s is pinned in %s",
                                         identity_format(page->arena, pin->id), pin->cluster),
                              pin->waits_for, NULL),
                  "since", pin->since);
}

static void add_status(const Page *page, View *card, const Status *status) {
    if (status->mirrors.len && !status->daemon_running)
        add_problem(card, "failing", "custody-mirrord is not running",
                    "Nothing reaches a mirror until it does.",
                    "start it, as with `systemctl start custody-mirrord`");
    vec_each (fault, &status->guard_faults)
        add_problem(card, "failing", fault.message, NULL, fault.fix);
    vec_each_ref (ref, &status->bypassed)
        add_problem(card, ref->rejection ? "refused" : "pending", bypassed_problem(page->arena, ref), NULL,
                    ref->rejection ? BYPASSED_ADVICE : NULL);
    vec_each_ref (late, &status->late) {
        const char *error = late->fixed_by ? NULL : late->error;
        if (error || late->missing || !late->judged_at)
            link_to_push(page,
                         add_problem(card, error ? "failing" : "pending", late_summary(page->arena, late),
                                     str_or(error, late->missing), NULL),
                         late->push);
    }
    vec_each_ref (mirror, &status->mirrors)
        add_mirror(page, card, mirror);
    add_problems(page, card, &status->others, NULL);
}

static bool add_pushes(Page *page, View *card, const char *key, const char *verdict) {
    ListFilter filter = {.limit = RECENT_PUSHES, .newest_first = true};
    Table pushes;
    if (verdict)
        vec_push(page->arena, &filter.verdicts, verdict);
    if (!ledger_list(page->arena, page->workspace->ledger, LIST_PUSHES, &filter, &pushes, &page->err))
        return false;
    for (size_t i = 0; i < pushes.rows.len; i++)
        view_push(page, view_add(card, key), list_row(&pushes, i));
    return true;
}

/* One repository's part of the page. What goes wrong with it leaves the others alone. */
typedef struct {
    Page page;
    View *card;   /* NULL for JSON */
    json_t *json; /* an array */
    bool is_read;
} RepositoryCard;

static void read_card(void *context) {
    RepositoryCard *card = context;
    Page *page = &card->page;
    Status status;
    if ((!page->workspace && !page_open_repository(page)) ||
        !status_read(page->arena, page->workspace, card->card ? 0 : STATUS_COMMITS, &status, &page->err))
        return;
    if (card->card)
        add_status(page, card->card, &status);
    else
        json_array_append_new(card->json, status_json(page->arena, &status));
    card->is_read = !card->card || (add_pushes(page, card->card, "rejected", "rejected") &&
                                    add_pushes(page, card->card, "overridden", "overridden") &&
                                    add_pushes(page, card->card, "latest", NULL));
}

static void add_card(Page *page, const char *git_dir, json_t *json) {
    RepositoryCard card = {page->workspace ? *page : page_for_repository(page, git_dir), NULL, json, false};
    if (!json)
        card.card = view_add_link(page->view, "cards", card.page.name, page_link(&card.page, "%s", ""));
    /* Its files are closed before the next repository opens its own. */
    Arena *own = card.page.arena = arena_new(page->arena, "repository");
    bool is_read = attempt(read_card, &card, &card.page.err) && card.is_read;
    if (!is_read && json)
        json_array_append_new(json, json_pack("{so so}", "repository", json_text(git_dir), "error",
                                              json_text(error_format(&card.page.err))));
    else if (!is_read)
        view_text(card.card, "failure", error_format(&card.page.err));
    arena_free(own);
}

bool show_overview(Page *page) {
    PageFormat format;
    if (!page_format(page, AS_JSON, &format))
        return false;
    json_t *all = format == AS_JSON ? json_owned(page->arena, json_array()) : NULL;
    vec_each (dir, &page->served)
        if (!page->git_dir || str_eq(dir, page->git_dir))
            add_card(page, dir, all);
    if (!all)
        return page_show(page, "overview", page->git_dir ? "Overview" : "Repositories");
    Buf out = buf_new(page->arena);
    json_print(&out, json_incref(page->git_dir ? json_array_get(all, 0) : all));
    return page_send_json(page, buf_bytes(&out));
}
