#include "git/ref_list.h"

const Ref *refs_find(const Refs *refs, const char *name) {
    vec_each_ref (ref, refs)
        if (str_eq(ref->name, name))
            return ref;
    return NULL;
}

Refs refs_copy(Arena *arena, const Refs *refs) {
    Refs copy = {0};
    vec_each (ref, refs)
        vec_push(arena, &copy, (Ref){str_copy(arena, ref.name), str_copy(arena, ref.id)});
    return copy;
}

const char *ref_of_other(Arena *arena, const Repo *repo, const char *name) {
    return str_concat(arena, WORDS(repo->git_dir, ":", name));
}

Refs refs_of_other(Arena *arena, const Refs *refs, const Repo *repo) {
    const char *prefix = ref_of_other(arena, repo, "");
    Refs found = {0};
    vec_each (ref, refs)
        if (str_starts(ref.name, prefix))
            vec_push(arena, &found, (Ref){str_after(ref.name, prefix), ref.id});
    return found;
}
