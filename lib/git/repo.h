/* A git repository, through libgit2. Above this module a commit is its 40 hex digits, and NULL
 * stands for none. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

typedef struct {
    Arena *arena; /* closes the repository */
    struct git_repository *git;
    const char *git_dir;  /* absolute, with no final slash; shared by all work trees */
    const char *work_dir; /* NULL if bare */
} Repo;

/* Starts libgit2, which repo_open does if nobody has. Call it before forking many children. */
void repo_library_init(void);

/* Returns the top of the work tree, or the git directory, that holds `dir`; `dir` itself if none does. */
const char *repo_enclosing(Arena *arena, const char *dir);
/* Whether `dir` is a git directory or the top of a work tree. */
bool repo_exists(const char *dir);
/* Fails for formats that libgit2 would misread, such as SHA-256 and reftable. */
Repo *repo_open(Arena *arena, const char *dir, Error *err);
/* The same without the commits of git/kept.h, for whatever talks to another repository. */
Repo *repo_open_without_kept(Arena *arena, const char *dir, Error *err);
/* Adds the objects of the push in progress, as the hook's environment names them. */
bool repo_add_quarantine(Repo *repo, Error *err);
/* Returns a value of git's config, or NULL. */
const char *repo_setting(const Repo *repo, const char *name);
/* Returns the names of the remotes in git's config. */
Strings repo_remotes(const Repo *repo);
/* Writes a setting to the repository's own config. A NULL value removes it. */
bool repo_set(const Repo *repo, const char *name, const char *value, Error *err);

/* Fills `err` with "what: libgit2's last message". */
void repo_error(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
#define repo_fail(err, ...) (repo_error((err), __VA_ARGS__), false)

typedef struct {
    const char *name; /* refs/heads/main */
    const char *id;   /* an annotated tag's own id, not its commit */
} Ref;

typedef VEC(Ref) Refs;

/* Returns the id that a ref points at, or NULL. */
const char *repo_ref(Arena *arena, const Repo *repo, const char *name);
/* Returns the ref that an update of `name` really moves: another one, if `name` is symbolic. */
const char *repo_real_ref(Arena *arena, const Repo *repo, const char *name);
/* Returns the refs whose names start with `prefix`, sorted. */
Refs repo_refs(Arena *arena, const Repo *repo, const char *prefix);
/* Returns the branch that HEAD names, even an unborn one; NULL if detached. */
const char *repo_head_branch(Arena *arena, const Repo *repo);
/* Returns the full name of the ref that a branch tracks, or NULL. */
const char *repo_upstream(Arena *arena, const Repo *repo, const char *branch);
/* Returns the commit that a revision in git's syntax names, through any tags. */
const char *repo_resolve(Arena *arena, const Repo *repo, const char *rev, Error *err);

typedef struct {
    const char *id;
    Strings parents;
    const char *author, *committer; /* "Name <address>" */
    Millis time;                    /* the committer's */
    const char *subject, *message;
} Commit;

const Commit *repo_commit(Arena *arena, const Repo *repo, const char *id, Error *err);
/* Returns the values of the trailers named `key`, in any case, in a commit message. */
Strings commit_trailers(Arena *arena, const Commit *commit, const char *key);
/* A commit counts as its own ancestor. */
bool repo_is_ancestor(const Repo *repo, const char *ancestor, const char *descendant);
/* Returns the best common ancestor, or NULL if the histories are unrelated. */
const char *repo_merge_base(Arena *arena, const Repo *repo, const char *a, const char *b);

typedef enum { WALK_ALL, WALK_FIRST_PARENTS } ParentChoice;

/* Lists the commits that `tip` reaches and `hidden` (which may be NULL) does not, oldest first. */
bool repo_range(Arena *arena, const Repo *repo, const char *hidden, const char *tip, ParentChoice walk,
                Strings *commits, Error *err);
