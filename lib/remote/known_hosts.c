#include "remote/known_hosts.h"

#include <fnmatch.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "base/digest.h"

static bool same_bytes(Bytes a, Bytes b) {
    return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

/* "|1|SALT|HASH", where the hash is an HMAC-SHA1 of the name. */
static bool hash_matches(Arena *arena, const char *hashed, const char *name) {
    Strings parts = str_split(arena, hashed, '|');
    Bytes salt, hash;
    unsigned char mac[SHA_DIGEST_LENGTH];
    return parts.len == 4 && base64_decode(arena, parts.items[2], &salt) &&
           base64_decode(arena, parts.items[3], &hash) &&
           HMAC(EVP_sha1(), salt.data, (int)salt.len, (const unsigned char *)name, strlen(name), mac, NULL) &&
           same_bytes(hash, (Bytes){(const char *)mac, sizeof mac});
}

static bool hosts_match(Arena *arena, const char *hosts, const char *name) {
    if (str_starts(hosts, "|1|"))
        return hash_matches(arena, hosts, name);
    /* Only * and ? are wildcards: brackets are for ports. */
    Strings patterns = str_split(arena, str_replace(arena, hosts, "[", "\\["), ',');
    bool matched = false;
    vec_each (pattern, &patterns) {
        bool negated = pattern[0] == '!';
        if (fnmatch(pattern + negated, name, FNM_CASEFOLD) != 0)
            continue;
        if (negated)
            return false;
        matched = true;
    }
    return matched;
}

static void read_line(Arena *arena, const char *line, const char *name, KnownHost *known) {
    static const char blanks[] = " \t\r";
    char *rest = NULL;
    const char *first = strtok_r(str_copy(arena, line), blanks, &rest);
    if (!first || first[0] == '#')
        return;
    const char *marker = first[0] == '@' ? first : NULL;
    const char *hosts = marker ? strtok_r(NULL, blanks, &rest) : first;
    HostKey key = {.type = strtok_r(NULL, blanks, &rest)};
    const char *encoded = strtok_r(NULL, blanks, &rest);
    if (!encoded || !hosts_match(arena, hosts, name) || !base64_decode(arena, encoded, &key.blob))
        return;
    if (!marker)
        vec_push(arena, &known->trusted, key);
    else if (str_eq(marker, "@revoked"))
        vec_push(arena, &known->revoked, key);
    else if (str_eq(marker, "@cert-authority"))
        known->has_authority = true;
}

KnownHost known_host_find(Arena *arena, const char *text, const char *host, int port) {
    Strings lines = str_split(arena, text, '\n');
    KnownHost known = {0};
    if (port && port != 22) {
        const char *name = str_format(arena, "[%s]:%d", host, port);
        vec_each (line, &lines)
            read_line(arena, line, name, &known);
    }
    /* Like ssh, fall back on the lines without a port only where none has it. */
    if (!known.trusted.len && !known.has_authority)
        vec_each (line, &lines)
            read_line(arena, line, host, &known);
    return known;
}

HostTrust known_host_judge(const KnownHost *known, Bytes key) {
    vec_each (revoked, &known->revoked)
        if (same_bytes(revoked.blob, key))
            return HOST_REVOKED;
    vec_each (trusted, &known->trusted)
        if (same_bytes(trusted.blob, key))
            return HOST_TRUSTED;
    return known->trusted.len ? HOST_CHANGED : HOST_UNKNOWN;
}

const char *host_key_fingerprint(Arena *arena, Bytes key) {
    unsigned char hash[SHA256_SIZE];
    sha256(key, hash);
    const char *encoded = base64_encode(arena, (Bytes){(const char *)hash, sizeof hash});
    return str_format(arena, "SHA256:%.*s", (int)strcspn(encoded, "="), encoded);
}
