#include "model/object_filter.h"

/* FNV-1a, with no seed as filters are stored. A collision costs only the look that it would have saved. */
static void add(uint64_t *words, size_t count, const char *text) {
    uint32_t hash = 0x811c9dc5U;
    while (*text)
        hash = (hash ^ (unsigned char)*text++) * 0x01000193U;
    size_t bit = hash % (count * 64);
    words[bit / 64] |= (uint64_t)1 << bit % 64;
}

void object_filter_add_kind(ObjectFilter *filter, const char *kind) {
    add(filter->kinds, COUNT_OF(filter->kinds), kind);
}

void object_filter_add_key(ObjectFilter *filter, const char *key) {
    add(filter->keys, COUNT_OF(filter->keys), key);
}

ObjectFilter object_filter_of_kinds(const char *const *kinds) {
    ObjectFilter filter = {0};
    for (; *kinds; kinds++)
        object_filter_add_kind(&filter, *kinds);
    return filter;
}

ObjectFilter object_filter_of_objects(const Objects *objects) {
    ObjectFilter filter = {0};
    vec_each (object, objects) {
        object_filter_add_kind(&filter, object->id.kind);
        object_filter_add_key(&filter, object->key);
    }
    return filter;
}

bool object_filters_may_meet(const ObjectFilter *a, const ObjectFilter *b) {
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(a->kinds); i++)
        common |= a->kinds[i] & b->kinds[i];
    for (size_t i = 0; i < COUNT_OF(a->keys); i++)
        common |= a->keys[i] & b->keys[i];
    return common != 0;
}
