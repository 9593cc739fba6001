#include "git/sharing.h"

#include <sys/stat.h>

/* Returns the umask that the setting makes of `mask`. An octal value is the exact mode of files, and
 * directories are searchable by those who may read. */
static mode_t shared_umask(const Repo *repo, mode_t mask) {
    const char *shared = repo_setting(repo, "core.sharedRepository");
    if (!shared || str_index(shared, WORDS("0", "false", "no", "off", "umask")) >= 0)
        return mask;
    if (shared[0] == '0') {
        mode_t mode = strtoul(shared, NULL, 8) & 0666;
        return ~(mode | (mode & 0444) >> 2) & 0777;
    }
    return mask & ~(str_index(shared, WORDS("2", "all", "world", "everybody")) >= 0 ? 0075 : 0070);
}

bool repo_is_shared(const Repo *repo) {
    return !(shared_umask(repo, S_IRWXG) & S_IWGRP);
}

mode_t repo_set_umask(const Repo *repo) {
    mode_t before = umask(S_IRWXG | S_IRWXO);
    umask(shared_umask(repo, before));
    return before;
}
