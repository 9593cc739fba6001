/* custody-hook: what git runs. `custody install` writes the scripts that call it. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/file.h"
#include "config/policy.h"
#include "hooks/protocol.h"
#include "hooks/receive.h"
#include "workspace/confinement.h"
#include "workspace/state_file.h"

enum { ACCEPTED = 0, REJECTED = 1, CANNOT_RUN = 2 };

static const char usage[] = "usage: custody-hook pre-receive|post-receive\n\n"
                            "Git runs this in a repository, with lines 'OLD NEW REF' on standard input.\n\n"
                            "Example:\n  custody install -C /srv/git/fleet.git\n";

typedef struct {
    Arena *arena;
    bool is_post;
    Workspace *workspace;
    bool ran, accepted;
    Error err;
} Hook;

static void run(void *context) {
    Hook *hook = context;
    Bytes input;
    RefUpdates updates;
    hook->ran = file_read_all(hook->arena, STDIN_FILENO, "standard input", &input, &hook->err) &&
                (hook->workspace = workspace_open(hook->arena, str_or(getenv("GIT_DIR"), "."), &hook->err)) &&
                workspace_confine(hook->workspace, !hook->is_post, &hook->err) &&
                protocol_read_updates(hook->arena, input, &updates, &hook->err) &&
                (hook->is_post ? post_receive(hook->workspace, &updates, &hook->err)
                               : pre_receive(hook->workspace, &updates, &hook->accepted, &hook->err));
}

static int give_up(const Hook *hook) {
    const Policy *policy = hook->workspace ? &hook->workspace->config->policy : NULL;
    bool audits = policy && config_only_audits(hook->workspace->config);
    /* A pusher can bring a limit about, so on_error must not excuse one. */
    if (policy && !audits && !hook->is_post && hook->err.kind == ERROR_LIMIT) {
        protocol_say(hook->arena, "error[limit] %s", error_format(&hook->err));
        return REJECTED;
    }
    bool accepts = hook->is_post || audits || (policy && policy->accept_on_error);
    protocol_say(hook->arena, "could not run: %s", error_format(&hook->err));
    protocol_say(hook->arena, "%s; tell the server's admin, who can run `custody doctor`",
                 hook->is_post ? "the push has landed, and is recorded later"
                 : accepts     ? "the push is accepted unjudged, and is judged before it is mirrored"
                               : "the push is refused because it could not be judged");
    return accepts ? ACCEPTED : CANNOT_RUN;
}

static void note_run(const Hook *hook, int status) {
    const char *state_dir = hook->workspace ? hook->workspace->state_dir : NULL;
    if (state_dir && !hook->is_post)
        state_note_pre_receive(state_dir, status == ACCEPTED);
}

int main(int argc, char **argv) {
    /* As a script's interpreter it also gets the script's path. */
    int mode = argc == 2 || argc == 3
                   ? str_index(argv[1], WORDS("pre-receive", "post-receive", "--help", "--version"))
                   : -1;
    if (mode < 0 || mode > 1) {
        fputs(mode == 3 ? "custody-hook " CUSTODY_VERSION "\n" : usage, mode < 0 ? stderr : stdout);
        return mode < 0 ? CANNOT_RUN : ACCEPTED;
    }
    /* A pusher who hangs up, or a full quota, must not stop the hook between two steps. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    attempt_share_clock();
    if (mode == 0)
        arena_prefer_huge_pages();
    Arena *arena = arena_new(NULL, "push");
    Hook hook = {.arena = arena, .is_post = mode == 1, .accepted = mode == 1, .err = error_in(arena)};
    int status = !attempt(run, &hook, &hook.err) || !hook.ran ? give_up(&hook)
                 : hook.accepted                              ? ACCEPTED
                                                              : REJECTED;
    note_run(&hook, status);
    arena_free(arena);
    return status;
}
