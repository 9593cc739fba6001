/* Files on the server itself: config, secrets, state. Pushed content never names one. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

bool file_exists(const char *path);
bool file_is_dir(const char *path);
/* Reads a whole file. The content is NUL-terminated. */
bool file_read(Arena *arena, const char *path, Bytes *content, Error *err);
/* Reads a descriptor up to its end. `name` is for the error. */
bool file_read_all(Arena *arena, int fd, const char *name, Bytes *content, Error *err);
/* Returns the count, which is below `len` only at the end of the file, or -1 with errno set. */
ssize_t file_read_up_to(int fd, void *into, size_t len);
/* Replaces the file in one step, through a temporary one beside it. */
bool file_write(const char *path, Bytes content, mode_t mode, Error *err);
/* Writes all of `content`, whatever signals arrive. On failure errno says why. */
bool file_write_all(int fd, Bytes content);
/* Lists the names in a directory, sorted, without "." and "..". */
bool file_list(Arena *arena, const char *dir, Strings *names, Error *err);
