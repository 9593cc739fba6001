/* The verdict on one ref: what reports print and the ledger keeps. */
#pragma once

#include "model/allowance.h"
#include "model/change.h"

typedef enum {
    REF_ENFORCED, /* a deploy branch, or a tag that a source selects */
    REF_AUDITED,  /* the same in audit mode: errors are reported and accepted */
    REF_ADVISED,  /* another branch: errors are advice, and its changes reach no cluster */
    REF_IGNORED,  /* nothing to judge, such as a tag that no source selects */
} Enforcement;

/* Indexed by Enforcement, and NULL-terminated. */
extern const char *const enforcement_names[];

/* Whether a ref of this standing reaches a cluster. */
static inline bool enforcement_deploys(Enforcement enforcement) {
    return enforcement == REF_ENFORCED || enforcement == REF_AUDITED;
}

/* Where a kpt package was fetched from. No field is NULL, and all are "" for a package that was not fetched.
 */
typedef struct {
    const char *repo; /* without credentials */
    const char *directory, *ref, *commit;
} Upstream;

typedef struct {
    const char *package;
    Upstream before, after;
} UpstreamChange;

typedef VEC(UpstreamChange) UpstreamChanges;

/* An owner that a push changes, and whose objects custody cannot see in whole. */
typedef struct {
    const char *cluster, *owner, *reason;
    const char *remedy; /* the way to make them visible; NULL if there is none */
    const Object *definition;
} UnseenOwner;

typedef VEC(UnseenOwner) UnseenOwners;

/* What a push means for a cluster that skips it. timeline/effect.h works it out. */
typedef enum {
    EFFECT_UNKNOWN,
    EFFECT_RESHAPES,     /* it may bring a protection, or rely on one */
    EFFECT_EDITS,        /* it brings no protection: the commits before and after it are equally safe */
    EFFECT_STANDS_ALONE, /* nor can it rely on one */
} PushEffect;

static inline bool effect_only_edits(PushEffect effect) {
    return effect >= EFFECT_EDITS;
}

/* A remote chart of a release that a push changes, on either side. */
typedef struct {
    const char *reference, *state;
    const char *version, *digest; /* what the reference selected; NULL if the chart is missing */
    const char *why_missing;
    bool is_late; /* it is allowed, and may yet come */
} JudgedChart;

typedef VEC(JudgedChart) JudgedCharts;

typedef struct {
    const char *ref;    /* NULL for `custody check` */
    const char *base;   /* the commit that it was judged against, or NULL */
    const char *commit; /* NULL for a deletion or the work tree */
    Enforcement enforcement;
    bool accepted;
    Findings findings;       /* errors first */
    const Plan *plan;        /* NULL if nothing was rendered */
    Allowances allowances;   /* all that were offered, with their uses */
    Allowances new_trailers; /* those that come to the server with it, whether or not they may serve */
    Strings push_needs;      /* the push options with which all refs of its push would pass */
    bool needs_reason;       /* an allowance for its errors has to say why */
    Strings notes;
    UnseenOwners unseen;
    JudgedCharts charts;
    UpstreamChanges upstreams;
    PushEffect effect;  /* only for a ref that deploys */
    const char *losses; /* with a known effect: the key of each object that it loses, a line each */
    Coverage coverage;
    size_t unchecked; /* objects of kinds with no known schema */
} Verdict;

typedef struct {
    size_t errors; /* that no allowance let pass */
    size_t allowed, audited, warnings;
    size_t changes[CHANGE_REMOVED + 1]; /* by ChangeKind */
} Tally;

/* Whether it has a finding of the same rule, cluster and object, or file if there is no object. */
bool verdict_has_finding_like(const Verdict *verdict, const Finding *finding);
Tally verdict_tally(const Verdict *verdict);
/* The plan's changes; none if nothing was rendered. */
const Changes *verdict_changes(const Verdict *verdict);
/* The allowance that let a finding pass, or NULL. */
const Allowance *verdict_allowance_of(const Verdict *verdict, const Finding *finding);
