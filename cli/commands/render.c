#include "base/path.h"
#include "cli/chart.h"
#include "cli/fleets.h"
#include "cli/range.h"
#include "kustomize/kustomize.h"
#include "yaml/write.h"

static void print_manifest(Buf *out, const Node *manifest, bool first) {
    if (!first)
        buf_add_str(out, "---\n");
    node_write_yaml(out, manifest);
}

static int render_directory(Invocation *call, const char *dir) {
    Workspace *workspace = cli_workspace(call);
    const Snapshot *files =
        workspace ? workspace_snapshot(workspace, cli_revision(call, workspace), &call->err) : NULL;
    if (!files)
        return cli_failed(call);
    KustomizeRequest request = {.files = files, .dir = cli_path(call, workspace, dir), .legacy_order = true};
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
    vec_each (remark, &result.remarks) {
        if (remark.kind == REMARK_UNSEEN)
            cli_say(call, "partial: %s: %s", location_format(call->arena, remark.at), remark.message);
    }
    return EXIT_DONE;
}

static const Node *with_owner_labels(Arena *arena, const Owner *owner, const Object *object) {
    Node *manifest = node_clone(arena, object_manifest(object));
    if (owner->reconciler->label)
        owner->reconciler->label(arena, owner, manifest);
    return manifest;
}

static int refuse_unknown(Invocation *call, const Fleet *fleet, const char *name) {
    Strings names = {0};
    vec_each (cluster, &fleet->clusters) {
        vec_each (owner, &cluster->owners)
            vec_push(call->arena, &names, owner->name);
    }
    vec_push(call->arena, &names, NULL);
    const char *nearest = str_nearest(name, names.items);
    return cli_refuse(call, "there is no Flux Kustomization %s%s%s; --path builds a directory", name,
                      nearest ? "; the nearest is " : "", str_or(nearest, ""));
}

/* A release is often named like the Kustomization that applies it, and a bare name means the latter. */
static Owners owners_called(Arena *arena, const Fleet *fleet, const char *name) {
    Owners preferred = {0}, others = {0};
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            if (owner_is_called(owner, name))
                vec_push(arena, owner->reconciler->short_names ? &preferred : &others, owner);
    return preferred.len ? preferred : others;
}

static int render_owner(Invocation *call, const char *name) {
    const Fleet *fleet = cli_fleet(call, cli_workspace(call));
    if (!fleet)
        return cli_failed(call);
    Owners found = owners_called(call->arena, fleet, name);
    Strings places = {0};
    vec_each (owner, &found)
        vec_push(call->arena, &places,
                 str_format(call->arena, "%s in %s", owner->name, owner->cluster->name));
    if (found.len == 0)
        return refuse_unknown(call, fleet, name);
    if (found.len > 1)
        return cli_refuse(call, "say which, as NAMESPACE/NAME and with --cluster: %s",
                          str_join(call->arena, &places, ", "));
    const Owner *owner = found.items[0];
    vec_each (object, &owner->inventory->objects)
        print_manifest(&call->out, with_owner_labels(call->arena, owner, object), object_index == 0);
    cli_say_caveats(call, owner);
    return owner->inventory->state >= INVENTORY_FOREIGN ? EXIT_REJECTED : EXIT_DONE;
}

static int run(Invocation *call) {
    const char *dir = cli_option(call, "path");
    if (cli_asks_for_chart(call))
        return cli_render_chart(call);
    if (!dir == (call->args.len == 0))
        return cli_refuse(call,
                          "name either a Flux Kustomization, as NAMESPACE/NAME, or a directory with --path");
    return dir ? render_directory(call, dir) : render_owner(call, call->args.items[0]);
}

const Command render_command = {
    .name = "render",
    .summary = "print the manifests of an owner, a directory or a Helm chart",
    .arguments = "[[KIND/]NAMESPACE/NAME]",
    .max_args = 1,
    .description =
        "Prints what that Flux Kustomization, HelmRelease or other owner would apply. Encrypted values stay "
        "encrypted, and a variable "
        "that git does not hold stays as ${NAME}. With --path, prints what `kustomize build "
        "--load-restrictor LoadRestrictionsNone DIR` prints. With --chart, prints what `helm template "
        "--include-crds` prints, and needs no repository. Exits with 1 if it cannot be built.",
    .example = "custody render flux-system/apps --cluster clusters/production\n"
               "custody render HelmRelease/monitoring/grafana\n"
               "custody render --path apps/production\n"
               "custody render --chart charts/web --values production.yaml --release web",
    .options =
        (const Option[]){
            {"path", "DIR",
             "a directory to build, from the top of the repository or else from the current one"},
            {"cluster", "NAME", "the cluster, where several have that owner"},
            {"chart", "PATH", "a Helm chart's directory or archive, to render as `helm template` does"},
            {"values", "FILE", "with --chart, values to lay over the chart's; may be repeated"},
            {"release", "NAME", "with --chart, the release's name (default: release-name)"},
            {"namespace", "NS", "with --chart, the release's namespace (default: default)"},
            {"kube-version", "V", "with --chart, the version of Kubernetes (default: " HELM_KUBE_VERSION ")"},
            {0}},
    .run = run,
};
