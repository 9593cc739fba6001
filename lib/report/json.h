/* The parts of a verdict's JSON that other output shares. */
#pragma once

#include "base/json.h"
#include "model/identity.h"

/* {"group", "kind", "namespace", "name"}; JSON null for NULL. */
json_t *json_identity(const Identity *id);
json_t *json_strings(const Strings *strings);
