#include "base/path.h"
#include "cli/cli.h"
#include "kustomize/kustomize.h"
#include "yaml/write.h"

static void print_manifest(Buf *out, const Node *manifest, bool first) {
    if (!first)
        buf_add_str(out, "---\n");
    node_write_yaml(out, manifest);
}

static void say_unseen(Invocation *call, const Remarks *remarks) {
    vec_each (remark, remarks) {
        if (remark.kind == REMARK_UNSEEN)
            cli_say(call, "%s: %s", location_format(call->arena, remark.at), remark.message);
    }
}

static int render_directory(Invocation *call, Workspace *workspace, const char *dir) {
    const Snapshot *files = workspace_snapshot(workspace, cli_option(call, "rev"), &call->err);
    if (!files)
        return cli_failed(call);
    KustomizeRequest request = {.files = files, .dir = path_clean(call->arena, dir), .legacy_order = true};
    if (path_escapes(request.dir))
        return cli_refuse(call, "--path %s is outside %s: name the top with -C, and the path from there", dir,
                          workspace->dir);
    KustomizeResult result = {0};
    if (!kustomize_build(call->arena, &request, &result, &call->err)) {
        cli_failed(call);
        return EXIT_REJECTED;
    }
    vec_each (manifest, &result.objects)
        print_manifest(&call->out, manifest, manifest_index == 0);
    say_unseen(call, &result.remarks);
    return EXIT_DONE;
}

static int run(Invocation *call) {
    const char *dir = cli_option(call, "path");
    if (!dir)
        return cli_refuse(call, "name a directory with --path");
    Workspace *workspace = cli_workspace(call);
    return workspace ? render_directory(call, workspace, dir) : cli_failed(call);
}

const Command render_command = {
    .name = "render",
    .summary = "print what a directory builds",
    .description = "Prints what `kustomize build --load-restrictor LoadRestrictionsNone DIR` prints.",
    .example = "custody render --path apps/production",
    .options = (const Option[]){{"path", "DIR", "the directory to build"}, {0}},
    .run = run,
};
