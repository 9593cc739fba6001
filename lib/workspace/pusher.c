#include "workspace/pusher.h"

#include <pwd.h>
#include <unistd.h>

static const char *unix_user(Arena *arena) {
    const struct passwd *user = getpwuid(getuid());
    return user ? str_copy(arena, user->pw_name) : str_format(arena, "uid %u", (unsigned)getuid());
}

const char *pusher_name(Arena *arena) {
    /* Our own, then Gitea's and Forgejo's, GitLab's, gitolite's and git http-backend's. */
    for (const char *const *name =
             WORDS(PUSHER_VARIABLE, "GITEA_PUSHER_NAME", "GL_USERNAME", "GL_USER", "REMOTE_USER");
         *name; name++)
        if (!str_empty(getenv(*name)))
            return getenv(*name);
    return unix_user(arena);
}

const char *local_user_name(Arena *arena) {
    return str_empty(getenv("SUDO_USER")) ? unix_user(arena) : getenv("SUDO_USER");
}
