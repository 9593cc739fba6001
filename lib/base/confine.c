#include "base/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/path.h"

#if defined(__x86_64__)
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#else
#define NATIVE_ARCH 0 /* for which there is no filter */
#endif

enum { X32_CALLS = 0x40000000, MOST_CALLS = 16 };

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define REFUSE_IF(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), REFUSE

bool confine_calls(const int *calls, size_t count) {
    static const struct sock_filter start[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NATIVE_ARCH, 1, 0),
        REFUSE,
        LOAD(nr),
        REFUSE_IF(BPF_JGE, X32_CALLS),
        REFUSE_IF(BPF_JEQ, SYS_socket),
        REFUSE_IF(BPF_JEQ, SYS_io_uring_setup),
    };
    if (!NATIVE_ARCH || count > MOST_CALLS) {
        errno = ENOSYS;
        return false;
    }
    struct sock_filter filter[COUNT_OF(start) + (size_t)2 * MOST_CALLS + 1];
    memcpy(filter, start, sizeof start);
    unsigned short len = COUNT_OF(start);
    for (size_t i = 0; i < count; i++) {
        filter[len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i], 0, 1);
        filter[len++] = (struct sock_filter)REFUSE;
    }
    filter[len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    /* Without the flag, kernels before 5.16 slow down each filtered process. */
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &(struct sock_fprog){len, filter}) == 0;
}

bool confine_to_itself(void) {
    /* One end of a pair of datagram sockets can send to any local address. */
    static const int calls[] = {
        SYS_socketpair,  SYS_execve, SYS_execveat, SYS_process_vm_readv, SYS_process_vm_writev,
        SYS_pidfd_getfd,
#ifndef __SANITIZE_ADDRESS__ /* whose leak check traces the process */
        SYS_ptrace
#endif
    };
    return confine_calls(calls, COUNT_OF(calls));
}

bool confine_has_seccomp(void) {
    uint32_t action = SECCOMP_RET_ERRNO;
    return NATIVE_ARCH && syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action) == 0;
}

/* Landlock's third version added it, and older headers lack it. */
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_TO_FILES                                                                                      \
    (LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE |          \
     LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_DIR)
#define ACCESS_NEVER_NEEDED                                                                                  \
    (LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SOCK |           \
     LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM)

static long landlock_version(void) {
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool confine_has_landlock(void) {
    return landlock_version() > 0;
}

static bool allow_below(int rules, const char *dir, uint64_t access) {
    int fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == EACCES;
    struct landlock_path_beneath_attr rule = {.allowed_access = access, .parent_fd = fd};
    bool added = syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
    close(fd);
    return added;
}

/* A sanitizer opens the file for its report only once it has one. */
static bool allow_sanitizer_reports(int rules, uint64_t access) {
#ifdef __SANITIZE_ADDRESS__
    const char *path = str_after(str_or(getenv("ASAN_OPTIONS"), ""), "log_path=");
    Arena *scratch = arena_new(NULL, "path");
    bool added = !path || allow_below(rules, path_dir(scratch, path), access);
    arena_free(scratch);
    return added;
#else
    (void)rules, (void)access;
    return true;
#endif
}

bool confine_writes(const Strings *dirs) {
    uint64_t access = ACCESS_TO_FILES | (landlock_version() >= 3 ? ACCESS_TRUNCATE : 0);
    struct landlock_ruleset_attr handled = {.handled_access_fs = access | ACCESS_NEVER_NEEDED};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return false;
    bool whole = allow_sanitizer_reports(rules, access);
    vec_each (dir, dirs)
        whole = whole && allow_below(rules, dir, access);
    whole = whole && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            syscall(SYS_landlock_restrict_self, rules, 0) == 0;
    close(rules);
    return whole;
}

bool confine_is_wanted(void) {
    return !str_eq(getenv("CUSTODY_CONFINEMENT"), "off");
}
