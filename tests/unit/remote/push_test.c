#include "remote/remote.h"
#include "tests/support/remote.h"

#define MAIN "refs/heads/main"

static Failure failure;
static const Repo *repo;
static const char *mirror_path;

/* server.git with `commits` commits on main, each changing one file, and an empty mirror.git. */
static void set_up(int commits) {
    mirror_path = str_format(arena, "%s/mirror.git", enter_scratch_home());
    shell("git config --global user.name Ada; git config --global user.email ada@example.org;"
          "git init -q --bare -b main server.git; git init -q --bare -b main mirror.git;"
          "for i in $(seq %d); do printf 'commit " MAIN "\\ncommitter A <a@example.org> %%s +0000\\ndata 0\\n"
          "M 644 inline file\\ndata <<E\\n%%s\\nE\\n' $i $i; done | git -C server.git fast-import --quiet",
          commits);
    assert_ok(repo = repo_open(arena, "server.git", &err));
}

static Remote *mirror_with(const char *keys) {
    return remote_new(arena, repo, mirror_from("{name: m, url: %s, %s}", mirror_path, keys), NULL);
}

static const char *id_of(const char *rev) {
    return shell("git -C server.git rev-parse %s", rev);
}

static const char *mirror_refs(void) {
    return shell("git -C mirror.git for-each-ref --format='%%(refname) %%(objectname)'");
}

static void assert_mirror_holds(const char *rev) {
    assert_string_equal(mirror_refs(), str_format(arena, MAIN " %s", id_of(rev)));
}

static void hook(const char *name, const char *body) {
    shell("mkdir -p mirror.git/hooks; cd mirror.git/hooks; printf '#!/bin/sh\\n%%s\\n' '%s' >%s; chmod +x %s",
          body, name, name);
}

static RefSend send_one(Remote *remote, const char *ref, const char *expected, const char *id) {
    RefSends sends = {0};
    vec_push(arena, &sends, (RefSend){.ref = ref, .expected = expected, .id = id});
    if (!remote_push(remote, &sends, &failure))
        fail_test("%s", failure.message);
    return sends.items[0];
}

TEST(exactly_the_named_commit_is_sent_and_nothing_is_written_here) {
    set_up(3);
    const char *before = shell("find server.git | sort");
    assert_int_equal(send_one(mirror_with(""), MAIN, NULL, id_of("main~1")).result, SENT);
    assert_mirror_holds("main~1");
    assert_string_equal(
        shell("git -C mirror.git cat-file --batch-all-objects --batch-check | grep -c commit"), "2");
    assert_string_equal(shell("find server.git | sort"), before);
}

TEST(a_rewind_and_a_deletion_need_the_lease) {
    set_up(3);
    Remote *remote = mirror_with("");
    const char *ref = "refs/heads/side", *tip = id_of("main"), *old = id_of("main~2");
    send_one(remote, ref, NULL, tip);
    assert_int_equal(send_one(remote, ref, NULL, old).result, SEND_STALE);
    assert_int_equal(send_one(remote, ref, id_of("main~1"), old).result, SEND_STALE);
    assert_int_equal(send_one(remote, ref, old, NULL).result, SEND_STALE);
    assert_contains(mirror_refs(), tip);
    assert_int_equal(send_one(remote, ref, tip, old).result, SENT);
    assert_int_equal(send_one(remote, ref, old, NULL).result, SENT);
    assert_string_equal(mirror_refs(), "");
}

TEST(a_commit_made_on_the_mirror_after_it_was_listed_is_kept) {
    set_up(2);
    Remote *remote = mirror_with("");
    send_one(remote, MAIN, NULL, id_of("main~1"));
    Refs refs;
    assert_true(remote_list(remote, &refs, &failure));
    const char *theirs = shell("cd mirror.git; git update-ref " MAIN
                               " $(git commit-tree -m x -p main main^{tree}); git rev-parse main");
    assert_int_equal(send_one(remote, MAIN, refs.items[0].id, id_of("main")).result, SEND_STALE);
    assert_contains(mirror_refs(), theirs);

    const char *before = shell("git -C server.git for-each-ref");
    assert_string_equal(remote_fetch(remote, MAIN, &failure), theirs);
    assert_ok(repo_commit(arena, repo, theirs, &err));
    assert_string_equal(shell("git -C server.git for-each-ref"), before);
    assert_null(remote_fetch(remote, "refs/heads/absent", &failure));
}

