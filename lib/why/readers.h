/* Whether a file reaches a cluster: by what chain, or where the chain breaks. */
#pragma once

#include "kustomize/overlays.h"
#include "model/fleet.h"
#include "snapshot/ignore.h"

typedef struct {
    Arena *arena;
    const Fleet *fleet;
    Map readers;  /* of Owners, by the file that they read */
    Map scanners; /* of Owner, by a directory whose files it takes without a kustomization file */
    Map builders; /* of Owner, by the directory that it builds */
    Owners unbuilt;
    Overlays overlays;
} FileReaders;

FileReaders file_readers_index(Arena *arena, const Fleet *fleet);

/* The owners that read a file; never NULL. */
const Owners *file_readers_of(const FileReaders *files, const char *path);
/* The steps by which `owner` comes to read a file, outermost first. */
Inclusions inclusion_chain(Arena *arena, const Owner *owner, const char *path);
