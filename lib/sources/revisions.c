#include "sources/revisions.h"

#include "base/attempt.h"
#include "base/semver.h"
#include "git/tree.h"

static const char tag_prefix[] = "refs/tags/";
/* git lists an annotated tag a second time with this ending, for its commit. */
static const char peeled_suffix[] = "^{}";
enum { SHA1_DIGITS = 40 };

static const char *highest_tag(const Revisions *revisions, const char *range) {
    Arena *arena = revisions->renderer->arena;
    Refs refs = revisions->repo ? repo_refs(arena, revisions->repo, tag_prefix) : (Refs){0};
    vec_append(arena, &refs, &revisions->moved);
    if (revisions->ref)
        vec_push(arena, &refs, (Ref){revisions->ref, revisions->tree ? "given" : NULL});
    Map ids = {0};
    vec_each (ref, &refs)
        map_put(arena, &ids, ref.name, ref.id);
    Strings tags = {0};
    vec_each (ref, &ids) {
        if (ref.value && str_starts(ref.key, tag_prefix))
            vec_push(arena, &tags, str_after(ref.key, tag_prefix));
    }
    const char *tag = semver_highest(arena, range, &tags);
    return tag ? str_format(arena, "%s%s", tag_prefix, tag) : NULL;
}

const char *revisions_select(const Revisions *revisions, const Node *spec_ref) {
    Arena *arena = revisions->renderer->arena;
    const char *name = node_str(spec_ref, "name");
    if (*node_str(spec_ref, "commit"))
        return str_lower(arena, node_str(spec_ref, "commit"));
    if (str_starts(name, tag_prefix) && str_ends(name, peeled_suffix))
        return str_copy_n(arena, name, strlen(name) - strlen(peeled_suffix));
    /* A short name fails revisions_check, but the branch that it means still counts as followed. */
    if (*name)
        return str_starts(name, "refs/") ? name : str_format(arena, "refs/heads/%s", name);
    if (*node_str(spec_ref, "tag"))
        return str_format(arena, "%s%s", tag_prefix, node_str(spec_ref, "tag"));
    if (*node_str(spec_ref, "semver"))
        return highest_tag(revisions, node_str(spec_ref, "semver"));
    return str_format(arena, "refs/heads/%s", str_or(node_str(spec_ref, "branch"), "master"));
}

/* Pushed text is never given to git's revision syntax: it is a ref's exact name, or hex digits. */
static const char *object_id(const Revisions *revisions, const char *selected) {
    Arena *arena = revisions->renderer->arena;
    if (!str_starts(selected, "refs/"))
        return selected[strspn(selected, "0123456789abcdef")] ? NULL : selected;
    const Ref *moved = refs_find(&revisions->moved, selected);
    if (moved)
        return moved->id;
    const char *id = repo_ref(arena, revisions->repo, selected), *branch = str_after(selected, "refs/heads/");
    if (!id && branch && revisions->repo->work_dir)
        return repo_ref(arena, revisions->repo, str_format(arena, "refs/remotes/origin/%s", branch));
    return id;
}

static bool is_lightweight_tag(const Revisions *revisions, const char *name) {
    const char *id = revisions->repo && !str_eq(name, revisions->ref) ? object_id(revisions, name) : NULL;
    Error err = error_in(revisions->renderer->arena);
    return id && str_eq(id, repo_resolve(revisions->renderer->arena, revisions->repo, id, &err));
}

bool revisions_check(const Revisions *revisions, const Node *spec_ref, Error *err) {
    const char *commit = node_str(spec_ref, "commit"), *name = node_str(spec_ref, "name");
    if (*commit)
        return strspn(commit, "0123456789abcdefABCDEF") >= SHA1_DIGITS || strstr(commit, "${") ||
               fail_at(err, node_location(node_get(spec_ref, "commit")),
                       "ref.commit needs all 40 digits of a commit's id, not %s", commit);
    if (!*name || strstr(name, "${"))
        return true;
    Location at = node_location(node_get(spec_ref, "name"));
    if (!str_starts(name, "refs/"))
        return fail_at(err, at, "ref.name needs the full name of a ref, such as refs/heads/main, not %s",
                       name);
    if (str_ends(name, peeled_suffix) &&
        (!str_starts(name, tag_prefix) ||
         (revisions && is_lightweight_tag(revisions, revisions_select(revisions, spec_ref)))))
        return fail_at(err, at, "ref.name is %s, but only an annotated tag can end in %s", name,
                       peeled_suffix);
    return true;
}

const Snapshot *revisions_tree(const Revisions *revisions, const char *selected) {
    if (selected && str_eq(selected, revisions->ref))
        return revisions->tree;
    const char *id = selected && revisions->repo ? object_id(revisions, selected) : NULL;
    if (!id)
        return NULL;
    Renderer *renderer = revisions->renderer;
    const char *key = str_format(renderer->arena, "%s %s", id, revisions->repo->git_dir);
    if (!map_has(renderer_memo(renderer, "commits"), key)) {
        Error err = error_in(renderer->arena);
        const char *commit = repo_resolve(renderer->arena, revisions->repo, id, &err);
        const Snapshot *tree =
            commit ? snapshot_of_commit(renderer->store, revisions->repo, commit, &err) : NULL;
        if (commit && !tree)
            abandon(err.kind, "%s", err.message);
        map_put(renderer->arena, renderer_memo(renderer, "commits"), key, tree);
    }
    return map_get(renderer_memo(renderer, "commits"), key);
}
