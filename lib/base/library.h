/* Loading a shared library when it is first needed. libcurl and libmicrohttpd bring twenty others
 * with them, which would double the time that every command takes to start.
 *
 *     #define CURL_FUNCTIONS(X) X(curl_easy_init) X(curl_easy_perform)
 *     LAZY_LIBRARY(libcurl, "libcurl.so.4", CURL_FUNCTIONS);
 *     if (load_libcurl(err))
 *         libcurl.curl_easy_init();
 */
#pragma once

#include "base/error.h"

/* Fills `table`, a struct of function pointers, with the functions of these names. */
bool library_load(const char *file, const char *const *names, void *table, Error *err);

#define LIBRARY_POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define LIBRARY_NAME(name) #name,

#define LAZY_LIBRARY(table, file, FUNCTIONS)                                                                 \
    static struct { FUNCTIONS(LIBRARY_POINTER) } table;                                                      \
    static bool load_##table(Error *err) {                                                                   \
        static const char *const names[] = {FUNCTIONS(LIBRARY_NAME) NULL};                                   \
        static bool loaded;                                                                                  \
        return loaded || (loaded = library_load(file, names, &(table), err));                                \
    }                                                                                                        \
    _Static_assert(sizeof(table), "takes the semicolon")
