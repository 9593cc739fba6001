/* Seeing protection live, so that a barrier need not wait out policy.settle. Readiness is never
 * asked for: a failing health check must not hold back its own repair. */
#include "builder/builder.h"
#include "handover/handover.h"
#include "handover/parties.h"
#include "handover/survey.h"

typedef struct {
    const Survey *survey;
    OwnerIndex holdings;
} Site;

/* Flux reads the mark from the live object, whichever commit each owner is at. It must be in every
 * copy in git too, or the next apply would take it away. */
static bool mark_is_live(const Site *site, const Change *change) {
    const Survey *survey = site->survey;
    OwnedObjects holdings =
        local_holdings(survey->arena, &site->holdings, identity_key(survey->arena, change->id));
    if (!change->pins.len || change->cause || !holdings.len)
        return false;
    vec_each (holding, &holdings)
        if (!(holding.object->marks & MARK_PROTECTED))
            return false;
    Error ignored = error_in(survey->arena);
    const Node *live;
    return kube_get(survey->kube, change->id, &live, &ignored) && live && (flux_marks(live) & MARK_PROTECTED);
}

/* An owner that cannot apply the commit is still harmless once it has begun on it without pruning:
 * its parent, a party too, shows that this spec is the live one. */
static bool has_caught_up(const Survey *survey, const char *name) {
    const LiveOwner *live = survey_live(survey, name);
    const Owner *wanted = survey_wanted(survey, name);
    if (!live)
        return !wanted;
    if (wanted && wanted->parent && wanted->suspended && live->suspended)
        return true;
    if (survey_revision(survey, live) != REVISION_CURRENT)
        return false;
    return !survey_lag(survey, name) || (wanted && wanted->parent && !wanted->prune && live->spec_seen);
}

static bool parties_have_caught_up(const Site *site, const Change *change) {
    const Survey *survey = site->survey;
    Strings parties = {0};
    parties_add_change(survey->arena, &parties, change);
    parties_add_holders(survey->arena, &parties, &site->holdings, identity_key(survey->arena, change->id));
    vec_each (name, &parties) {
        if (!has_caught_up(survey, name))
            return false;
    }
    return true;
}

static const Site *open_site(Arena *arena, Workspace *workspace, const char *cluster, const char *ref,
                             const char *commit) {
    Error ignored = error_in(arena);
    const Fleet *fleet = survey_fleet(arena, workspace, ref, commit, &ignored);
    const Survey *survey =
        fleet ? survey_take(arena, workspace, cluster, fleet, ref, commit, &ignored) : NULL;
    if (!survey || !survey->cluster || !live_confirm_cluster(&survey->live, survey->cluster, &ignored))
        return NULL;
    Site site = {survey, owner_index_of(arena, survey->cluster, NULL)};
    return arena_copy(arena, &site, sizeof site);
}

static bool all_live(Arena *arena, Workspace *workspace, const char *ref, const char *commit,
                     const Changes *regressions) {
    Map sites = {0};
    vec_each_ref (change, regressions) {
        if (!map_has(&sites, change->cluster))
            map_put(arena, &sites, change->cluster,
                    open_site(arena, workspace, change->cluster, ref, commit));
        const Site *site = map_get(&sites, change->cluster);
        if (!site || !(parties_have_caught_up(site, change) || mark_is_live(site, change)))
            return false;
    }
    return true;
}

bool handover_protection_live(Workspace *workspace, const char *ref, const char *commit,
                              const Changes *regressions) {
    Arena *arena = arena_new(workspace->arena, "protection");
    Error ignored = error_in(arena);
    const char *resolved = repo_resolve(arena, workspace->repo, commit, &ignored);
    bool live = resolved && all_live(arena, workspace, ref, resolved, regressions);
    arena_free(arena);
    return live;
}
