#include "checks/stateful.h"

#include "config/policy.h"
#include "model/reconciler.h"

static const struct {
    const char *group;
    const char *const *kinds;
} built_in[] = {
    {"", WORDS("PersistentVolumeClaim", "PersistentVolume", "Namespace")},
    {"apps", WORDS("StatefulSet")},
    {GROUP_FLUX_HELM, WORDS("HelmRelease")},
    {GROUP_CRD, WORDS("CustomResourceDefinition")},
    {GROUP_CROSSPLANE, WORDS("CompositeResourceDefinition")},
    {"postgresql.cnpg.io", WORDS("Cluster")},
    {"acid.zalan.do", WORDS("postgresql")},
    {"k8s.mariadb.com", WORDS("MariaDB", "Database")},
    {"mariadb.mmontes.io", WORDS("MariaDB", "Database")},
    {"kafka.strimzi.io", WORDS("Kafka", "KafkaNodePool", "KafkaTopic")},
    {"elasticsearch.k8s.elastic.co", WORDS("Elasticsearch")},
    {"ceph.rook.io", WORDS("CephCluster", "CephBlockPool", "CephBlockPoolRadosNamespace", "CephFilesystem",
                           "CephFilesystemSubVolumeGroup", "CephObjectStore", "CephObjectZone")},
    {"objectbucket.io", WORDS("ObjectBucketClaim")},
    {"longhorn.io", WORDS("Volume", "BackingImage", "Backup", "BackupVolume")},
};

const char *stateful_group_of(const char *kind) {
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (words_contain(built_in[i].kinds, kind))
            return built_in[i].group;
    return "";
}

static bool is_built_in(Identity id) {
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (str_eq(id.group, built_in[i].group))
            return str_index(id.kind, built_in[i].kinds) >= 0;
    return false;
}

/* Crossplane 2 has no claims: its composites take their place. */
static bool declares(const Object *object, Identity id) {
    if (!identity_is(object->id, GROUP_CROSSPLANE, "CompositeResourceDefinition"))
        return false;
    const Node *spec = node_get(object_manifest(object), "spec");
    return str_eq(node_str(spec, "group"), id.group) && (str_eq(node_str(spec, "claimNames.kind"), id.kind) ||
                                                         str_eq(node_str(spec, "names.kind"), id.kind));
}

static bool is_crossplane_claim(const Fleet *fleet, Identity id) {
    if (!strchr(id.group, '.'))
        return false;
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            vec_each (object, &owner->inventory->objects)
                if (declares(object, id))
                    return true;
    return false;
}

bool is_stateful(const Policy *policy, const Fleet *fleet, Identity id) {
    if (kinds_include(&policy->stateless, id))
        return false;
    return is_built_in(id) || kinds_include(&policy->stateful, id) || is_crossplane_claim(fleet, id);
}

bool pin_is_required(const Policy *policy, Identity id) {
    const Reconciler *reconciler = reconciler_of_owner(id);
    return (reconciler && !reconciler->has_guesses) || policy_protection(policy, id) ||
           (policy->rules[RULE_UNSAFE_MOVE].set &&
            policy->rules[RULE_UNSAFE_MOVE].severity == SEVERITY_ERROR);
}
