/* Starting libgit2, without its transports. */
#include <git2.h>

#include "base/attempt.h"
#include "git/repo.h"

/* As it starts, libgit2 prepares its own TLS and SSH, which takes longer than judging a small push. No option
 * prevents that, and custody never uses either: lib/remote has the transports. So the functions below take
 * the place of that start. */

/* For a shared libgit2 on mbedTLS, as in Debian 12, which parses every certificate of the system. With no
 * authorities, any use of that TLS would fail rather than trust. */
__attribute__((weak)) int mbedtls_x509_crt_parse_file(void *chain, const char *path);
__attribute__((weak)) int mbedtls_x509_crt_parse_path(void *chain, const char *path);

int mbedtls_x509_crt_parse_file(void *chain, const char *path) {
    (void)chain;
    (void)path;
    return 0;
}

int mbedtls_x509_crt_parse_path(void *chain, const char *path) {
    return mbedtls_x509_crt_parse_file(chain, path);
}

/* For a static libgit2. The Makefile's STATIC_FLAGS send its calls here. */
int libgit2_skip_start(void);
int libgit2_refuse(void);

int libgit2_skip_start(void) {
    return 0;
}

int libgit2_refuse(void) {
    return GIT_ERROR;
}

void repo_library_init(void) {
    static bool started;
    if (started)
        return;
    if (git_libgit2_init() < 0)
        abandon(ERROR_SYSTEM, "libgit2 does not start");
    /* git has hashed what it received, and the store keeps what was read. */
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    /* Admins run custody on repositories that belong to the git user. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    /* Unknown to libgit2, and of no consequence for reading objects that are there. */
    const char *harmless[] = {"worktreeconfig", "partialclone", "preciousobjects"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, harmless, COUNT_OF(harmless));
    started = true;
}