TEST(one_refused_ref_stops_no_other_and_carries_the_remotes_words) {
    set_up(1);
    hook("update", "[ $1 = " MAIN " ] || { printf \"no \\033tags\\n\"; exit 1; }");
    RefSends sends = {0};
    vec_push(arena, &sends, (RefSend){.ref = "refs/tags/v1", .id = id_of("main")});
    vec_push(arena, &sends, (RefSend){.ref = "refs/tags/blob", .id = id_of("main:file")});
    vec_push(arena, &sends, (RefSend){.ref = MAIN, .id = id_of("main")});
    assert_true(remote_push(mirror_with(""), &sends, &failure));
    assert_int_equal(sends.items[0].result, SEND_REFUSED);
    assert_contains(sends.items[0].reason, "hook declined: no ");
    assert_null(strchr(sends.items[0].reason, '\033'));
    assert_int_equal(sends.items[1].result, SEND_REFUSED);
    assert_int_equal(sends.items[2].result, SENT);
    assert_mirror_holds("main");
}

TEST(git_config_and_variables_cannot_redirect_a_push) {
    set_up(1);
    shell("git init -q --bare other.git; git -C server.git config url.$PWD/other.git.insteadOf %s;"
          "git config --global url.$PWD/other.git.pushInsteadOf ''",
          mirror_path);
    const char *id = id_of("main");
    setenv("GIT_NAMESPACE", "elsewhere", 1);
    send_one(mirror_with(""), MAIN, NULL, id);
    unsetenv("GIT_NAMESPACE");
    assert_mirror_holds("main");
}

TEST(steps_never_show_an_old_commit_on_the_branch) {
    set_up(7);
    hook("pre-receive", "while read old new ref; do [ $new = 0000000000000000000000000000000000000000 ] || "
                        "echo ${ref%/*} $(git rev-list --count $new --not --all); done >>../log");
    assert_int_equal(send_one(mirror_with("push_step: 3"), MAIN, NULL, id_of("main")).result, SENT);
    assert_string_equal(shell("cat log"), "refs/tags/custody-step 3\nrefs/tags/custody-step 3\nrefs/heads 1");
    assert_mirror_holds("main");
}

TEST(a_mirror_that_takes_no_tags_gets_the_history_whole) {
    set_up(7);
    hook("update", "[ $1 = " MAIN " ]");
    assert_int_equal(send_one(mirror_with("push_step: 3"), MAIN, NULL, id_of("main")).result, SENT);
    assert_mirror_holds("main");
}

TEST(many_refs_go_in_several_pushes) {
    set_up(1);
    hook("pre-receive", "wc -l >>../log");
    RefSends sends = {0};
    const char *id = id_of("main");
    for (int i = 0; i < 1001; i++)
        vec_push(arena, &sends, (RefSend){.ref = str_format(arena, "refs/tags/v%d", i), .id = id});
    Remote *remote = mirror_with("");
    Refs refs;
    assert_true(remote_push(remote, &sends, &failure) && remote_list(remote, &refs, &failure));
    assert_int_equal(refs.len, 1001);
    assert_string_equal(shell("cat log"), "1000\n1");
}

/* The longer history is git's to pack, the shorter libgit2's. */
TEST(a_pack_that_is_too_large_is_refused_with_advice) {
    set_up(250);
    shell("git -C mirror.git config receive.maxInputSize 100");
    for (const char *const *rev = WORDS("main~230", "main"); *rev; rev++) {
        RefSend send = send_one(mirror_with(""), MAIN, NULL, id_of(*rev));
        assert_int_equal(send.result, SEND_REFUSED);
        assert_contains(send.advice, "push_step");
    }
}

static RefSends tags_named(const char *names, bool need_previous) {
    RefSends sends = {0};
    const char *id = id_of("main");
    for (const char *name = names; *name; name++)
        vec_push(arena, &sends,
                 (RefSend){.ref = str_format(arena, "refs/tags/%c", *name),
                           .id = id,
                           .needs_previous = need_previous});
    return sends;
}

