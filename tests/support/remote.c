#include "tests/support/remote.h"

#include <stdio.h>
#include <unistd.h>

#include "base/buf.h"

const char *shell(const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *commands = str_vformat(arena, format, args);
    va_end(args);
    FILE *pipe = popen(str_format(arena, "set -e; %s", commands), "r");
    Buf output = buf_new(arena);
    for (int c; (c = fgetc(pipe)) != EOF;)
        buf_add_char(&output, (char)c);
    if (pclose(pipe) != 0)
        fail_test("failed: %s", commands);
    return str_trim(arena, output.data);
}

static void remove_scratch(void *dir) {
    char command[64];
    snprintf(command, sizeof command, "rm -rf %s", (const char *)dir);
    if (chdir("/") != 0 || system(command) != 0)
        print_error("cannot remove %s\n", (const char *)dir);
}

const char *enter_scratch_home(void) {
    char *dir = str_copy(arena, "/tmp/custody-test-XXXXXX");
    assert_non_null(mkdtemp(dir));
    arena_defer(arena, remove_scratch, dir);
    assert_int_equal(chdir(dir), 0);
    setenv("HOME", dir, 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    unsetenv("XDG_CONFIG_HOME");
    return dir;
}

const MirrorConfig *mirror_from(const char *format, ...) {
    va_list args;
    va_start(args, format);
    const Node *entry = yaml(str_vformat(arena, format, args));
    va_end(args);
    ConfigReader reader = {.arena = arena, .err = &err};
    const MirrorConfig *mirror = mirror_config_read(&reader, entry);
    return reader.failed ? NULL : mirror;
}
