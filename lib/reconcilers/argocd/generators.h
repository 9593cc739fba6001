/* An ApplicationSet's generators. Each gives rows of parameters, and each row becomes one Application.
 *
 * Where a generator asks a cluster or a forge, one row stands for however many there are, with the
 * parameters that git does show. It makes no Application, but tells which files those may read. */
#pragma once

#include "reconcilers/argocd/expand.h"
#include "reconcilers/argocd/rendering.h"

typedef struct {
    Node *parameters;
    bool stands_in; /* for rows that git does not show */
} Row;

typedef VEC(Row) Rows;

typedef struct {
    Rendering *rendering;
    Expander expander;
    const Checkouts *checkouts; /* of all its git generators */
    const Nodes *clusters;      /* from settings_clusters */
    bool globs_by_parts;        /* the controller has the new git file globbing */
} Generation;

/* `entry` is an item of a list of generators. */
bool generator_run(Generation *generation, const Node *entry, Rows *rows);
/* The generator in such an item, or NULL. */
const Field *generator_in(const Node *entry);

/* For the generators' own files. */

/* Adds a row, with the generator's `values` expanded over the parameters and added to them. */
bool generator_add_row(Generation *generation, const Node *generator, Row row, Rows *rows);
/* Adds a row that stands in, and remarks why. */
bool generator_add_stand_in(Generation *generation, const Node *generator, const char *subject,
                            const char *why, Rows *rows);
bool git_generator_run(Generation *generation, const Node *generator, Rows *rows);