/* Returns the last letters of the refs that were sent. */
static const char *sent_of(RefSends sends) {
    assert_true(remote_push(mirror_with(""), &sends, &failure));
    Buf sent = buf_new(arena);
    vec_each (send, &sends)
        if (send.result == SENT)
            buf_add_str(&sent, send.ref + strlen(send.ref) - 1);
        else
            assert_contains(send.reason, "hook declined");
    return sent.data;
}

TEST(a_push_that_is_refused_as_a_whole_is_split) {
    set_up(1);
    hook("pre-receive", "! grep -q /x");
    assert_string_equal(sent_of(tags_named("abxcd", false)), "abcd");
    assert_string_equal(sent_of(tags_named("efxgh", true)), "ef");
    hook("pre-receive", "[ $(wc -l) -le 2 ]");
    assert_string_equal(sent_of(tags_named("ijklm", true)), "ijklm");
}

TEST(a_remote_that_refuses_everything_is_not_asked_for_each_ref) {
    set_up(1);
    hook("pre-receive", "echo >>../log; exit 1");
    assert_string_equal(sent_of(tags_named("abcdefghijklmnopqrstuvwxyz", false)), "");
    assert_string_equal(shell("wc -l <log"), "20");
}

TEST(git_packs_a_long_history_and_only_what_the_mirror_lacks) {
    set_up(500);
    shell(
        "git config --global trace2.normalTarget $PWD/trace; git -C mirror.git config receive.unpackLimit 1");
    hook("update", "[ $1 = " MAIN " ] || { echo no tags; exit 1; }");
    Remote *remote = mirror_with("");
    assert_int_equal(send_one(remote, MAIN, NULL, id_of("main~260")).result, SENT);
    RefSends sends = {0};
    vec_push(arena, &sends, (RefSend){.ref = "refs/tags/v1", .id = id_of("main~10")});
    vec_push(arena, &sends, (RefSend){.ref = MAIN, .expected = id_of("main~260"), .id = id_of("main~10")});
    assert_true(remote_push(remote, &sends, &failure));
    assert_string_equal(sends.items[0].reason,
                        "hook declined: no tags error: hook declined to update refs/tags/v1");
    assert_int_equal(sends.items[1].result, SENT);
    assert_mirror_holds("main~10");
    assert_string_equal(shell("grep -c 'start git .*pack-objects.*delta-base-offset' trace"), "2");
    assert_string_equal(shell("git -C mirror.git fsck && git -C mirror.git count-objects -v | grep in-pack"),
                        "in-pack: 1470");
}

TEST(a_missing_directory_may_come_back_but_a_plain_one_is_wrong) {
    set_up(1);
    Refs refs;
    shell("rm -r mirror.git");
    assert_false(remote_list(mirror_with(""), &refs, &failure));
    assert_false(failure.permanent);
    shell("mkdir mirror.git");
    assert_false(remote_list(mirror_with(""), &refs, &failure));
    assert_true(failure.permanent);
}

RUN_TESTS(UNIT_TEST(exactly_the_named_commit_is_sent_and_nothing_is_written_here),
          UNIT_TEST(a_rewind_and_a_deletion_need_the_lease),
          UNIT_TEST(a_commit_made_on_the_mirror_after_it_was_listed_is_kept),
          UNIT_TEST(one_refused_ref_stops_no_other_and_carries_the_remotes_words),
          UNIT_TEST(git_config_and_variables_cannot_redirect_a_push),
          UNIT_TEST(steps_never_show_an_old_commit_on_the_branch),
          UNIT_TEST(a_mirror_that_takes_no_tags_gets_the_history_whole),
          UNIT_TEST(many_refs_go_in_several_pushes),
          UNIT_TEST(a_pack_that_is_too_large_is_refused_with_advice),
          UNIT_TEST(a_push_that_is_refused_as_a_whole_is_split),
          UNIT_TEST(a_remote_that_refuses_everything_is_not_asked_for_each_ref),
          UNIT_TEST(git_packs_a_long_history_and_only_what_the_mirror_lacks),
          UNIT_TEST(a_missing_directory_may_come_back_but_a_plain_one_is_wrong))
