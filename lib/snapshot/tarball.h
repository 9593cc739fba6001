/* Snapshots of gzipped tar archives. Only regular files are taken, and their origins continue the
 * archive's own. Unpacked, an archive is held to limits.file_size. */
#pragma once

#include "snapshot/snapshot.h"

const Snapshot *snapshot_of_tarball(const Entry *file, Error *err);
