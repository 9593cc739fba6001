#include "checks/operators.h"

#include "base/path.h"
#include "checks/releases.h"
#include "model/owner_index.h"

/* These hold the stateful objects themselves. */
static const char *const *const data_charts = WORDS("rook-ceph-cluster", "linstor-cluster", "seaweedfs",
                                                    "pg-db", "mysql-innodbcluster", "pxc-db", "psmdb-db");

static const char *const *const operator_charts = WORDS(
    /* Storage. */
    "rook-ceph", "longhorn", "longhorn-crd", "openebs", "mayastor", "zfs-localpv", "lvm-localpv", "piraeus",
    "piraeus-operator", "topolvm", "portworx", "minio-operator", "seaweedfs-operator",
    /* Databases and queues. */
    "cloudnative-pg", "postgres-operator", "pgo", "pg-operator", "stackgres-operator", "mariadb-operator",
    "mariadb-operator-crds", "mysql-operator", "pxc-operator", "psmdb-operator", "community-operator",
    "mongodb-kubernetes", "tidb-operator", "cockroach-operator", "k8ssandra-operator", "cass-operator",
    "scylla-operator", "altinity-clickhouse-operator", "clickhouse-operator", "eck-operator",
    "eck-operator-crds", "opensearch-operator", "strimzi-kafka-operator", "rabbitmq-cluster-operator",
    "redis-operator", "dragonfly-operator");

/* A source that git does not hold is most often named like its chart. */
static const char *chart_of(Arena *arena, const Owner *owner, const Object *release) {
    const Node *spec = node_get(object_manifest(release), "spec");
    const char *key = helm_chart_source_key(arena, release);
    if (!key)
        return path_base(str_or(node_str(spec, "chart.spec.chart"), node_str(spec, "chartRef.name")));
    Map wanted = {0};
    map_put(arena, &wanted, key, NULL);
    OwnerIndex index = owner_index_of(arena, owner->cluster, &wanted);
    OwnedObjects sources = owner_index_find(arena, &index, owner, key);
    return sources.len ? helm_published_name(sources.items[0].object) : node_str(spec, "chartRef.name");
}

const char *stateful_operator(Arena *arena, const Owner *owner, const Object *release) {
    UnseenCharts unseen = charts_lost_unseen(arena, owner, release);
    vec_each (chart, &unseen)
        if (words_contain(data_charts, chart.name))
            return chart.name;
    const char *chart = is_helm_release(release->id) ? chart_of(arena, owner, release) : NULL;
    return chart && (words_contain(data_charts, chart) || words_contain(operator_charts, chart)) ? chart
                                                                                                 : NULL;
}
