/* Building small kustomizations in tests, and looking at the result. */
#pragma once

#include "kustomize/kustomize.h"
#include "tests/support/unit.h"

/* One object as a YAML document. `more` is further top-level keys in flow style, or "". */
#define OBJECT(api_version, kind, metadata, more)                                                            \
    "---\n{apiVersion: " api_version ", kind: " kind ", metadata: {" metadata "}, " more "}\n"
#define CONFIG_MAP(name, more) OBJECT("v1", "ConfigMap", "name: " name, more)
#define DEPLOYMENT(name, pod)                                                                                \
    OBJECT("apps/v1", "Deployment", "name: " name, "spec: {template: {spec: {" pod "}}}")

/* Each takes paths and contents in turn, and builds the directory "app". */
#define BUILD(...) overlay_build((KustomizeRequest){0}, WORDS(__VA_ARGS__))
/* The whole message of a build that must fail. */
#define BUILD_ERROR(...) overlay_error(WORDS(__VA_ARGS__))
/* Builds `objects` under a kustomization that has the further keys `edits`. */
#define EDIT(objects, edits) BUILD(OVERLAY(objects, edits))
#define EDIT_ERROR(objects, edits) BUILD_ERROR(OVERLAY(objects, edits))
#define OVERLAY(objects, edits)                                                                              \
    "app/in.yaml", objects, "app/kustomization.yaml", "resources: [in.yaml]\n" edits

const KustomizeResult *overlay_build(KustomizeRequest request, const char *const *paths_and_contents);
const char *overlay_error(const char *const *paths_and_contents);

/* The value at `path` in each object, as JSON with ' for ", joined by spaces; "-" where absent. */
const char *overlay_values(const KustomizeResult *result, const char *path);
#define assert_values(result, path, expected)                                                                \
    assert_string_equal(overlay_values((result), (path)), (expected))
