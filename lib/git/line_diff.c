#include "git/line_diff.h"

#include <git2.h>

#include "base/attempt.h"

static void release_patch(void *patch) {
    git_patch_free(patch);
    git_libgit2_shutdown();
}

static void add_hunk(Arena *arena, git_patch *patch, size_t index, Strings *lines) {
    const git_diff_hunk *hunk;
    const git_diff_line *line;
    size_t count = 0;
    if (git_patch_get_hunk(&hunk, &count, patch, index) != 0)
        return;
    vec_push(arena, lines,
             str_format(arena, "@@ -%d,%d +%d,%d @@", hunk->old_start, hunk->old_lines, hunk->new_start,
                        hunk->new_lines));
    for (size_t i = 0; i < count && git_patch_get_line_in_hunk(&line, patch, index, i) == 0; i++) {
        size_t len =
            line->content_len - (line->content_len > 0 && line->content[line->content_len - 1] == '\n');
        if (strchr(" +-", line->origin))
            vec_push(arena, lines, str_format(arena, "%c%.*s", line->origin, (int)len, line->content));
    }
}

Strings line_diff(Arena *arena, Bytes before, Bytes after, int context_lines) {
    git_libgit2_init();
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FORCE_TEXT;
    options.context_lines = context_lines;
    git_patch *patch = NULL;
    int status =
        git_patch_from_buffers(&patch, before.data, before.len, NULL, after.data, after.len, NULL, &options);
    Arena *scratch = arena_new(arena, "line diff");
    arena_defer(scratch, release_patch, patch);
    if (status != 0)
        abandon(ERROR_SYSTEM, "libgit2 cannot compare two texts");
    Strings lines = {0};
    for (size_t i = 0; i < git_patch_num_hunks(patch); i++)
        add_hunk(arena, patch, i, &lines);
    arena_free(scratch);
    return lines;
}
