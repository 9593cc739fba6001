/* Reading YAML, and so JSON, into nodes: libyaml, corrected to accept and refuse what kustomize
 * does, within the limits on nesting and aliases. */
#pragma once

#include "base/remark.h"
#include "yaml/node.h"

enum {
    READ_KUBECTL = 1 << 0,       /* type scalars by DIALECT_KUBECTL; booleans read "true" or "false" */
    READ_LAST_KEY_WINS = 1 << 1, /* a repeated key is no error */
    READ_KEEP_REPEATS = 1 << 2,  /* a repeated key is no error, and keeps each field */
    READ_NO_OVERRIDES = 1 << 3,  /* a key that a merge brings may not be set otherwise too */
};

/* The subject of the remark that part of the text is never read. */
#define DROPPED_DOCUMENTS "dropped documents"

typedef struct {
    Nodes roots; /* one for each document; an empty one is NODE_NULL */
    Remarks remarks;
} Documents;

/* `origin` is where `text` starts: line 1 of a file, or the line of a string that holds YAML.
 * The nodes borrow origin.file. Fails with ERROR_YAML or ERROR_LIMIT. */
bool documents_read(Arena *arena, Bytes text, Location origin, unsigned flags, Documents *documents,
                    Error *err);

/* Reads a kustomization, or another file that configures kustomize: YAML 1.1, of which only the first
 * document is read, even if it is empty. One that follows is remarked. */
Node *settings_read(Arena *arena, Bytes text, Location origin, Remarks *remarks, Error *err);
/* The same, but a key may not come twice, even by way of a merge. */
Node *settings_read_strictly(Arena *arena, Bytes text, Location origin, Remarks *remarks, Error *err);

/* Returns the first document that is not empty, or a null node if there is none. */
Node *document_read(Arena *arena, Bytes text, Location origin, unsigned flags, Error *err);

/* Whether a file name ends in .yaml or .yml. */
bool is_yaml_name(const char *name);

/* Returns the comment in a line, from the first # that follows a blank outside quotes, or "". Nodes keep
 * no comments, so a caller finds one again by its node's line. */
const char *comment_in_line(const char *line);
