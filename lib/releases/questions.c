#include "releases/questions.h"

#include "openapi/schema.h"
#include "openapi/served.h"
#include "render/clusters.h"
#include "render/definitions.h"

#define API_QUESTION "api\n"
#define CHART_QUESTION "chart\n"

typedef struct {
    const char *group, *version, *kind; /* `kind` is NULL for any */
} Api;

static Api api_of(Arena *arena, const char *text) {
    Strings parts = str_split(arena, text, '/');
    if (str_eq(parts.items[0], "v1"))
        return (Api){"", "v1", parts.len > 1 ? parts.items[1] : NULL};
    return (Api){parts.items[0], parts.len > 1 ? parts.items[1] : "", parts.len > 2 ? parts.items[2] : NULL};
}

static bool is_served(const char *api_version, const char *kind, Version kubernetes) {
    const ServedSpan *span = served_span(api_version, kind);
    if (!span || !kubernetes.major)
        return !span || !span->until;
    return kubernetes.minor >= span->since && (!span->until || kubernetes.minor < span->until);
}

/* Kubernetes serves an alpha or beta API only if it is switched on. */
static HelmApiAnswer builtin_answer(Arena *arena, Api api, Version kubernetes) {
    const char *api_version =
        !str_empty(api.group) ? str_concat(arena, WORDS(api.group, "/", api.version)) : api.version;
    HelmApiAnswer answer = str_eq(api.group, "extensions") ? HELM_API_ABSENT : HELM_API_UNKNOWN;
    size_t count;
    const BuiltinKind *rows = builtin_kind_list(&count);
    for (const BuiltinKind *row = rows; row < rows + count && !group_is_flux(api.group); row++) {
        const char *kind = schema_text(&builtin_tables, row->kind);
        if (!str_eq(schema_text(&builtin_tables, row->group), api.group))
            continue;
        answer = HELM_API_ABSENT;
        if (str_eq(schema_text(&builtin_tables, row->version), api.version) &&
            (!api.kind || str_eq(kind, api.kind)) && is_served(api_version, kind, kubernetes))
            return strstr(api.version, "alpha") || strstr(api.version, "beta") ? HELM_API_UNKNOWN
                                                                               : HELM_API_SERVED;
    }
    const ServedSpan *span =
        answer == HELM_API_ABSENT ? served_span(api_version, str_or(api.kind, "")) : NULL;
    return span && span->until && is_served(api_version, str_or(api.kind, ""), kubernetes) ? HELM_API_SERVED
                                                                                           : answer;
}

static void ask(Arena *arena, Remarks *remarks, const char *question) {
    vec_each_ref (remark, remarks)
        if (remark->kind == REMARK_QUESTION && str_eq(remark->subject, question))
            return;
    vec_push(arena, remarks, (Remark){REMARK_QUESTION, NOWHERE, question, ""});
}

HelmApiAnswer question_api(Arena *arena, const ReleaseAnswers *answers, Version kubernetes, const char *api,
                           Remarks *remarks) {
    if (map_has(&answers->apis, api))
        return map_get(&answers->apis, api) ? HELM_API_SERVED : HELM_API_ABSENT;
    HelmApiAnswer answer = builtin_answer(arena, api_of(arena, api), kubernetes);
    if (answer == HELM_API_UNKNOWN)
        ask(arena, remarks, str_concat(arena, WORDS(API_QUESTION, api)));
    return answer;
}

const RemoteChart *question_chart(Arena *arena, const ReleaseAnswers *answers, const HelmDependency *needed,
                                  Remarks *remarks) {
    const char *question = str_concat(
        arena, WORDS(CHART_QUESTION, needed->repository, "\n", needed->name, "\n", needed->version));
    const RemoteChart *chart = map_get(&answers->charts, question);
    if (!chart)
        ask(arena, remarks, question);
    return chart;
}

static bool answer_api(ClusterWalk *walk, const Owner *owner, const char *text, ReleaseAnswers *answers) {
    Renderer *renderer = walk->fleet->renderer;
    Api api = api_of(renderer->arena, text);
    const DefinedKind *defined =
        definitions_find(renderer, walk_index(walk, owner->target), api.group, api.kind);
    bool served = defined && strings_contain(&defined->versions, api.version);
    /* Another CRD of the group may serve a version that its first one does not. */
    if (!served && !(defined && api.kind))
        return false;
    map_put(renderer->arena, &answers->apis, text, served ? text : NULL);
    answers->digest = digest_with(digest_with(answers->digest, text), served ? "served" : "absent");
    return true;
}

static const RemoteChart *find_dependency(Renderer *renderer, const Owner *owner, const char *text) {
    Strings parts = str_split(renderer->arena, text, '\n');
    ChartRef ref = {.url = parts.items[0], .name = parts.items[1], .version = parts.items[2]};
    return charts_find(renderer->charts, &ref, owner->name);
}

bool questions_answer(ClusterWalk *walk, const Owner *owner, const Inventory *inventory,
                      ReleaseAnswers *answers, const RemoteChart **missing) {
    Renderer *renderer = walk->fleet->renderer;
    bool answered = false;
    vec_each (remark, &inventory->remarks) {
        if (remark.kind != REMARK_QUESTION)
            continue;
        if (str_starts(remark.subject, API_QUESTION)) {
            answered |= answer_api(walk, owner, str_after(remark.subject, API_QUESTION), answers);
            continue;
        }
        const RemoteChart *chart =
            find_dependency(renderer, owner, str_after(remark.subject, CHART_QUESTION));
        if (chart->answer.state != CHART_STORED) {
            *missing = *missing && chart->answer.state != CHART_ABSENT ? *missing : chart;
            continue;
        }
        map_put(renderer->arena, &answers->charts, remark.subject, chart);
        answers->digest = digest_with(digest_with(answers->digest, remark.subject), chart->answer.digest);
        answered = true;
    }
    return answered;
}
