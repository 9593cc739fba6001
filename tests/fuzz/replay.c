/* fuzz-replay TARGET FILE...: runs saved inputs without libFuzzer, and says which are valid. */
#include <stdio.h>

#include "base/file.h"
#include "tests/fuzz/targets.h"

int main(int argc, char **argv) {
    const FuzzTarget *target = fuzz_target(argv[1]);
    Arena *arena = arena_new(NULL, "replay");
    Error err = error_in(arena);
    Bytes input;
    for (int i = 2; i < argc && file_read(arena, argv[i], &input, &err); i++)
        printf("%s %s\n", fuzz_run(target, input) ? "valid" : "refused", argv[i]);
    int status = err.message ? 2 : 0;
    if (status)
        fprintf(stderr, "%s\n", error_format(&err));
    arena_free(arena);
    return status;
}
