#include "tests/support/sketch.h"

#include <ctype.h>

#include "base/buf.h"
#include "render/render.h"
#include "tests/support/unit.h"

#define URL "https://git.example.org/fleet"

static const char sources[] = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: "
                              "{name: flux-system, namespace: flux-system},"
                              " spec: {url: '" URL "', ref: {branch: main}}}\n---\n"
                              "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: "
                              "{name: other, namespace: flux-system},"
                              " spec: {url: '" URL "', ref: {branch: main}}}\n---\n"
                              "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: "
                              "{name: foreign, namespace: flux-system},"
                              " spec: {url: 'https://git.example.org/tenant', ref: {branch: main}}}\n";

static void add_head(Buf *out, const char *api_version, const char *kind, const char *name,
                     const char *namespace, const Strings *options) {
    buf_printf(out, "apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", api_version, kind, name);
    if (namespace)
        buf_printf(out, "  namespace: %s\n", namespace);
    buf_add_str(out, "  annotations:\n    sketched: 'yes'\n");
    if (strings_contain(options, "pin"))
        buf_add_str(out, "    kustomize.toolkit.fluxcd.io/prune: disabled\n");
    if (strings_contain(options, "once"))
        buf_add_str(out, "    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent\n");
    if (strings_contain(options, "off"))
        buf_add_str(out, "    kustomize.toolkit.fluxcd.io/reconcile: disabled\n");
}

