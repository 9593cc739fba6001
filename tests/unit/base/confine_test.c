#include "base/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/file.h"
#include "base/launcher.h"
#include "base/path.h"
#include "base/process.h"
#include "tests/support/unit.h"

/* Confinement is for good, so each trial gets a process. It returns the line of the first check that fails.
 */
#define EXPECT(condition)                                                                                    \
    if (!(condition))                                                                                        \
    return __LINE__

static int in_child(int (*trial)(const char *dir), const char *dir) {
    pid_t pid = process_fork();
    if (pid == 0)
        _exit(trial(dir));
    int status = -1;
    waitpid(pid, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static int try_sockets_and_programs(const char *dir) {
    (void)dir;
    EXPECT(confine_to_itself());
    EXPECT(socket(AF_INET, SOCK_STREAM, 0) < 0 && errno == EPERM);
    EXPECT(socket(AF_UNIX, SOCK_DGRAM, 0) < 0 && errno == EPERM);
    EXPECT(socketpair(AF_UNIX, SOCK_DGRAM, 0, (int[2]){0}) < 0 && errno == EPERM);
    EXPECT(execl("/bin/false", "false", NULL) < 0 && errno == EPERM);
    return 0;
}

TEST(a_confined_process_has_no_sockets_and_starts_no_program) {
    if (!confine_has_seccomp())
        skip();
    assert_int_equal(in_child(try_sockets_and_programs, NULL), 0);
}

static int try_writing(const char *dir) {
    const char *own = path_append(arena, dir, "own"), *inside = path_append(arena, own, "file"),
               *outside = path_append(arena, dir, "file");
    EXPECT(confine_writes(&(Strings){(const char *[]){own, "/no/such/directory"}, 2, 2}));
    EXPECT(file_write(inside, bytes_of("new"), 0600, &err));
    EXPECT(open(outside, O_WRONLY) < 0 && errno == EACCES);
    EXPECT(!file_write(outside, bytes_of("new"), 0600, &err));
    EXPECT(unlink(outside) < 0 && rename(inside, outside) < 0);
    EXPECT(link(outside, path_append(arena, own, "link")) < 0 &&
           symlink(outside, path_append(arena, own, "link")) < 0);
    Bytes text;
    EXPECT(file_read(arena, outside, &text, &err) && str_eq(text.data, "old"));
    EXPECT(unlink(inside) == 0 && mkdir(inside, 0700) == 0 && rmdir(inside) == 0);
    return 0;
}

TEST(a_confined_process_writes_only_below_its_directories) {
    if (!confine_has_landlock())
        skip();
    const char *dir = mkdtemp(path_append(arena, str_or(getenv("TMPDIR"), "/tmp"), "confine-XXXXXX"));
    const char *own = path_append(arena, dir, "own"), *outside = path_append(arena, dir, "file");
    assert_ok(mkdir(own, 0700) == 0 && file_write(outside, bytes_of("old"), 0600, &err));
    assert_int_equal(in_child(try_writing, dir), 0);
    assert_true(unlink(outside) == 0 && rmdir(own) == 0 && rmdir(dir) == 0);
}

static SandboxResult run_cat(Arena *own, void *context, const LaunchRequest *request) {
    (void)context;
    SandboxJob job = {.input = request->input, .timeout = request->wait, .output = 1 << 24};
    vec_push(own, &job.command, str_eq(request->image, "cat") ? "/bin/cat" : "/no/such/program");
    return sandbox_run(own, &job);
}

static int try_launching(const char *dir) {
    (void)dir;
    Arena *own = arena_new(arena, "launcher");
    EXPECT(launcher_start(own, run_cat, NULL, &err) && launcher_is_running());
    confine_to_itself();
    Buf large = buf_new(arena);
    buf_repeat(&large, 'x', 1 << 20);
    LaunchRequest request = {LAUNCH_FUNCTION, NULL, "cat", MINUTES(1), buf_bytes(&large)};
    SandboxResult result = launcher_run(arena, &request);
    EXPECT(result.end == SANDBOX_EXITED && str_eq(result.output.data, large.data));
    request.image = NULL;
    result = launcher_run(arena, &request);
    EXPECT(result.end == SANDBOX_NOT_STARTED && result.code == ENOENT);
    arena_free(own);
    EXPECT(!launcher_is_running() && wait(NULL) < 0);
    return 0;
}

TEST(the_launcher_starts_programs_for_a_confined_process_and_ends_with_its_arena) {
    assert_int_equal(in_child(try_launching, NULL), 0);
}

RUN_TESTS(UNIT_TEST(a_confined_process_has_no_sockets_and_starts_no_program),
          UNIT_TEST(a_confined_process_writes_only_below_its_directories),
          UNIT_TEST(the_launcher_starts_programs_for_a_confined_process_and_ends_with_its_arena))
