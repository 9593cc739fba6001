#include "status/policy.h"

#include "config/policy.h"

/* A cluster's policy has copies of the top level's patterns and checks, so each is known by its complaint. */
typedef struct {
    const char *fix;
    bool matched;
} PolicyPart;

static PolicyPart *pattern_part(Arena *arena, Map *parts, const ProtectPattern *pattern) {
    const char *complaint = str_format(arena, "the pattern %s (%s) matches no object, so it protects nothing",
                                       pattern->text, location_format(arena, pattern->at));
    PolicyPart *part = MAP_ENSURE(arena, parts, complaint, PolicyPart);
    part->fix = "compare it with the names that `custody render` prints; write KIND/NAMESPACE/NAME";
    return part;
}

static PolicyPart *check_part(Arena *arena, Map *parts, const PolicyCheck *check) {
    const char *complaint =
        str_format(arena, "the check %s (%s) is for %s, of which there is no object", check->name,
                   location_format(arena, check->at), str_join(arena, &check->kinds, ", "));
    PolicyPart *part = MAP_ENSURE(arena, parts, complaint, PolicyPart);
    part->fix = "correct its `kinds`, unless it is meant to keep such objects out";
    return part;
}

/* With either a pattern or kinds. */
static bool has_object(const Cluster *cluster, const ProtectPattern *pattern, const Strings *kinds) {
    for (size_t i = 0; cluster && i < cluster->owners.len; i++)
        vec_each (object, &cluster->owners.items[i]->inventory->objects)
            if (pattern ? protect_pattern_matches(pattern, object->id) : kinds_include(kinds, object->id))
                return true;
    return false;
}

static void match_parts(Arena *arena, Map *parts, const Policy *policy, const Cluster *cluster) {
    vec_each_ref (pattern, &policy->protect)
        pattern_part(arena, parts, pattern)->matched |= has_object(cluster, pattern, NULL);
    vec_each_ref (check, &policy->checks)
        if (check->kinds.len)
            check_part(arena, parts, check)->matched |= has_object(cluster, NULL, &check->kinds);
}

void policy_diagnose(Arena *arena, const Config *config, const Fleet *fleet, Diagnoses *diagnoses) {
    Examination exam = {arena, diagnoses, "policy"};
    Map parts = {0};
    match_parts(arena, &parts, &config->policy, NULL);
    vec_each (cluster, &fleet->clusters) {
        const Policy *policy = config_policy(config, cluster);
        match_parts(arena, &parts, policy, cluster);
        if (policy != &config->policy)
            exam_note(&exam, HEALTH_OK, NULL, "cluster %s has its own, and is %s", cluster->name,
                      policy->audit ? "audited" : "enforced");
    }
    vec_each (entry, &parts) {
        const PolicyPart *part = entry.value;
        if (!part->matched)
            exam_note(&exam, HEALTH_WARNING, part->fix, "%s", entry.key);
    }
}
