/* libgit2 starts libssh2, which starts OpenSSL and takes a millisecond. The hook connects to nothing,
 * so in this program alone these take the place of that start. */
int libssh2_init(int flags);
void libssh2_exit(void);

int libssh2_init(int flags) {
    (void)flags;
    return 0;
}

void libssh2_exit(void) {}
