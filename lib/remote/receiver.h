/* Calling a Flux Receiver. */
#pragma once

#include "remote/remote.h"

/* Tells the receiver that the mirror's `ref` now holds `id`. Only status 200 is delivery. */
bool receiver_notify(Arena *arena, const ReceiverConfig *receiver, const char *ref, const char *id,
                     Failure *failure);
