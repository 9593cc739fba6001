#include "jobs/send_order.h"

#include "git/ref_kind.h"

typedef enum { RANK_FREES_NAME, RANK_HEAD, RANK_DEPLOY_BRANCH, RANK_DEPLOY_TAG, RANK_OTHER } SendRank;

typedef struct {
    const MirrorStep *step;
    SendRank rank;
} RankedStep;

/* git cannot have both refs/heads/a and refs/heads/a/b. */
static bool is_below(const char *ref, const char *other) {
    return str_starts(ref, other) && ref[strlen(other)] == '/';
}

static bool frees_name(const MirrorStep *deletion, const Strings *created) {
    vec_each (ref, created)
        if (is_below(ref, deletion->ref) || is_below(deletion->ref, ref))
            return true;
    return false;
}

/* `created` are the deploy refs that the mirror lacks. */
static SendRank rank_of(const MirrorStep *step, const char *head, const Strings *created) {
    if (!step->id && frees_name(step, created))
        return RANK_FREES_NAME;
    if (step->deploys && ref_is_tag(step->ref))
        return RANK_DEPLOY_TAG;
    if (step->id && str_eq(step->ref, head))
        return RANK_HEAD;
    return step->id && step->deploys ? RANK_DEPLOY_BRANCH : RANK_OTHER;
}

static int by_rank(const void *a, const void *b) {
    const RankedStep *left = a, *right = b;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    if (left->rank == RANK_OTHER && !left->step->id != !right->step->id)
        return left->step->id ? 1 : -1;
    if (left->step->push == right->step->push)
        return strcmp(left->step->ref, right->step->ref);
    return (left->step->push < right->step->push) == (left->rank == RANK_DEPLOY_TAG) ? 1 : -1;
}

RefSends sends_in_order(Arena *arena, const MirrorSteps *steps, const char *head) {
    Strings created = {0};
    vec_each_ref (step, steps)
        if (step->deploys && step->id && !step->remote_id)
            vec_push(arena, &created, step->ref);
    VEC(RankedStep) ranked = {0};
    vec_each_ref (step, steps)
        vec_push(arena, &ranked, (RankedStep){step, rank_of(step, head, &created)});
    vec_sort(&ranked, by_rank);
    RefSends sends = {0};
    int group = 0;
    vec_each (entry, &ranked) {
        bool joins = entry_index > 0 && entry.rank == ranked.items[entry_index - 1].rank &&
                     entry.rank != RANK_DEPLOY_BRANCH;
        group += !joins;
        vec_push(arena, &sends,
                 (RefSend){.ref = entry.step->ref,
                           .expected = entry.step->remote_id,
                           .id = entry.step->id,
                           .group = group,
                           .needs_previous = joins && entry.rank == RANK_DEPLOY_TAG});
    }
    return sends;
}
