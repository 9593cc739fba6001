/* Keyed digests, for signatures and for passwords that templates derive. */
#pragma once

#include "base/digest.h"

Bytes hmac_sha256(Arena *arena, Bytes key, Bytes data);
