/* What a check is. Each file NAME.c in rules/ defines `const Check NAME_check`, and the Makefile
 * lists them for the runner.
 *
 * Only what a push introduces counts. A check that looks at one state sets an inspect_ function
 * and need not care: the runner calls it for what changed, calls it again for the live
 * counterpart if it found anything, and drops the findings that both sides have. */
#pragma once

#include "checks/checks.h"

typedef struct {
    Arena *arena;
    const CheckInput *input;
    const Fleet *fleet; /* the side being inspected; the new one for `judge` */
    CheckResult *result;
    Map stateful_kinds;        /* for checks/harm.h */
    Map *losing_flux;          /* for checks/bootstrap.h */
    struct Catalogs *catalogs; /* for checks/catalogs.h */
} Inspection;

typedef struct {
    /* Called once, to judge the plan itself. */
    void (*judge)(Inspection *inspection);
    /* Called for each created, updated or moved object. */
    void (*inspect_object)(Inspection *inspection, const Owner *owner, const Object *object);
    /* inspect_object is worth a second core, and touches nothing but its Inspection. */
    bool inspects_in_workers;
    /* Called for each owner that is new, or whose definition or inventory changed. */
    void (*inspect_owner)(Inspection *inspection, const Owner *owner);
    /* Called for each cluster in which any owner changed. */
    void (*inspect_cluster)(Inspection *inspection, const Cluster *cluster);
    /* Called for the fleet if any file changed. */
    void (*inspect_fleet)(Inspection *inspection);
} Check;

/* Ignores one with SEVERITY_OFF. */
void report_finding(Inspection *inspection, Finding finding);
