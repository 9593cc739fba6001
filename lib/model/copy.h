/* Keeping an identity beyond the life of its fleet. */
#pragma once

#include "model/identity.h"

static inline Identity identity_copy(Arena *arena, Identity id) {
    return (Identity){str_copy(arena, id.group), str_copy(arena, id.kind), str_copy(arena, id.namespace),
                      str_copy(arena, id.name)};
}
