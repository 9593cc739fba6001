/* CustomResourceDefinitions in directories on the server. There may be many and they are large, so
 * a file is parsed only when a kind that it mentions is looked up. */
#pragma once

#include "openapi/catalog.h"

typedef struct SchemaFiles SchemaFiles;

/* Reads the YAML and JSON files in and below the directories. */
SchemaFiles *schema_files_read(Arena *arena, const Strings *dirs, Error *err);
/* As catalog_find; NULL if a file that might define the kind does not parse. */
const KindSchema *schema_files_find(SchemaFiles *files, const char *api_version, const char *kind,
                                    Error *err);
