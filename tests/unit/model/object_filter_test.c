#include "model/fleet.h"
#include "tests/support/unit.h"

static const Object *random_object(uint64_t *seed) {
    const char *kind = str_format(arena, "Kind%u", random_below(seed, 300));
    Identity id = {"", kind, "ns", str_format(arena, "name%u", random_below(seed, 50))};
    return object_new(arena, id, yaml("{}"));
}

static Inventory *random_inventory(uint64_t *seed) {
    Inventory *inventory = NEW(arena, Inventory);
    for (uint32_t left = random_below(seed, 30); left; left--)
        vec_push(arena, &inventory->objects, random_object(seed));
    inventory_seal(inventory);
    return inventory;
}

static bool is_found(const Inventory *inventory, const Object *object) {
    ObjectFilter by_kind = object_filter_of_kinds(WORDS(object->id.kind)), by_key = {0};
    object_filter_add_key(&by_key, object->key);
    return inventory_candidates(inventory, &by_kind)->len && inventory_candidates(inventory, &by_key)->len;
}

TEST(no_object_is_missed_and_most_strangers_are_ruled_out) {
    uint64_t seed = 1;
    size_t false_hits = 0;
    for (int round = 0; round < 300; round++) {
        const Inventory *inventory = random_inventory(&seed);
        vec_each (object, &inventory->objects)
            assert_true(is_found(inventory, object));
        false_hits += is_found(inventory, random_object(&seed));
    }
    assert_in_range(false_hits, 0, 15);
}

TEST(an_object_that_is_added_after_the_seal_is_found) {
    uint64_t seed = 2;
    for (int round = 0; round < 100; round++) {
        Inventory *inventory = random_inventory(&seed);
        const Object *late = random_object(&seed);
        vec_push(arena, &inventory->objects, late);
        assert_true(is_found(inventory, late));
    }
}

TEST(the_kinds_that_each_push_asks_for_collide_with_no_everyday_kind) {
    ObjectFilter everyday = object_filter_of_kinds(WORDS("Deployment", "StatefulSet", "Service", "ConfigMap",
                                                         "Secret", "ServiceAccount", "Ingress", "HelmRelease",
                                                         "PersistentVolumeClaim", "NetworkPolicy"));
    ObjectFilter asked = object_filter_of_kinds(
        WORDS("CustomResourceDefinition", "ValidatingAdmissionPolicyBinding", "Namespace", "AppProject"));
    assert_false(object_filters_may_meet(&everyday, &asked));
}

RUN_TESTS(UNIT_TEST(the_kinds_that_each_push_asks_for_collide_with_no_everyday_kind),
          UNIT_TEST(no_object_is_missed_and_most_strangers_are_ruled_out),
          UNIT_TEST(an_object_that_is_added_after_the_seal_is_found))
