/* An Application's ignoreDifferences. Under RespectIgnoreDifferences=true, a sync sends such fields as the
 * live object has them. */
#pragma once

#include "reconcilers/argocd/argocd.h"

bool application_keeps_field(Arena *arena, const Owner *owner, const Object *object, const char *path);
