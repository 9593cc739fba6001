/* Repositories for Argo CD from one-line sketches, in the manner of sketch.h. The root Application applies
 * the directory `root`:
 *
 *     root: A(a) S(apps/x*,preserve); a: x y(pin); apps/xb: z
 *
 * A capital letter is an Application with its path, which prunes and has the resources finalizer unless one
 * of these follows: manual, noprune, nofinalizer, allowempty, exclusive (FailOnSharedResource), remote
 * (another cluster), otherns, foreign (another repository), background or orphan (how it prunes). S and T are
 * ApplicationSets with a glob of directories, and take preserve, nodelete and finalizer. `crd` is a
 * CustomResourceDefinition, `cm` a ConfigMap, and any other word a claim. Any object may be marked: pin,
 * noprune!, nodelete!, hook or replace. */
#pragma once

#include "plan/plan.h"
#include "render/render.h"

#define ARGO_URL "https://git.example.org/acme/fleet.git"

const Plan *argo_sketch_plan(const char *before, const char *after);
/* The fleet of WORDS(path, content, ...), with no config. */
const Fleet *argo_fleet(const char *const *paths_and_contents);
/* The plan from one such list of files to another. */
const Plan *argo_plan(const char *const *before, const char *const *after);
