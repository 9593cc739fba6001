/* Putting a repository under guard, and releasing it. Both can be repeated. Run by root, they act
 * as the repository's owner, so that git's user can write what they make. */
#pragma once

#include "base/buf.h"
#include "base/diagnosis.h"
#include "workspace/workspace.h"

#define PUSH_OPTIONS_SETTING "receive.advertisePushOptions"

typedef struct {
    bool import;      /* the history too */
    const char *host; /* one of HOST_CHOICES; NULL keeps that of the last install */
} InstallOptions;

/* Each appends what it did to `out`. */
bool install_repository(Workspace *workspace, InstallOptions options, Buf *out, Error *err);
bool uninstall_repository(Workspace *workspace, Buf *out, Error *err);

/* Examines the hooks, and the owners and modes of the state directory. */
void install_diagnose(Arena *arena, const Workspace *workspace, Diagnoses *diagnoses);
