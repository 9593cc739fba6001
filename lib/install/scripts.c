#include "install/scripts.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define SHELL_LINE "#!/bin/sh"
#define SECOND_LINE "\n# Written by `custody install`, to run: "
/* In a shared hooks directory: the repositories that still need the scripts. */
#define USERS_FILE "custody-repositories"

const char *script_program(Arena *arena, const char *path) {
    Error ignored = error_in(arena);
    Bytes text;
    const char *program =
        file_read(arena, path, &text, &ignored) ? str_after(strchrnul(text.data, '\n'), SECOND_LINE) : NULL;
    return program ? str_copy_n(arena, program, strcspn(program, "\n")) : NULL;
}

static const char *saved_dir_of(Arena *arena, const HookDir *hooks) {
    return str_format(arena, "%s.before-custody", hooks->dir);
}

static const char *link_target(Arena *arena, const HookDir *hooks, const char *name) {
    return str_format(arena, "../%s/%s", path_base(hooks->dir), name);
}

/* The kernel can start the program itself, unless its path has blanks or is long. That saves a shell. The
 * first hook keeps its shell, which tells the pusher if the program is gone. */
static const char *first_line(Arena *arena, const char *hook, const char *program) {
    enum { LONGEST_LINE = 127 };
    const char *line = str_format(arena, "#!%s %s", program, hook);
    bool is_possible = strlen(line) <= LONGEST_LINE && !strpbrk(program, " \t\n");
    return is_possible && !str_eq(hook, "pre-receive") ? line : SHELL_LINE;
}

/* Returns a script, not a link: git skips a hook whose link dangles, and the push would go unjudged. */
static const char *script_text(Arena *arena, const HookDir *hooks, const char *hook, const char *program,
                               bool chained) {
    Buf out = buf_new(arena);
    buf_printf(&out, "%s" SECOND_LINE "%s\n",
               chained || hooks->shared ? SHELL_LINE : first_line(arena, hook, program), program);
    const char *run = str_format(arena, "%s %s", text_shell_word(arena, program), hook);
    const char *guard =
        hooks->shared ? "test -e \"${GIT_DIR:-.}/custody/" INSTALLED_MARK "\" || exit 0\n" : "";
    if (!chained) {
        buf_printf(&out, "%sexec %s\n", guard, run);
        return out.data;
    }
    const char *saved_dir =
        hooks->shared ? text_shell_word(arena, saved_dir_of(arena, hooks)) : "\"${0%/*}.before-custody\"";
    buf_printf(&out, "refs=$(cat)\nearlier=%s/%s\nif test -x \"$earlier\"; then\n", saved_dir, hook);
    buf_printf(&out, "    printf '%%s\\n' \"$refs\" | \"$earlier\" \"$@\"%s\nfi\n",
               str_eq(hook, "pre-receive") ? " || exit" : "");
    buf_printf(&out, "%sprintf '%%s\\n' \"$refs\" | %s\n", guard, run);
    return out.data;
}

static bool make_dir(const char *path, Error *err) {
    /* Whatever the umask, the user that git runs as has to get in. */
    if (mkdir(path, 0755) == 0 ? chmod(path, 0755) == 0 : errno == EEXIST)
        return true;
    return fail(err, "cannot make %s: %s", path, strerror(errno));
}

static bool move(const char *from, const char *to, Error *err) {
    return rename(from, to) == 0 || fail(err, "cannot move %s to %s: %s", from, to, strerror(errno));
}

static bool link_neighbours(Arena *arena, const HookDir *hooks, Error *err) {
    Strings names;
    if (!file_list(arena, hooks->dir, &names, err))
        return false;
    vec_each (name, &names) {
        const char *link = path_join(arena, saved_dir_of(arena, hooks), name);
        if (str_index(name, hook_names) < 0 && !str_ends(name, ".sample") && !file_exists(link) &&
            symlink(link_target(arena, hooks, name), link))
            return fail(err, "cannot make the link %s: %s", link, strerror(errno));
    }
    return true;
}

