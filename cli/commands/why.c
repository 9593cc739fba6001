#include "base/path.h"
#include "base/text.h"
#include "builder/top_file.h"
#include "cli/fleets.h"
#include "report/wrap.h"
#include "why/not_applied.h"

static void print_step(Buf *out, const char *text) {
    buf_printf(out, "  %s\n", text_line(out->arena, text));
}

static void print_inclusions(Buf *out, const Owner *owner, const char *path) {
    Arena *arena = out->arena;
    Inclusions chain = reach_chain(arena, owner, path);
    vec_each (step, &chain) {
        if (step.from.line)
            print_step(out, str_format(arena, "  %s names %s", location_format(arena, step.from), step.path));
        else
            print_step(out, str_format(arena, "  %s has no kustomization file, so Flux takes %s",
                                       step.from.file, step.path));
    }
}

static void print_chain(Buf *out, const Owner *owner, const char *path) {
    Arena *arena = out->arena;
    if (owner->parent)
        print_chain(out, owner->parent, str_or(owner->definition->at.file, ""));
    if (owner->kind == OWNER_PLAIN)
        print_step(out, str_format(arena, "%s is validated as it stands", owner->name));
    else if (owner->kind == OWNER_KPT)
        print_step(
            out, str_format(arena, "%s is the inventory of the kpt package ./%s", owner->name, owner->path));
    else
        print_step(out, str_format(arena, "%s%s builds ./%s of %s", owner->name,
                                   owner->parent ? "" : ", the root,", owner->path, owner->source));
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
            print_step(out, str_format(arena, "it gives %s", identity_format(arena, object->id)));
    }
    if (owner->suspended)
        print_step(out, str_format(arena, "but %s is suspended", owner->name));
    if (inventory->state == INVENTORY_FAILED)
        print_step(out, str_format(arena, "but the build fails: %s", error_format(&inventory->failure)));
}

static void print_gap(Buf *out, const char *path, Gap gap) {
    buf_printf(out, "%s %s\n", text_line(out->arena, path),
               gap.kind == GAP_UNKNOWN ? "is not seen to reach a cluster" : "reaches no cluster");
    wrap_add(out, "  ", gap.why);
    if (gap.fix)
        wrap_add(out, "  fix: ", gap.fix);
    vec_each (line, &gap.fix_lines)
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
    const Fleet *fleet = cli_fleet(call, workspace);
    if (!fleet)
        return cli_failed(call);
    const char *path = cli_path(call, workspace, call->args.items[0]);
    if (path_escapes(path) || !(path = file_for(call->arena, fleet->snapshot, path)))
        return cli_refuse(call, "there is no file %s in %s", call->args.items[0],
                          str_or(cli_option(call, "rev"), workspace->dir));
    Reach reach = reach_index(call->arena, fleet);
    vec_each (owner, reach_readers(&reach, path)) {
        if (owner_index > 0)
            buf_add_char(&call->out, '\n');
        print_reader(&call->out, owner, path);
    }
    if (reach_readers(&reach, path)->len == 0) {
        Gaps gaps = gaps_prepare(&reach);
        print_gap(&call->out, path, gap_explain(&gaps, path));
    }
    cli_flush(call);
    cli_say(call, "%s", coverage_format(call->arena, fleet_coverage(fleet)));
    return EXIT_DONE;
}

const Command why_command = {
    .name = "why",
    .summary = "show how a file reaches a cluster, or why it does not",
    .arguments = "PATH",
    .min_args = 1,
    .max_args = 1,
    .description = "Prints the chain of Flux Kustomizations and kustomization files by which a file reaches "
                   "each cluster. If it reaches none, says where the chain breaks and what to add. PATH "
                   "starts at the top of the repository, or else at the current directory.",
    .example = "custody why apps/podinfo/release.yaml",
    .options = (const Option[]){{"cluster", "NAME", "only this cluster"}, {0}},
    .run = run,
};
