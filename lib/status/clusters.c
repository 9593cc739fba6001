#include "status/clusters.h"

#include "base/buf.h"
#include "checks/unseen.h"
#include "config/config.h"
#include "model/reconciler.h"
#include "why/misread.h"

static const char *describe(Arena *arena, const Cluster *cluster) {
    Fleet alone = {0};
    vec_push(arena, &alone.clusters, cluster);
    Buf text = buf_new(arena);
    buf_printf(&text, "root %s: %s", cluster->root, cluster->evidence);
    if (cluster->evidence_at.file)
        buf_printf(&text, " (%s)", location_format(arena, cluster->evidence_at));
    if (cluster->source_ref)
        buf_printf(&text, "; follows %s", cluster->source_ref);
    if (cluster->flux.major)
        buf_printf(&text, "; Flux %d.%d", cluster->flux.major, cluster->flux.minor);
    buf_printf(&text, "; %s", str_after(coverage_format(arena, fleet_coverage(&alone)), "1 cluster, "));
    return text.data;
}

static void diagnose_owner(Arena *arena, const Owner *owner, const char *subject, Diagnoses *diagnoses) {
    const Inventory *inventory = owner->inventory;
    Diagnosis diagnosis = {.health = HEALTH_WARNING, .subject = subject};
    if (inventory->state == INVENTORY_FAILED) {
        diagnosis.message =
            str_format(arena, "%s does not build: %s", owner->name, error_format(&inventory->failure));
        diagnosis.fix = "repair it: until then, what a push does to its objects cannot be seen";
    } else if (inventory->state == INVENTORY_FOREIGN && !owner->chart) {
        /* The share counts charts, and what nobody can bring into sight. */
        UnseenOwner unseen = owner_as_unseen(arena, owner);
        if (unseen.remedy)
            diagnosis.message = str_format(arena, "%s is not guarded: %s", owner->name, unseen.reason);
        diagnosis.fix = unseen.remedy;
    }
    if (diagnosis.message)
        vec_push(arena, diagnoses, diagnosis);
}

/* Tells a newcomer what an owner is: "Kustomizations, HelmReleases". */
static const char *owner_kinds(Arena *arena, const Cluster *cluster) {
    Strings kinds = {0};
    vec_each (owner, &cluster->owners)
        strings_add(arena, &kinds,
                    owner_is_applied(owner) ? str_format(arena, "%ss", owner->reconciler->kind)
                                            : "directories");
    return str_join(arena, &kinds, ", ");
}

void cluster_diagnose_share(Arena *arena, const Fleet *fleet, const Cluster *cluster, Diagnoses *diagnoses) {
    Examination exam = {arena, diagnoses, str_format(arena, "cluster %s", cluster->name)};
    size_t total;
    UnseenOwners unseen = unseen_in_cluster(arena, cluster, &total);
    Map counts = {0}; /* of size_t, by remedy or else by reason */
    vec_each (owner, &unseen) {
        const char *words = owner.remedy
                                ? owner.remedy
                                : str_format(arena, "review changes by hand, because %s", owner.reason);
        ++*MAP_ENSURE(arena, &counts, words, size_t);
    }
    Strings parts = {0};
    vec_each (entry, &counts)
        vec_push(arena, &parts,
                 str_format(arena, "for %zu owner%s, %s", *(size_t *)entry.value,
                            plural(*(size_t *)entry.value), entry.key));
    exam_note(&exam, HEALTH_OK, str_or(str_join(arena, &parts, "; "), NULL),
              "custody sees all the objects of %zu of its %zu owner%s (%s)", total - unseen.len, total,
              plural(total), owner_kinds(arena, cluster));
    Misreading misreading = cluster_misreading(arena, fleet, cluster);
    if (misreading.message)
        exam_note(&exam, HEALTH_WARNING, misreading.fix, "%s", misreading.message);
    if (cluster->config_line)
        exam_note(&exam, HEALTH_WARNING, cluster->config_line, "%s", cluster_ambiguity(arena, cluster));
}

void clusters_diagnose(Arena *arena, const Fleet *fleet, Diagnoses *diagnoses) {
    if (fleet->layout_failure.message)
        vec_push(arena, diagnoses,
                 (Diagnosis){HEALTH_BROKEN, LAYOUT_FILE, error_format(&fleet->layout_failure),
                             "correct it; until then custody ignores the whole file"});
    if (fleet->clusters.len == 0)
        vec_push(arena, diagnoses,
                 (Diagnosis){HEALTH_OK, "clusters",
                             "none; the repository has no root of Flux or Argo CD, and no manifests", NULL});
    vec_each (cluster, &fleet->clusters) {
        const char *subject = str_format(arena, "cluster %s", cluster->name);
        vec_push(arena, diagnoses, (Diagnosis){HEALTH_OK, subject, describe(arena, cluster), NULL});
        cluster_diagnose_share(arena, fleet, cluster, diagnoses);
        vec_each (owner, &cluster->owners)
            diagnose_owner(arena, owner, subject, diagnoses);
    }
}