static bool add_script(Arena *arena, const HookDir *hooks, const char *hook, const char *program,
                       Strings *kept, Error *err) {
    const char *script = hook_script(arena, hooks, hook);
    const char *earlier = path_join(arena, saved_dir_of(arena, hooks), hook);
    if (!make_dir(hooks->dir, err) || !make_dir(path_dir(arena, script), err))
        return false;
    if (!hooks->drop_in && file_exists(script) && !script_program(arena, script)) {
        /* Something has put its own hook back. The older copy is not ours to delete. */
        if (file_exists(earlier) &&
            !move(earlier, str_format(arena, "%s.%lld", earlier, (long long)clock_now()), err))
            return false;
        if (!make_dir(saved_dir_of(arena, hooks), err) || !move(script, earlier, err))
            return false;
    }
    bool chained = !hooks->drop_in && file_exists(earlier);
    if (chained)
        vec_push(arena, kept, hook);
    return file_write(script, bytes_of(script_text(arena, hooks, hook, program, chained)), 0755, err) &&
           (!chained || link_neighbours(arena, hooks, err));
}

/* Adds or drops the repository in a shared directory's list, and counts those that remain. */
static bool update_users(Arena *arena, const Repo *repo, const HookDir *hooks, bool member, size_t *members,
                         Error *err) {
    const char *path = path_join(arena, hooks->dir, USERS_FILE);
    Bytes text = bytes_of("");
    if (file_exists(path) && !file_read(arena, path, &text, err))
        return false;
    Strings before = str_split(arena, text.data, '\n'), after = {0};
    vec_each (dir, &before)
        if (*dir && !str_eq(dir, repo->git_dir))
            vec_push(arena, &after, dir);
    if (member)
        vec_push(arena, &after, repo->git_dir);
    *members = after.len;
    if (!after.len)
        return unlink(path) == 0 || errno == ENOENT ||
               fail(err, "cannot remove %s: %s", path, strerror(errno));
    return file_write(path, bytes_of(str_format(arena, "%s\n", str_join(arena, &after, "\n"))), 0644, err);
}

bool scripts_add(Arena *arena, const Repo *repo, const HookDir *hooks, const char *program, Strings *kept,
                 Error *err) {
    for (const char *const *hook = hook_names; *hook; hook++)
        if (!add_script(arena, hooks, *hook, program, kept, err))
            return false;
    return !hooks->shared || update_users(arena, repo, hooks, true, &(size_t){0}, err);
}

/* Removes the directory of saved hooks, unless it holds anything but custody's links. */
static void clear_saved_dir(Arena *arena, const HookDir *hooks) {
    const char *saved_dir = saved_dir_of(arena, hooks);
    Error ignored = error_in(arena);
    Strings names = {0};
    file_list(arena, saved_dir, &names, &ignored);
    vec_each (name, &names) {
        const char *path = path_join(arena, saved_dir, name), *ours = link_target(arena, hooks, name);
        char *target = arena_alloc(arena, strlen(ours) + 2);
        if (readlink(path, target, strlen(ours) + 1) > 0 && str_eq(target, ours))
            unlink(path);
    }
    rmdir(saved_dir);
}

bool scripts_remove(Arena *arena, const Repo *repo, const HookDir *hooks, Error *err) {
    size_t members = 0;
    if (hooks->shared && !update_users(arena, repo, hooks, false, &members, err))
        return false;
    if (members)
        return true;
    for (const char *const *hook = hook_names; *hook; hook++) {
        const char *script = hook_script(arena, hooks, *hook),
                   *earlier = path_join(arena, saved_dir_of(arena, hooks), *hook);
        if (script_program(arena, script) &&
            (!hooks->drop_in && file_exists(earlier) ? rename(earlier, script) : unlink(script)))
            return fail(err, "cannot remove %s: %s", script, strerror(errno));
        if (hooks->drop_in)
            rmdir(path_dir(arena, script));
    }
    if (!hooks->drop_in)
        clear_saved_dir(arena, hooks);
    return true;
}

bool scripts_set_spares(Arena *arena, const Repo *repo, const HookDir *hooks, const char *program,
                        const Strings *kept, Error *err) {
    for (int drop_in = false; drop_in <= true; drop_in++) {
        HookDir place = hook_dir_within(arena, repo, drop_in);
        if (str_eq(place.dir, hooks->dir) && place.drop_in == hooks->drop_in)
            continue;
        /* An admin's hook that is kept may run the files of HOOK.d itself. */
        bool wanted = program && hooks->guessed && place.drop_in != hooks->drop_in && !kept->len;
        if (!(wanted ? scripts_add(arena, repo, &place, program, &(Strings){0}, err)
                     : scripts_remove(arena, repo, &place, err)))
            return false;
    }
    return true;
}

bool scripts_are_in_place(Arena *arena, const HookDir *hooks) {
    const char *script = hook_script(arena, hooks, hook_names[0]);
    return script_program(arena, script) && access(script, X_OK) == 0;
}
