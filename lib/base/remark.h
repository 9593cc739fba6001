/* Remarks: what reading or rendering noticed without failing. Checks turn them into findings. */
#pragma once

#include "base/error.h"

typedef enum {
    REMARK_UNSEEN,             /* git cannot show this part (a remote base): the inventory is partial */
    REMARK_UNSEEN_EXTRA,       /* the cluster may add objects, but one that leaves git is still pruned */
    REMARK_AMBIGUOUS_YAML,     /* two readers disagree, or documents are dropped */
    REMARK_MISSING_MERGE_KEY,  /* a patch's list entry lacks the key that it is merged by */
    REMARK_UNDEFINED_VARIABLE, /* no source defines it, and all sources are readable */
    REMARK_UNSUBSTITUTED,      /* postBuild has no variables, so ${..} stays as text */
    REMARK_FAULT,              /* the tool goes on, but what it was given cannot be meant: a broken glob */
    REMARK_DUPLICATE,          /* two definitions of one owner differ, and one is left out */
    REMARK_MAY_READ,           /* an unseen part may read the file or directory that is the subject */
    REMARK_NEEDS,              /* for the reconciler itself: what a render needs besides files */
    REMARK_DROPPED,            /* Flux silently drops this object or key */
    REMARK_PATCH_MATCHED,      /* the target of a patch, which is the subject, selects something */
    REMARK_PATCH_UNMATCHED,    /* it selects nothing */
    REMARK_CHART,              /* the chart that was rendered: its name, and its version as the message */
    REMARK_NO_SUCH_CHART,      /* its repository has just said that it lacks the chart */
    REMARK_HIDDEN_KIND,        /* the template at that place may give objects of this kind, or ANY_KIND */
    REMARK_QUESTION,           /* see releases/questions.h */
} RemarkKind;

#define ANY_KIND "*"

typedef struct {
    RemarkKind kind;
    Location at;
    const char *subject; /* tells it from others in the file, whatever its line: a name, a URL */
    const char *message;
} Remark;

typedef VEC(Remark) Remarks;

static inline bool remark_is_unseen(const Remark *remark) {
    return remark->kind == REMARK_UNSEEN || remark->kind == REMARK_UNSEEN_EXTRA;
}
