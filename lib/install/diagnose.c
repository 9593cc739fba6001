/* Whether git would run custody, and whether custody could then write its state. */
#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "git/sharing.h"
#include "install/install.h"
#include "install/scripts.h"
#include "install/space.h"

static const char *user_name(Arena *arena, uid_t uid) {
    const struct passwd *user = getpwuid(uid);
    return user ? str_copy(arena, user->pw_name) : str_format(arena, "%u", (unsigned)uid);
}

/* By the mode bits, for a user who is in `group` only. */
static bool may_execute(const char *path, uid_t user, gid_t group) {
    struct stat info;
    if (stat(path, &info))
        return false;
    mode_t bits = user == 0 ? 0111 : info.st_uid == user ? S_IXUSR : info.st_gid == group ? S_IXGRP : S_IXOTH;
    return info.st_mode & bits;
}

/* What is wrong with one hook, or NULL. */
static const char *hook_fault(Arena *arena, const HookDir *hooks, const char *hook,
                              const struct stat *git_dir) {
    const char *script = hook_script(arena, hooks, hook), *program = script_program(arena, script);
    if (!program)
        return str_format(arena, "%s %s", script,
                          file_exists(script) ? "does not run custody" : "is missing");
    if (!may_execute(script, git_dir->st_uid, git_dir->st_gid))
        return str_format(arena, "%s is not executable, so git skips it", script);
    bool missing = access(program, F_OK) != 0 && errno != EACCES;
    return missing ? str_format(arena, "%s runs %s, which is missing", script, program) : NULL;
}

/* Why git's user cannot start the program, or NULL. */
static const char *program_fault(Arena *arena, const HookDir *hooks, const struct stat *git_dir) {
    const char *program = script_program(arena, hook_script(arena, hooks, hook_names[0]));
    const char *outermost = NULL;
    for (const char *path = program; !str_empty(path) && !str_eq(path, "/"); path = path_dir(arena, path))
        if (!may_execute(path, git_dir->st_uid, git_dir->st_gid))
            outermost = path;
    return outermost ? str_format(arena, "%s cannot run %s, as %s is closed to that user",
                                  user_name(arena, git_dir->st_uid), program, outermost)
                     : NULL;
}

static void diagnose_hooks(Arena *arena, const Workspace *workspace, const struct stat *git_dir,
                           Diagnoses *diagnoses) {
    const Repo *repo = workspace->repo;
    const char *install = str_format(arena, "custody install -C %s", text_shell_word(arena, repo->git_dir));
    HookDir hooks = hook_dir_of(arena, repo);
    const char *fault = NULL;
    for (const char *const *hook = hook_names; *hook && !fault; hook++)
        fault = hook_fault(arena, &hooks, *hook, git_dir);
    if (!fault && !file_exists(workspace_state_file(workspace, INSTALLED_MARK)))
        fault = "custody is not installed for this repository";
    if (!fault && (fault = program_fault(arena, &hooks, git_dir)))
        install =
            str_format(arena, "install the programs where that user can run them, and then: %s", install);
    Examination exam = {arena, diagnoses, "hooks"};
    if (fault) {
        exam_note(&exam, HEALTH_BROKEN, install, "%s", fault);
        return;
    }
    exam_note(&exam, HEALTH_OK, NULL, "in %s (%s)", hooks.dir, hooks.host);
    if (str_index(repo_setting(repo, PUSH_OPTIONS_SETTING), WORDS("true", "yes", "on", "1")) < 0)
        exam_note(&exam, HEALTH_WARNING, install,
                  "push options are off, so `git push -o custody.allow=...` fails");
}

static bool writable_by_pushers(const struct stat *file, const struct stat *git_dir, bool shared) {
    if (!shared)
        return git_dir->st_uid == 0 || (file->st_uid == git_dir->st_uid && (file->st_mode & S_IWUSR));
    mode_t needed = S_ISDIR(file->st_mode) ? S_IRWXG | S_ISGID : S_IRGRP | S_IWGRP;
    return file->st_gid == git_dir->st_gid && (file->st_mode & needed) == needed;
}

static void diagnose_state(Arena *arena, const Workspace *workspace, const struct stat *git_dir,
                           Diagnoses *diagnoses) {
    Examination exam = {arena, diagnoses, "permissions"};
    bool shared = repo_is_shared(workspace->repo);
    const char *dir = text_shell_word(arena, workspace->state_dir);
    const char *pushers = shared ? "the repository's group" : user_name(arena, git_dir->st_uid);
    const char *fix = shared ? str_format(arena, "chgrp -R %u %s && chmod -R g+rwX %s && chmod g+s %s",
                                          (unsigned)git_dir->st_gid, dir, dir, dir)
                             : str_format(arena, "chown -R %s %s && chmod -R u+rwX %s",
                                          text_shell_word(arena, pushers), dir, dir);
    for (const char *const *name = WORDS("", "ledger.db", "ledger.db-wal", "ledger.db-shm", "wake"); *name;
         name++) {
        const char *path = workspace_state_file(workspace, *name);
        struct stat file;
        if (stat(path, &file))
            continue;
        if (file.st_mode & S_IWOTH) {
            exam_note(&exam, HEALTH_WARNING, str_format(arena, "chmod -R o-w %s", dir), "anyone can write %s",
                      path);
            return;
        }
        if (!writable_by_pushers(&file, git_dir, shared)) {
            exam_note(&exam, HEALTH_BROKEN, fix, "%s cannot write %s", pushers, path);
            return;
        }
    }
    exam_note(&exam, HEALTH_OK, NULL, "%s can write %s", pushers, workspace->state_dir);
}

void install_diagnose(Arena *arena, const Workspace *workspace, Diagnoses *diagnoses) {
    struct stat git_dir = {0};
    stat(workspace->repo->git_dir, &git_dir);
    diagnose_hooks(arena, workspace, &git_dir, diagnoses);
    if (!file_exists(workspace->state_dir))
        return;
    diagnose_state(arena, workspace, &git_dir, diagnoses);
    space_diagnose(arena, workspace, diagnoses);
}