static void add_kustomization(Buf *out, const char *name, const char *path, const Strings *options) {
    add_head(out, "kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "flux-system", options);
    const char *source = strings_contain(options, "other")     ? "other"
                         : strings_contain(options, "foreign") ? "foreign"
                                                               : "flux-system";
    buf_printf(out, "spec:\n  path: ./%s\n  sourceRef: {kind: GitRepository, name: %s}\n  prune: %s\n", path,
               source, strings_contain(options, "noprune") ? "false" : "true");
    if (strings_contain(options, "suspend"))
        buf_add_str(out, "  suspend: true\n");
    if (strings_contain(options, "orphan"))
        buf_add_str(out, "  deletionPolicy: Orphan\n");
    if (strings_contain(options, "delete"))
        buf_add_str(out, "  deletionPolicy: Delete\n");
    if (strings_contain(options, "remote"))
        buf_add_str(out, "  kubeConfig: {secretRef: {name: edge}}\n");
    buf_add_str(out, "  dependsOn:\n");
    vec_each (option, options)
        if (str_starts(option, "waits="))
            buf_printf(out, "  - {name: %s}\n", str_lower(arena, str_after(option, "waits=")));
        else if (str_starts(option, "expr="))
            buf_printf(out, "  - {name: %s, readyExpr: 'true'}\n",
                       str_lower(arena, str_after(option, "expr=")));
}

static Bytes manifest_of(const char *name, const Strings *options) {
    Buf out = buf_new(arena);
    if (isupper((unsigned char)*name) && options->len) {
        add_kustomization(&out, str_lower(arena, name), options->items[0], options);
    } else if (str_eq(name, "self")) {
        add_kustomization(&out, "flux-system", "root", options);
    } else if (str_eq(name, "broken")) {
        buf_add_str(&out, "a: [\n");
    } else if (str_eq(name, "ns")) {
        add_head(&out, "v1", "Namespace", "ns", NULL, options);
    } else if (str_eq(name, "crd")) {
        add_head(&out, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "crd", NULL, options);
        buf_add_str(&out, "spec: {group: example.org, scope: Namespaced, names: {kind: Widget}}\n");
    } else if (str_eq(name, "widget")) {
        add_head(&out, "example.org/v1", "Widget", name, "ns", options);
    } else {
        add_head(&out, "v1", "PersistentVolumeClaim", name, "ns", options);
    }
    return buf_bytes(&out);
}

static void put_item(Draft *draft, const char *dir, const char *item) {
    Strings parts = str_split(arena, str_replace(arena, item, ")", ""), '(');
    Strings options = parts.len > 1 ? str_split(arena, parts.items[1], ',') : (Strings){0};
    const char *name = parts.items[0];
    const char *path =
        str_eq(name, "self") ? "root/flux-system/gotk-sync.yaml" : str_format(arena, "%s/%s.yaml", dir, name);
    Buf text = buf_new(arena);
    buf_add_str(&text, manifest_of(name, &options).data);
    if (str_eq(name, "self"))
        buf_printf(&text, "---\n%s", sources);
    draft_put_text(draft, path, buf_bytes(&text), path);
}

static const Fleet *sketch_fleet(Store *store, Renderer *renderer, const char *sketch) {
    Draft *draft = draft_new(snapshot_empty(store));
    if (strstr(sketch, "root:"))
        put_item(draft, "root", "self");
    Strings directories = str_split(arena, sketch, ';');
    vec_each (directory, &directories) {
        Strings halves = str_split(arena, directory, ':');
        const char *dir = str_trim(arena, halves.items[0]), *keep = str_format(arena, "%s/README", dir);
        draft_put_text(draft, keep, bytes_of(""), keep);
        Strings items = str_split(arena, halves.items[1], ' ');
        vec_each (item, &items)
            if (*item)
                put_item(draft, dir, item);
    }
    return render_fleet(renderer, &(RenderRequest){.tree = draft_snapshot(draft)});
}

static PlanAnswer from_history(Renderer *renderer, const Fleet *held, const Fleet *live,
                               PlanQuestion question) {
    const Cluster *then = held->clusters.items[0];
    if (question.kind == QUESTION_LAST_APPLIED)
        return (PlanAnswer){.inventory = cluster_find_owner(then, question.owner->key)->inventory};
    PlanAnswer answer = {0};
    vec_each (other, &then->owners)
        for (const Owner *above = other->parent; above; above = above->parent)
            if (str_eq(above->key, question.owner->key))
                vec_push(arena, &answer.children,
                         (HiddenChild){other, render_old_spec(renderer, other, live)});
    return answer;
}

const Plan *plan_between(Renderer *renderer, const Fleet *held, const Fleet *before, const Fleet *after) {
    PlanInput input = {.before = before, .after = after, .skip_hidden_owners = true};
    const Plan *plan;
    for (PlanQuestions questions; !(plan = plan_make(arena, &input, &questions));)
        vec_each (question, &questions) {
            PlanAnswer answer = {0};
            if (question.kind == QUESTION_OLD_SPEC)
                answer.inventory = render_old_spec(renderer, question.owner, after);
            else if (question.kind == QUESTION_OLD_SOURCES)
                answer.owner = render_old_sources(renderer, question.owner, &question.sources, after);
            else if (question.kind == QUESTION_TRANSIENT_OWNER)
                answer.owner = render_transient(renderer, question.owner, question.definition, after);
            else if (held && question.kind != QUESTION_LEFTOVERS)
                answer = from_history(renderer, held, before, question);
            plan_answer(arena, &input, question, answer);
        }
    return plan;
}

const Plan *sketch_plan(const char *held, const char *before, const char *after) {
    Store *store = store_new(arena);
    Renderer *renderer = renderer_new(store, NEW(arena, Config), NULL);
    const Fleet *earlier = held ? sketch_fleet(store, renderer, held) : NULL;
    const Fleet *live = sketch_fleet(store, renderer, before);
    return plan_between(renderer, earlier, live, sketch_fleet(store, renderer, after));
}

static const char *sketched_name(Identity id) {
    if (!str_eq(id.kind, "Kustomization") || id.name[1])
        return id.name;
    return str_format(arena, "%c", toupper((unsigned char)*id.name));
}

const char *plan_summary(const Plan *plan) {
    Strings lines = {0};
    vec_each (change, &plan->changes) {
        if (change.outcome == OUTCOME_NONE)
            continue;
        Strings casualties = {0};
        vec_each (casualty, &change.also_deleted)
            vec_push(arena, &casualties, sketched_name(casualty.object->id));
        if (change.unseen_owners.len)
            vec_push(arena, &casualties, "?");
        strings_sort(&casualties);
        vec_push(arena, &lines,
                 str_format(arena, "%s %s %s%s%s", sketched_name(change.id), change_names[change.kind],
                            outcome_names[change.outcome], casualties.len ? " with " : "",
                            str_join(arena, &casualties, " ")));
    }
    vec_each (doubt, &plan->uncertainties)
        vec_push(arena, &lines,
                 str_format(arena, "%s doubtful",
                            sketched_name((doubt.object ? doubt.object : doubt.owner->definition)->id)));
    strings_sort(&lines);
    return str_join(arena, &lines, "; ");
}
