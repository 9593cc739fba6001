#include "tests/support/scratch_ledger.h"

#include <ftw.h>
#include <git2.h>
#include <stdio.h>

#include "ledger/sql.h"
#include "tests/support/unit.h"

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void remove_tree(void *dir) {
    nftw(dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

ScratchLedger scratch_ledger(void) {
    char *dir = str_format(arena, "%s/custody-ledger-XXXXXX", str_or(getenv("TMPDIR"), "/tmp"));
    assert_non_null(mkdtemp(dir));
    arena_defer(arena, remove_tree, dir);
    repo_library_init();
    git_repository *made;
    assert_int_equal(git_repository_init(&made, dir, true), 0);
    git_repository_free(made);
    ScratchLedger scratch = {.dir = dir, .path = str_format(arena, "%s/ledger.db", dir)};
    assert_ok(scratch.repo = repo_open(arena, dir, &err));
    assert_ok(scratch.ledger = ledger_open(arena, scratch.path, LEDGER_WRITE, &err));
    return scratch;
}

const char *scratch_commit(const Repo *repo, const char *parent, const char *message) {
    git_odb *odb;
    git_oid id;
    assert_int_equal(git_repository_odb(&odb, repo->git), 0);
    assert_int_equal(git_odb_write(&id, odb, "", 0, GIT_OBJECT_TREE), 0);
    const char *text =
        str_format(arena, "tree %s\n%sauthor A <a@b> 1 +0000\ncommitter A <a@b> 1 +0000\n\n%s\n",
                   git_oid_tostr_s(&id), parent ? str_format(arena, "parent %s\n", parent) : "", message);
    assert_int_equal(git_odb_write(&id, odb, text, strlen(text), GIT_OBJECT_COMMIT), 0);
    git_odb_free(odb);
    return str_copy(arena, git_oid_tostr_s(&id));
}

void scratch_set_ref(const Repo *repo, const char *ref, const char *id) {
    git_oid oid;
    git_reference *made = NULL;
    if (id)
        assert_int_equal(git_oid_fromstr(&oid, id), 0);
    assert_int_equal(id ? git_reference_create(&made, repo->git, ref, &oid, true, NULL)
                        : git_reference_remove(repo->git, ref),
                     0);
    git_reference_free(made);
}

const char *ledger_column(Ledger *ledger, const char *sql) {
    Strings values = {0};
    for (Rows *row = sql_query(ledger, sql, ""); sql_next(row);)
        vec_push(arena, &values, str_or(sql_text(arena, row, 0), "NULL"));
    assert_ok(ledger_ok(ledger, &err));
    return str_join(arena, &values, " ");
}
