#include "remote/by_id.h"

#include <git2/sys/refdb_backend.h>
#include <git2/sys/refs.h>
#include <git2/sys/repository.h>

#include "git/oid.h"

static int look_up_by_id(git_reference **reference, git_refdb_backend *backend, const char *name) {
    (void)backend;
    git_oid id;
    if (!oid_parse(str_after(name, BY_ID), &id))
        return GIT_ENOTFOUND;
    *reference = git_reference__alloc(name, &id, NULL);
    return *reference ? 0 : -1;
}

static int no_next_ref(git_reference **reference, git_reference_iterator *iterator) {
    (void)reference, (void)iterator;
    return GIT_ITEROVER;
}

static int no_next_name(const char **name, git_reference_iterator *iterator) {
    (void)name, (void)iterator;
    return GIT_ITEROVER;
}

static void free_iterator(git_reference_iterator *iterator) {
    free(iterator);
}

static int list_no_refs(git_reference_iterator **iterator, git_refdb_backend *backend, const char *glob) {
    (void)backend, (void)glob;
    if (!(*iterator = malloc(sizeof **iterator)))
        return -1;
    **iterator =
        (git_reference_iterator){.next = no_next_ref, .next_name = no_next_name, .free = free_iterator};
    return 0;
}

static void free_repository(void *repository) {
    git_repository_free(repository);
}

git_repository *repo_view_by_id(Arena *arena, const Repo *repo) {
    git_repository *view;
    if (git_repository_open_bare(&view, repo->git_dir) != 0)
        return NULL;
    arena_defer(arena, free_repository, view);
    git_odb *objects = NULL;
    git_refdb *refs = NULL;
    git_refdb_backend *backend = NULL;
    bool made = git_repository_odb(&objects, repo->git) == 0 && git_refdb_new(&refs, view) == 0 &&
                git_refdb_backend_fs(&backend, view) == 0;
    if (made) {
        backend->lookup = look_up_by_id;
        backend->iterator = list_no_refs;
        git_refdb_set_backend(refs, backend);
        git_repository_set_refdb(view, refs);
        git_repository_set_odb(view, objects);
    }
    git_refdb_free(refs);
    git_odb_free(objects);
    return made ? view : NULL;
}
