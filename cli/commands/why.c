#include "base/path.h"
#include "base/text.h"
#include "cli/fleets.h"
#include "report/wrap.h"
#include "sources/files.h"
#include "why/not_applied.h"

static void print_step(Buf *out, const char *text) {
    buf_printf(out, "  %s\n", text_line(out->arena, text));
}

static void print_inclusions(Buf *out, const Owner *owner, const char *path) {
    Arena *arena = out->arena;
    Inclusions chain = inclusion_chain(arena, owner, path);
    vec_each (step, &chain) {
        if (step.from.line)
            print_step(out, str_format(arena, "  %s names %s", location_format(arena, step.from), step.path));
        else
            print_step(out, str_format(arena, "  %s has no kustomization file, so %s takes %s",
                                       step.from.file, owner->reconciler->tool, step.path));
    }
}

static void print_chain(Buf *out, const Owner *owner, const char *path) {
    Arena *arena = out->arena;
    if (owner->parent)
        print_chain(out, owner->parent, str_or(owner->definition->at.file, ""));
    print_step(out, owner->reconciler->describe(arena, owner));
    print_inclusions(out, owner, path);
}

static void print_reader(Buf *out, const Owner *owner, const char *path) {
    Arena *arena = out->arena;
    const Inventory *inventory = owner->inventory;
    buf_printf(out, "%s\n",
               text_line(arena, str_format(arena, "%s reaches cluster %s through %s", path, owner->target,
                                           owner->name)));
    print_chain(out, owner, path);
    vec_each (object, &inventory->objects) {
        if (str_eq(object->at.file, path))
            print_step(out, str_format(arena, "the file defines %s", identity_format(arena, object->id)));
    }
    if (owner->suspended)
        print_step(out, str_format(arena, "but %s is suspended", owner->name));
    if (inventory->state == INVENTORY_FAILED)
        print_step(out, str_format(arena, "but the build fails: %s", error_format(&inventory->failure)));
}

static void print_not_applied(Buf *out, const char *path, NotAppliedReason reason) {
    buf_printf(out, "%s %s\n", text_line(out->arena, path),
               reason.kind == NOT_APPLIED_UNKNOWN ? "reaches no cluster, as far as custody can see"
                                                  : "reaches no cluster");
    wrap_add(out, "  ", reason.why);
    if (reason.fix)
        wrap_add(out, "  fix: ", reason.fix);
    vec_each (line, &reason.fix_lines)
        buf_printf(out, "         %s\n", text_line(out->arena, line));
}

/* A directory stands for its kustomization file, or else for the first file in it. */
static const char *file_for(Arena *arena, const Snapshot *files, const char *path) {
    const Entries *entries = snapshot_list(files, path);
    if (!entries)
        return snapshot_find(files, path) ? path : NULL;
    const char *file = kustomization_file_in(arena, files, path);
    vec_each (entry, entries) {
        if (!file && (entry->kind == ENTRY_DIR || is_yaml_name(entry->name)))
            file = file_for(arena, files, entry->origin);
    }
    return file;
}

static int run(Invocation *call) {
    Workspace *workspace = cli_workspace(call);
    if (!workspace)
        return cli_failed(call);
    store_use_cache(workspace->store, NULL); /* it lacks the inclusions */
    const Fleet *fleet = cli_fleet(call, workspace);
    if (!fleet)
        return cli_failed(call);
    const char *path = cli_path(call, workspace, call->args.items[0]);
    if (path_escapes(path) || !(path = file_for(call->arena, fleet->snapshot, path)))
        return cli_refuse(call, "there is no file %s in %s", call->args.items[0],
                          str_or(cli_option(call, "rev"), workspace->dir));
    FileReaders files = file_readers_index(call->arena, fleet);
    vec_each (owner, file_readers_of(&files, path)) {
        if (owner_index > 0)
            buf_add_char(&call->out, '\n');
        print_reader(&call->out, owner, path);
    }
    if (file_readers_of(&files, path)->len == 0) {
        NotAppliedSearch search = not_applied_prepare(&files);
        NotAppliedReason reason = not_applied_explain(&search, path);
        /* Advice on how to apply a README would be wrong. */
        if (reason.kind == NOT_APPLIED_FAULT &&
            !file_mentions(snapshot_find(fleet->snapshot, path), "apiVersion"))
            reason = (NotAppliedReason){.why = "It holds no Kubernetes object, and no kustomization file or "
                                               "chart that is built uses it."};
        print_not_applied(&call->out, path, reason);
    }
    cli_flush(call);
    cli_say(call, "looked at %s", coverage_format(call->arena, fleet_coverage(fleet)));
    return EXIT_DONE;
}

const Command why_command = {
    .name = "why",
    .summary = "show how a file reaches a cluster, or why it does not",
    .arguments = "PATH",
    .min_args = 1,
    .max_args = 1,
    .description = "Prints the chain of Kustomizations, Applications and kustomization files by which a file "
                   "reaches each cluster. If it reaches none, says where the chain breaks and what to add. "
                   "PATH starts at the top of the repository, or else at the current directory.",
    .example = "custody why apps/podinfo/release.yaml",
    .options = (const Option[]){{"cluster", "NAME", "only this cluster"}, {0}},
    .run = run,
};
