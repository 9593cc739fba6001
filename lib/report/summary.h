/* The wording that the text and Markdown reports share: the result, groups of findings, and how to go
 * ahead. Nothing here is escaped yet. */
#pragma once

#include "model/verdict.h"

/* Returns "refs/heads/main rejected (1 error)". */
const char *summary_headline(Arena *arena, const Verdict *verdict);

/* A finding, with all the clusters in which it is the same. */
typedef struct {
    const Finding *finding;
    Strings clusters;
} TopicItem;

/* One finding, or many that say the same of different objects. */
typedef struct {
    TopicItem *items;
    size_t len, cap;
    const char *phrase; /* their `group`; NULL if they share only a rule */
} Topic;

typedef VEC(Topic) Topics;

/* Returns the verdict's topics, in the order of their first findings. */
Topics summary_topics(Arena *arena, const Verdict *verdict);
/* Returns a lone finding's message, or "200 objects moved from a/b to c/d would be deleted". */
const char *topic_title(Arena *arena, const Topic *topic);
/* Returns a finding as one entry in its topic's list. */
const char *topic_entry(Arena *arena, const Topic *topic, size_t index);
/* Returns "and 21 more (1 HelmRelease, 20 PersistentVolumeClaim)", for a list cut off after `shown`. */
const char *topic_rest(Arena *arena, const Topic *topic, size_t shown);

/* Returns "error", "warning", "allowed" for an error that an allowance let pass, or "audited" for one in an
 * audited cluster. */
const char *finding_label(const Finding *finding);
/* Returns "infra/db.yaml:1 (was core/db.yaml), cluster clusters/home"; "" if nothing is known. */
const char *topic_item_place(Arena *arena, const TopicItem *item);

/* Returns the allowances that would let the errors pass. None if one of them cannot be allowed. */
Strings summary_allowances(Arena *arena, const Verdict *verdict);
/* Returns "git push -o custody.allow=...", quoted for a shell and safe to print. */
const char *summary_push_command(Arena *arena, const Strings *allowances);

/* Returns a line each for what the enforcement means for the errors, what became of each allowance, and
 * the verdict's own notes. */
Strings summary_notes(Arena *arena, const Verdict *verdict);
/* Returns "a/b and 3 more: REASON; REMEDY", or NULL if all was seen or findings say what was not. */
const char *summary_unseen(Arena *arena, const Verdict *verdict);
/* Returns "2 created, 1 moved", or "none". */
const char *summary_changes(Arena *arena, const Verdict *verdict);
/* Returns "1 cluster, 12 objects, from 4 Kustomizations; no known schema for 2 objects". */
const char *summary_coverage(Arena *arena, const Verdict *verdict);
/* Returns "12 schema, 1 orphan", from the rule or check of each finding. */
const char *rule_counts_format(Arena *arena, const Strings *rules);
