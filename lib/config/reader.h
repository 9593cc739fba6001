/* Reading config values strictly. The reader keeps the first error, and later calls change nothing, so a
 * section needs no check after each key. An absent key gives the fallback, NULL or an empty list. */
#pragma once

#include "base/clock.h"
#include "yaml/node.h"

typedef struct {
    Arena *arena;
    Error *err;
    bool failed;
} ConfigReader;

void reader_fail(ConfigReader *reader, const Node *at, const char *format, ...) PRINTF_LIKE(3, 4);

/* Returns the one document of a config file, a map; NULL if it is empty or wrong. */
Node *reader_document(ConfigReader *reader, Bytes text, const char *file);

/* Demands a map, or nothing, that has only these keys. `what` names it: "a mirror". */
void reader_keys(ConfigReader *reader, const Node *map, const char *what, const char *const *keys);

const char *reader_text(ConfigReader *reader, const Node *map, const char *key);
/* Returns the text of a key that must be there, or "" after an error. */
const char *reader_required(ConfigReader *reader, const Node *map, const char *key);
/* Returns a path on the server; a relative one starts at the directory of the config file. */
const char *reader_path(ConfigReader *reader, const Node *map, const char *key);
/* Returns an http or https URL with no password in it. */
const char *reader_web_url(ConfigReader *reader, const Node *map, const char *key);
/* Returns a list of strings, or one string alone. */
Strings reader_strings(ConfigReader *reader, const Node *map, const char *key);
Strings reader_paths(ConfigReader *reader, const Node *map, const char *key);
const Nodes *reader_list(ConfigReader *reader, const Node *map, const char *key);
/* Returns a positive number, which may end in K, M or G (as in 64M, 64Mi or 64MB; all powers of 1024). */
int64_t reader_count(ConfigReader *reader, const Node *map, const char *key, int64_t fallback);
Millis reader_duration(ConfigReader *reader, const Node *map, const char *key, Millis fallback);
bool reader_flag(ConfigReader *reader, const Node *map, const char *key, bool fallback);
/* Returns the position of the value among `choices`. */
int reader_choice(ConfigReader *reader, const Node *map, const char *key, const char *const *choices,
                  int fallback);
