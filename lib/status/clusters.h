/* What `custody doctor` says about a repository's clusters. */
#pragma once

#include "base/diagnosis.h"
#include "model/fleet.h"

/* Appends each root with its evidence, and each owner that is failed or foreign. */
void clusters_diagnose(Arena *arena, const Fleet *fleet, Diagnoses *diagnoses);
/* Appends what share of a cluster's owners custody sees and how to see the rest, and any sign that its
 * root is misread. */
void cluster_diagnose_share(Arena *arena, const Fleet *fleet, const Cluster *cluster, Diagnoses *diagnoses);
