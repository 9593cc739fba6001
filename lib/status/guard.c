#include "status/guard.h"

#include "base/path.h"
#include "base/text.h"
#include "git/ref_kind.h"
#include "ledger/pushes.h"
#include "workspace/state_file.h"

static const char *install_command(Arena *arena, const Workspace *workspace) {
    return str_format(arena, "custody install -C %s", text_shell_word(arena, workspace->repo->git_dir));
}

/* A packed ref has no time of its own, but it did not move before its commit was made. */
static bool moved_after(Arena *arena, const Repo *repo, Ref branch, Millis time) {
    Millis written = state_file_time(arena, repo->git_dir, branch.name);
    if (written)
        return written > time;
    const Commit *commit = repo_commit(arena, repo, branch.id, &(Error){.arena = arena});
    return commit && commit->time > time;
}

/* Whether the branch had a value before its last landing. */
static bool had_earlier_value(Arena *arena, Ledger *ledger, const Landing *tip) {
    Landings landings = {0};
    ledger_landings(arena, ledger, tip->ref, tip->landed_at - 1, &landings, &(Error){.arena = arena});
    return landings.len > 1 && landings.items[landings.len - 2].id;
}

/* Forges delete and rename branches and make tags without hooks, so those prove nothing. Nor does any other
 * new branch, once the hook has been seen to work. */
static bool skipped_hook(Arena *arena, Ledger *ledger, Ref branch, const Landing *tip, bool has_worked) {
    if (tip && str_eq(tip->id, branch.id))
        return tip->origin == ORIGIN_BYPASSED && (!has_worked || had_earlier_value(arena, ledger, tip));
    return !has_worked || (tip && tip->id);
}

GuardFault guard_hook_is_silent(Arena *arena, const Workspace *workspace) {
    Ledger *ledger = workspace->ledger;
    Error ignored = error_in(arena);
    /* In this order, a push that lands meanwhile shows in the ledger or in the hook's time. */
    Refs branches = repo_refs(arena, workspace->repo, "refs/heads/");
    Landings tips;
    if ((ledger_writable(ledger) && !ledger_confirm(ledger, workspace->repo, &ignored)) ||
        !ledger_tips(arena, ledger, &tips, &ignored))
        return (GuardFault){0};
    Millis last_run = state_file_time(arena, workspace->state_dir, HOOK_RAN_FILE), last_push = 0;
    Map by_name = {0};
    vec_each_ref (tip, &tips) {
        map_put(arena, &by_name, tip->ref, tip);
        if (tip->origin == ORIGIN_PUSH && tip->landed_at > last_push)
            last_push = tip->landed_at;
    }
    /* Earlier releases kept no such file. */
    last_run = last_run ? last_run : last_push;
    /* A run under a clock that was wrong must not vouch for the time to come. */
    if (last_run > clock_now() + MINUTES(1))
        last_run = 0;
    vec_each (branch, &branches) {
        if (!skipped_hook(arena, ledger, branch, map_get(&by_name, branch.name), last_push != 0) ||
            !moved_after(arena, workspace->repo, branch, last_run))
            continue;
        return (GuardFault){
            str_format(arena,
                       "%s has moved without the hook, which has not run since; pushes may be unguarded",
                       branch.name),
            str_format(arena,
                       "run `%s`, with --host if it names the wrong host. If the branch was moved by hand, "
                       "any push shows that the hook works",
                       install_command(arena, workspace)),
            last_run};
    }
    return (GuardFault){0};
}

GuardFault guard_ledger_was_lost(Arena *arena, const Workspace *workspace) {
    Millis time = state_file_time(arena, workspace->state_dir, LEDGER_LOST_FILE);
    if (!time)
        return (GuardFault){0};
    return (GuardFault){
        str_format(arena, "the ledger had vanished, and was made anew at %s without its history and grants",
                   time_format(arena, time)),
        str_format(arena, "restore a backup if there is one, and then run `%s`",
                   install_command(arena, workspace)),
        time};
}

GuardFaults guard_faults(Arena *arena, const Workspace *workspace) {
    GuardFault all[] = {guard_hook_is_silent(arena, workspace), guard_ledger_was_lost(arena, workspace)};
    GuardFaults present = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].message)
            vec_push(arena, &present, all[i]);
    return present;
}
