/* From what a person asks, as a command's options or as a page's parameters, to the filter of a list. */
#pragma once

#include "ledger/listing.h"
#include "workspace/workspace.h"

#define CHANGE_CHOICES "moved|created|updated|removed|all"
#define VERDICT_CHOICES "accepted|overridden|rejected"

typedef struct {
    Arena *arena;
    const Map *options; /* of Strings, by the options' names without dashes */
    const char *dashes; /* to put before a name in a message */
    const char *object; /* the argument OBJECT, or NULL */
} ListRequest;

/* Reads every option that a list can have. A wrong one is an ERROR_INVALID. */
bool filter_read(const ListRequest *request, ListFilter *filter, Error *err);
/* Reads NAME, or KIND[.GROUP]/[NAMESPACE/]NAME. */
bool filter_read_object(Arena *arena, const char *text, ObjectName *object, Error *err);

/* Puts the filter's cluster and commit in the terms of one repository, whose ledger is open: a part of a name
 * becomes the current name, and a revision becomes its commit and the tip of the push that deployed it. */
bool filter_resolve(Arena *arena, Workspace *workspace, ListFilter *filter, Error *err);
