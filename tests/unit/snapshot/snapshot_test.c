#include "base/buf.h"
#include "snapshot/readset.h"
#include "tests/support/unit.h"

static const char *content_of(const Snapshot *snapshot, const char *path) {
    Bytes content;
    return snapshot_read(snapshot, path, &content) ? content.data : "(none)";
}

static const Snapshot *with_link(const Snapshot *base, const char *path, const char *target) {
    Entry *link = arena_copy(arena, snapshot_find(files(WORDS("link", target)), "link"), sizeof(Entry));
    link->kind = ENTRY_SYMLINK;
    Draft *draft = draft_new(base);
    draft_put(draft, path, link);
    return draft_snapshot(draft);
}

TEST(symlinks_are_followed_only_inside) {
    const Snapshot *base = files(WORDS("a/b/f", "inside"));
    const Snapshot *linked = with_link(base, "c/link", "../a/b");
    assert_string_equal(content_of(linked, "c/link/f"), "inside");
    assert_string_equal(snapshot_real_path(arena, linked, "c/link/f"), "a/b/f");
    for (const char *const *target = WORDS("/a/b/f", "../a/b/f", "link"); *target; target++)
        assert_null(snapshot_find(with_link(base, "link", *target), "link"));
}

TEST(a_draft_merges_directories_and_keeps_origins) {
    const Snapshot *source = files(WORDS("src/x", "new", "src/y", "new"));
    Draft *draft = draft_new(files(WORDS("to/x", "old", "to/z", "old")));
    const Snapshot *before = draft_snapshot(draft);
    draft_put(draft, "to", snapshot_find(source, "src"));
    const Snapshot *after = draft_snapshot(draft);
    assert_string_equal(content_of(before, "to/x"), "old");
    assert_string_equal(content_of(after, "to/x"), "new");
    assert_string_equal(content_of(after, "to/z"), "old");
    assert_string_equal(snapshot_find(after, "to/y")->origin, "src/y");
}

TEST(a_read_set_holds_until_an_answer_changes) {
    const Snapshot *recording = snapshot_recording(arena, files(WORDS("d/read", "1", "d/seen", "1")));
    content_of(recording, "d/read");
    snapshot_list(recording, "d");
    snapshot_find(recording, "absent");
    const ReadSet *reads = readset_finish(arena, recording, "d");
    assert_true(readset_holds(reads, files(WORDS("d/read", "1", "d/seen", "2", "other", ""))));
    assert_false(readset_holds(reads, files(WORDS("d/read", "2", "d/seen", "1"))));
    assert_false(readset_holds(reads, files(WORDS("d/read", "1", "d/seen", "1", "d/new", ""))));
    assert_false(readset_holds(reads, files(WORDS("d/read", "1", "d/seen", "1", "absent", ""))));
}

TEST(a_diff_sees_a_file_become_a_directory) {
    FileChanges changes = snapshot_diff(files(WORDS("a", "1", "b", "1", "same", "")),
                                        files(WORDS("a/x", "1", "b", "2", "same", "")));
    Buf seen = buf_new(arena);
    vec_each (change, &changes)
        buf_printf(&seen, "%s%s%s ", change.before ? "-" : "", change.after ? "+" : "", change.path);
    assert_string_equal(seen.data, "-a +a/x -+b ");
}

RUN_TESTS(UNIT_TEST(symlinks_are_followed_only_inside),
          UNIT_TEST(a_draft_merges_directories_and_keeps_origins),
          UNIT_TEST(a_read_set_holds_until_an_answer_changes),
          UNIT_TEST(a_diff_sees_a_file_become_a_directory))
