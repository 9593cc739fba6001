/* Tokens, keys and other text files that an admin saves by hand. An editor may add what cannot be seen, and
 * the other side would then only say that the secret is wrong. Errors name the file and the cause, and never
 * quote the content. */
#pragma once

#include "base/error.h"

/* Reads a file. Fails on UTF-16, a byte order mark, a NUL character, or no content. */
bool text_file_read(Arena *arena, const char *path, Bytes *content, Error *err);
/* The same for one line, as a token, a password or a URL is. Returns it without its line break, or NULL.
 * Also fails on a second line, a control character, or an invisible one that comes from pasting. */
const char *text_file_line(Arena *arena, const char *path, Error *err);

/* For formats that custody parses itself, and in which a UTF-8 byte order mark can only be an editor's.
 * Reads a file without it. Fails on UTF-16. */
bool text_file_read_settings(Arena *arena, const char *path, Bytes *content, Error *err);
