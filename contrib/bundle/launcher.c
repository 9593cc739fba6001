/* Starts a program of the bundle through the bundle's own dynamic loader. It is linked statically, and lies
 * in bin/ once under each program's name.
 *
 * A program cannot name its loader by a relative path, and the bundle may be mounted anywhere. The library
 * path goes by an option, not by the environment, so programs of the host that custody starts are unaffected.
 * The loader lies in bin/ too, since the programs find each other beside the file that the kernel runs. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { CANNOT_RUN = 2 };

/* The file that libcurl reads by default. */
#define HOST_CERTIFICATES "/etc/ssl/certs/ca-certificates.crt"

static _Noreturn void give_up(const char *what) {
    fprintf(stderr, "custody: cannot start %s: %s\n", what, strerror(errno));
    exit(CANNOT_RUN);
}

static char *in_bundle(const char *top, const char *dir, const char *name) {
    char *path;
    if (asprintf(&path, "%s/%s/%s", top, dir, name) < 0)
        give_up(name);
    return path;
}

int main(int argc, char **argv) {
    static char self[PATH_MAX], top[PATH_MAX];
    const char *executed = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    /* Where this program is a script's interpreter, the executed file is the script. */
    const char *started_as = argc > 0 && argv[0][0] == '/' ? argv[0] : executed;
    if (argc < 1 || !realpath(started_as, self))
        give_up(started_as);
    memcpy(top, self, sizeof top);
    const char *name = strrchr(self, '/') + 1;
    *strrchr(top, '/') = '\0';
    char *bin = strrchr(top, '/');
    if (bin)
        *bin = '\0';

    if (access(HOST_CERTIFICATES, R_OK) != 0)
        setenv("SSL_CERT_FILE", in_bundle(top, "share", "ca-certificates.crt"), 0);
    char *head[] = {in_bundle(top, "bin", ".ld.so"), "--inhibit-cache", "--library-path",
                    in_bundle(top, "lib", ""),       "--argv0",         self,
                    in_bundle(top, "libexec", name)};
    size_t count = sizeof head / sizeof *head;
    char **command = calloc(count + (size_t)argc, sizeof *command);
    if (!command)
        give_up(name);
    memcpy(command, head, sizeof head);
    memcpy(command + count, argv + 1, (size_t)(argc - 1) * sizeof *command);
    execv(command[0], command);
    give_up(command[0]);
}
