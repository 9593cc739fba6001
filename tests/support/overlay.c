#include "tests/support/overlay.h"

const KustomizeResult *overlay_build(KustomizeRequest request, const char *const *paths_and_contents) {
    request.files = files(paths_and_contents);
    request.dir = "app";
    KustomizeResult *result = NEW(arena, KustomizeResult);
    assert_ok(kustomize_build(arena, &request, result, &err));
    return result;
}

const char *overlay_error(const char *const *paths_and_contents) {
    KustomizeRequest request = {.files = files(paths_and_contents), .dir = "app"};
    KustomizeResult result;
    assert_false(kustomize_build(arena, &request, &result, &err));
    return error_format(&err);
}

const char *overlay_values(const KustomizeResult *result, const char *path) {
    Strings values = {0};
    vec_each (object, &result->objects) {
        const Node *value = node_at(object, path);
        vec_push(arena, &values, value ? str_replace(arena, as_json(value), "\"", "'") : "-");
    }
    return str_join(arena, &values, " ");
}
