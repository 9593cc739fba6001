/* Files compiled into the programs: the ledger's migrations, the rules' pages and some CRDs. The
 * Makefile's EMBEDDED variable lists them. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* in the source tree; the table is sorted by it */
    const char *text;
} EmbeddedFile;

extern const EmbeddedFile embedded_files[];
extern const size_t embedded_file_count;

/* Returns the text of the file at `path`, or NULL. */
const char *embedded_text(const char *path);

/* A checksum of the library's objects: the same in all programs of one build, and in no other. */
extern const char build_stamp[];
