#include "cli/chart.h"

#include "base/attempt.h"
#include "base/file.h"
#include "base/path.h"
#include "base/semver.h"
#include "snapshot/compose.h"

bool cli_asks_for_chart(const Invocation *call) {
    for (const char *const *name = WORDS("chart", "values", "release", "namespace", "kube-version"); *name;
         name++)
        if (cli_option(call, *name))
            return true;
    return false;
}

/* As in git, -C says where relative paths start. */
static const char *on_disk(Invocation *call, const char *path) {
    const char *dir = cli_option(call, "C");
    return dir && *path != '/' ? path_append(call->arena, dir, path) : path;
}

/* The process ends after this one render, so freeing it piece by piece would be time for nothing. */
static Arena *lasting_arena(void) {
    static Arena *arena;
    return arena ? arena : (arena = arena_new(NULL, "chart"));
}

static const HelmChart *load(Invocation *call, const char *path) {
    Store *store = store_new(lasting_arena());
    Bytes archive;
    if (!file_is_dir(path))
        return file_read(call->arena, path, &archive, &call->err)
                   ? helm_chart_of_archive(store, archive, path_base(path), &call->err)
                   : NULL;
    const Snapshot *files = snapshot_of_directory(store, path, &call->err);
    return files ? helm_chart_load(files, "", &call->err) : NULL;
}

static Node *read_values(Invocation *call) {
    Node *values = node_new(call->arena, NODE_MAP, NOWHERE);
    vec_each (path, cli_option_all(call, "values")) {
        Bytes text;
        if (!file_read(call->arena, on_disk(call, path), &text, &call->err) ||
            !helm_values_add(call->arena, values, text, path, &call->err))
            return NULL;
    }
    return values;
}

static int failed(Invocation *call) {
    cli_failed(call);
    return call->err.kind == ERROR_SYSTEM ? EXIT_CANNOT_RUN : EXIT_REJECTED;
}

int cli_render_chart(Invocation *call) {
    const char *path = cli_option(call, "chart");
    if (!path)
        return cli_refuse(call, "--values, --release, --namespace and --kube-version go with --chart");
    if (call->args.len || cli_option(call, "path") || cli_option(call, "cluster"))
        return cli_refuse(call, "--chart goes with no owner's name, --path or --cluster");
    HelmRequest request = {.release = str_or(cli_option(call, "release"), "release-name"),
                           .namespace = str_or(cli_option(call, "namespace"), "default"),
                           .kube_version = cli_option(call, "kube-version"),
                           .no_cluster = true,
                           .now = clock_now()};
    Semver version;
    if (request.kube_version && !semver_parse(call->arena, request.kube_version, &version))
        return cli_refuse(call, "--kube-version %s is no version, such as " HELM_KUBE_VERSION,
                          request.kube_version);
    attempt_start_clock();
    const HelmChart *chart = load(call, on_disk(call, path));
    HelmRendering rendering;
    if (!chart || !(request.values = read_values(call)) ||
        !helm_render(lasting_arena(), chart, &request, &rendering, &call->err))
        return failed(call);
    helm_print(&call->out, &rendering);
    if (rendering.causes.len)
        cli_say(call, "partial: the results of %s are stand-ins",
                str_join(call->arena, &rendering.causes, ", "));
    vec_each (reference, &rendering.unfollowed)
        cli_say(call, "partial: the schema's reference to %s leaves the chart, and is not followed",
                reference);
    return EXIT_DONE;
}
