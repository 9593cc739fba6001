/* Preloaded into a program, this makes its Nth step go wrong. FAULT names the kind and FAULT_AT the
 * step. If the program ends before that step, or FAULT_AT is 0, "unhurt after N steps" is printed.
 *
 *   memory   the Nth allocation or mapping fails
 *   disk     the Nth change to a file fails with ENOSPC, and so do all later ones
 *   kill     the process is killed at the Nth change, halfway through it if it is a write */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { NONE, MEMORY, DISK, KILL } Fault;

static Fault fault;
static long fault_at;
static atomic_long steps;

__attribute__((constructor)) static void start(void) {
    const char *kind = getenv("FAULT"), *at = getenv("FAULT_AT");
    if (!kind || !at)
        return;
    fault_at = strtol(at, NULL, 10);
    fault = strcmp(kind, "memory") == 0 ? MEMORY : strcmp(kind, "disk") == 0 ? DISK : KILL;
}

__attribute__((destructor)) static void finish(void) {
    if (fault && (!fault_at || steps < fault_at))
        dprintf(STDERR_FILENO, "unhurt after %ld steps\n", (long)steps);
}

/* The function that this file hides. */
#define REAL(name)                                                                                           \
    ({                                                                                                       \
        static __typeof__(name) *real;                                                                       \
        real ? real : (real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name));                                  \
    })

static bool memory_fails(void) {
    if (fault != MEMORY || ++steps != fault_at)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return memory_fails() ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size) {
    return memory_fails() ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *block, size_t size) {
    return memory_fails() ? NULL : REAL(realloc)(block, size);
}

void *mmap(void *at, size_t size, int access, int flags, int fd, off_t offset) {
    return memory_fails() ? MAP_FAILED : REAL(mmap)(at, size, access, flags, fd, offset);
}

void *mmap64(void *at, size_t size, int access, int flags, int fd, off64_t offset) {
    return memory_fails() ? MAP_FAILED : REAL(mmap64)(at, size, access, flags, fd, offset);
}

static bool change_fails(void) {
    return fault >= DISK && ++steps >= fault_at && fault_at;
}

static int failure(void) {
    if (fault == KILL)
        raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

ssize_t write(int fd, const void *data, size_t size) {
    if (fd <= STDERR_FILENO || !change_fails())
        return REAL(write)(fd, data, size);
    if (steps == fault_at)
        REAL(write)(fd, data, size / 2);
    return failure();
}

ssize_t pwrite64(int fd, const void *data, size_t size, off64_t offset) {
    if (!change_fails())
        return REAL(pwrite64)(fd, data, size, offset);
    if (steps == fault_at)
        REAL(pwrite64)(fd, data, size / 2, offset);
    return failure();
}

int fsync(int fd) {
    return change_fails() ? failure() : REAL(fsync)(fd);
}

int fdatasync(int fd) {
    return change_fails() ? failure() : REAL(fdatasync)(fd);
}

int ftruncate64(int fd, off64_t size) {
    return change_fails() ? failure() : REAL(ftruncate64)(fd, size);
}

int rename(const char *from, const char *to) {
    return change_fails() ? failure() : REAL(rename)(from, to);
}

int mkdir(const char *path, mode_t mode) {
    return change_fails() ? failure() : REAL(mkdir)(path, mode);
}
