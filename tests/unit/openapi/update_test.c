#include "tests/support/schemas.h"

#define CLAIM(size, more) "spec: {resources: {requests: {storage: " size "}}, " more "}"
#define JOB(container, pod) "spec: {template: {spec: {containers: [{name: c, " container "}], " pod "}}}"
#define TEMPLATES(claim) "spec: {volumeClaimTemplates: [{" claim "}]}"

static const char *update(Catalog *catalog, const char *before, const char *after) {
    const KindSchema *kind = catalog_find_for(catalog, yaml(after));
    return problem_lines(validate_update(arena, &(Scratch){.arena = arena}, kind, yaml(before), yaml(after),
                                         VALIDATE_VARIABLES | VALIDATE_FLUX));
}

static const char *native_update(const char *const row[4]) {
    return update(catalog_new(arena, ANY_VERSION, ANY_VERSION), object_text(row[0], row[1], row[2]),
                  object_text(row[0], row[1], row[3]));
}

TEST(updates_that_change_nothing_immutable_pass) {
    static const char *const cases[][4] = {
        {"v1", "PersistentVolumeClaim", CLAIM("1Gi", ""), CLAIM("1024Mi", "volumeMode: Filesystem")},
        {"v1", "PersistentVolumeClaim", CLAIM("1G", ""), CLAIM("1Gi", "volumeAttributesClassName: gold")},
        {"v1", "PersistentVolumeClaim", CLAIM("'${A}'", "dataSource: {name: s}"),
         CLAIM("'${B}'", "dataSourceRef: {name: s}")},
        {"v1", "PersistentVolume", "spec: {capacity: {storage: 2Gi}}",
         "spec: {capacity: {storage: 1Gi}, nodeAffinity: {required: 1}}"},
        {"v1", "PersistentVolumeClaim", CLAIM("1", "dataSourceRef: {name: s}"), CLAIM("1", "")},
        {"v1", "ResourceQuota", "spec: {scopes: [A, B]}", "spec: {scopes: [B, A, A]}"},
        {"v1", "Service", "spec: {clusterIP: None}", "spec: {}"},
        {"v1", "Service", "spec: {type: ExternalName}", "spec: {clusterIP: None}"},
        {"v1", "ConfigMap", "data: {a: b}", "data: {a: c}, immutable: true"},
        {"v1", "Secret", "immutable: true, data: {a: Yg==}",
         "immutable: true, type: Opaque, stringData: {a: b}"},
        {"apps/v1", "StatefulSet", TEMPLATES(CLAIM("1Gi", "")),
         TEMPLATES("kind: '', " CLAIM("1073741824", "volumeMode: Filesystem"))},
        {"batch/v1", "Job", JOB("ports: [{containerPort: 1}]", "serviceAccount: s"),
         JOB("ports: [{containerPort: 1, protocol: TCP}], resources: {}",
             "dnsPolicy: ClusterFirst, serviceAccountName: s")},
        {"apps/v1", "StatefulSet", TEMPLATES("status: {phase: Pending}"), TEMPLATES("")},
        {"batch/v1", "Job", JOB("env: [{valueFrom: {resourceFieldRef: {divisor: '0'}}}]", ""),
         JOB("env: [{valueFrom: {resourceFieldRef: {}}}]", "")},
        {"rbac.authorization.k8s.io/v1", "RoleBinding", "roleRef: {name: a}",
         "roleRef: {name: a, apiGroup: rbac.authorization.k8s.io}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(native_update(cases[i]), "");
}

TEST(others_say_what_changes) {
    static const char *const cases[][5] = {
        {"v1", "PersistentVolumeClaim", CLAIM("1Gi", ""), CLAIM("1G", ""),
         "spec.resources.requests.storage cannot shrink, and it goes from 1Gi to 1G"},
        {"v1", "PersistentVolumeClaim", CLAIM("1", "storageClassName: a"), CLAIM("1", ""),
         "spec.storageClassName is immutable, and it goes from \"a\" to unset"},
        {"v1", "PersistentVolumeClaim", CLAIM("1", ""), CLAIM("1", "storageClassName: a"),
         "?spec.storageClassName is immutable, and it goes from unset to \"a\""},
        {"v1", "PersistentVolumeClaim", CLAIM("1", "accessModes: [A]"), CLAIM("1", "accessModes: [A, B]"),
         "spec.accessModes is immutable, and it changes"},
        {"v1", "PersistentVolumeClaim", CLAIM("1", ""), CLAIM("1", "dataSourceRef: {name: s}"),
         "spec.dataSourceRef is immutable, and name goes from unset to \"s\""},
        {"storage.k8s.io/v1", "StorageClass", "provisioner: a", "provisioner: a, reclaimPolicy: ''",
         "reclaimPolicy is immutable, and it goes from unset to \"\""},
        {"v1", "ResourceQuota", "spec: {scopes: [A]}", "spec: {scopes: [A, B]}",
         "spec.scopes is immutable, and it changes"},
        {"apps/v1", "StatefulSet", TEMPLATES(CLAIM("1", "")), TEMPLATES(CLAIM("1", "storageClassName: a")),
         "spec.volumeClaimTemplates is immutable, and [0].spec.storageClassName goes from unset to \"a\""},
        {"v1", "Service", "spec: {}", "spec: {clusterIP: None}",
         "spec.clusterIP is immutable, and it goes from unset to \"None\""},
        {"v1", "Service", "spec: {}", "spec: {clusterIP: 10.0.0.1}",
         "?spec.clusterIP is immutable, and it goes from unset to \"10.0.0.1\""},
        {"v1", "ConfigMap", "immutable: true, data: {a: b}", "immutable: true, data: {a: b, c: ''}",
         "data is immutable, and c goes from unset to \"\""},
        {"v1", "Secret", "immutable: true, stringData: {a: old}", "immutable: true, stringData: {a: new}",
         "data is immutable, and a changes"},
        {"v1", "Secret", "immutable: true, data: {a: 'ENC[AES256_GCM,1]'}",
         "immutable: true, data: {a: 'ENC[AES256_GCM,2]'}", "?data is immutable, and a changes"},
        {"apps/v1", "DaemonSet", "spec: {selector: {matchLabels: {a: b}}}",
         "spec: {selector: {matchLabels: {a: '${B}'}}}",
         "?spec.selector is immutable, and matchLabels.a goes from \"b\" to \"${B}\""},
        {"apps/v1", "Deployment", "spec: {}", "spec: {strategy: {type: Recreate}}",
         "?spec.strategy.type cannot become Recreate while the cluster holds a default rollingUpdate"},
        {"apps/v1", "StatefulSet", TEMPLATES(CLAIM("1Gi", "")), TEMPLATES(CLAIM("2Gi", "")),
         "spec.volumeClaimTemplates is immutable, and [0].spec.resources.requests.storage goes from \"1Gi\" "
         "to \"2Gi\""},
        {"batch/v1", "Job", JOB("image: a", ""), JOB("image: b", ""),
         "spec.template is immutable, and spec.containers[0].image goes from \"a\" to \"b\""},
        {"apiextensions.k8s.io/v1", "CustomResourceDefinition",
         "spec: {versions: [{name: v1, storage: true}]}", "spec: {versions: [{name: v2, storage: true}]}",
         "spec.versions drops v1, in which objects are stored"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(native_update(cases[i]), cases[i][4]);
}

TEST(a_crds_rules_compare_with_the_old_self) {
    Catalog *catalog = catalog_with_thing(
        "{type: object, properties: {"
        "class: {type: string, default: a, x-kubernetes-validations: [{rule: self == oldSelf, message: it is "
        "fixed}]},"
        "zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]},"
        "wait: {type: string, format: duration, x-kubernetes-validations: [{rule: self == oldSelf}]},"
        "disks: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: "
        "object, "
        "properties: {size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}}}}}}");
    assert_string_equal(update(catalog, thing_text("{}"), thing_text("{class: a, zone: east}")), "");
    assert_string_equal(update(catalog, thing_text("{wait: 1h}"), thing_text("{wait: 60m}")), "");
    assert_string_equal(update(catalog, thing_text("{}"), thing_text("{class: b}")),
                        "spec.class breaks a rule of its kind: it is fixed");
    assert_string_equal(update(catalog, thing_text("{disks: [{name: a, size: 2}]}"),
                               thing_text("{disks: [{name: b, size: 1}, {name: a, size: 1}]}")),
                        "spec.disks[1].size breaks a rule of its kind: self >= oldSelf");
}

TEST(a_map_of_a_custom_kind_cannot_be_emptied) {
    Catalog *catalog =
        catalog_with_thing("{type: object, properties: {a: {type: object, properties: {x: {type: string}}},"
                           "b: {type: object, nullable: true, properties: {x: {type: string}}}}}");
    assert_string_equal(update(catalog, thing_text("{a: {x: y1}}"), thing_text("{a: {}}")),
                        "?spec.a cannot be emptied, as server-side apply would leave null there");
    assert_string_equal(update(catalog, thing_text("{b: {x: y1}}"), thing_text("{a: {}, b: {}}")), "");
}

TEST(an_old_self_is_found_in_maps_and_by_default_keys_and_may_be_optional) {
    Catalog *catalog = catalog_with_thing(
        "{type: object, properties: {"
        "sizes: {type: object, additionalProperties: {type: string, x-kubernetes-validations: [{rule: "
        "'!quantity(self).isLessThan(quantity(oldSelf))', message: it shrinks}]}}, "
        "stage: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf.orValue(0) + 1, "
        "optionalOldSelf: true, message: one by one}]}, "
        "ports: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [protocol], items: "
        "{type: object, "
        "properties: {protocol: {type: string, default: TCP}, n: {type: integer}}, x-kubernetes-validations: "
        "[{rule: self == oldSelf, message: fixed}]}}}}");
    static const char *const cases[][3] = {
        {"{sizes: {a: 1Gi}}", "{sizes: {a: 1024Mi, b: 1Ki}}", ""},
        {"{sizes: {a: 1Gi}}", "{sizes: {a: 1G}}", "spec.sizes.a breaks a rule of its kind: it shrinks"},
        {"{}", "{stage: 1}", ""},
        {"{}", "{stage: 2}", "spec.stage breaks a rule of its kind: one by one"},
        {"{stage: 1}", "{stage: 2}", ""},
        {"{stage: 1}", "{stage: 3}", "spec.stage breaks a rule of its kind: one by one"},
        {"{ports: [{n: 1}]}", "{ports: [{n: 1, protocol: TCP}, {n: 2, protocol: UDP}]}", ""},
        {"{ports: [{n: 1}]}", "{ports: [{n: 2, protocol: TCP}]}",
         "spec.ports[0] breaks a rule of its kind: fixed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(update(catalog, thing_text(cases[i][0]), thing_text(cases[i][1])), cases[i][2]);
}

RUN_TESTS(UNIT_TEST(a_map_of_a_custom_kind_cannot_be_emptied),
          UNIT_TEST(an_old_self_is_found_in_maps_and_by_default_keys_and_may_be_optional),
          UNIT_TEST(updates_that_change_nothing_immutable_pass), UNIT_TEST(others_say_what_changes),
          UNIT_TEST(a_crds_rules_compare_with_the_old_self))
