/* The ResourceList: what a KRM function reads and prints. Private to lib/kpt. */
#pragma once

#include "kpt/call.h"

Bytes resource_list_write(const Call *call);
/* Takes the call's items and results from `text`. Fails if that is no ResourceList. */
bool resource_list_read(Call *call, Bytes text);
