/* Kubernetes' libraries for IP addresses, CIDRs and URLs, which take what Go's netip and url do. */
#include <arpa/inet.h>
#include <ctype.h>

#include "cel/functions.h"

#define DIGITS "0123456789"
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS

/* Addresses. */

/* An IPv4 address in IPv6's form is not allowed. */
static bool read_ip(Bytes text, CelAddress *address) {
    static const uint8_t mapped[12] = {[10] = 0xFF, [11] = 0xFF};
    char copy[INET6_ADDRSTRLEN] = "";
    if (text.len >= sizeof copy || memchr(text.data, '\0', text.len))
        return false;
    memcpy(copy, text.data, text.len);
    bool six = strchr(copy, ':');
    *address = (CelAddress){.size = six ? 16 : 4};
    return inet_pton(six ? AF_INET6 : AF_INET, copy, address->bytes) == 1 &&
           memcmp(address->bytes, mapped, sizeof mapped) != 0;
}

static bool read_cidr(Bytes text, CelAddress *address) {
    const char *slash = memchr(text.data, '/', strnlen(text.data, INET6_ADDRSTRLEN));
    if (!slash || !read_ip((Bytes){text.data, slash - text.data}, address))
        return false;
    size_t digits = text.len - (slash + 1 - text.data);
    if (!digits || digits > 3 || strspn(slash + 1, DIGITS) != digits || (digits > 1 && slash[1] == '0'))
        return false;
    long bits = strtol(slash + 1, NULL, 10);
    address->prefix = (uint8_t)bits;
    return bits <= address->size * 8L;
}

/* inet_ntop would end some IPv6 addresses in dotted numbers, which Go does not. */
static void add_ipv6(Buf *out, const uint8_t *bytes) {
    int gap = -1, longest = 1;
    for (int i = 0, zeros = 0; i < 8; i++) {
        zeros = bytes[2 * i] || bytes[2 * i + 1] ? 0 : zeros + 1;
        if (zeros > longest) {
            longest = zeros;
            gap = i + 1 - zeros;
        }
    }
    for (int i = 0; i < 8; i += i == gap ? longest : 1) {
        if (i == gap)
            buf_add_str(out, "::");
        else
            buf_printf(out, "%s%x", i && out->data[out->len - 1] != ':' ? ":" : "",
                       bytes[2 * i] << 8 | bytes[2 * i + 1]);
    }
}

const char *cel_address_text(Arena *arena, CelValue ip_or_cidr) {
    const uint8_t *bytes = ip_or_cidr.address.bytes;
    Buf out = buf_new(arena);
    if (ip_or_cidr.address.size == 4)
        buf_printf(&out, "%d.%d.%d.%d", bytes[0], bytes[1], bytes[2], bytes[3]);
    else
        add_ipv6(&out, bytes);
    if (ip_or_cidr.kind == CEL_CIDR)
        buf_printf(&out, "/%d", ip_or_cidr.address.prefix);
    return out.data;
}

static CelValue address_of(CelRun *run, CelValue value, CelKind kind) {
    CelValue parsed = {.kind = kind};
    if (value.kind == kind)
        return value;
    if ((kind == CEL_IP ? read_ip : read_cidr)(value.text, &parsed.address))
        return parsed;
    return cel_error(run, "%s is no %s", cel_shown(run, value), kind == CEL_IP ? "IP address" : "CIDR");
}

static CelValue to_address(const CelCall *call) {
    return address_of(call->run, call->args[0], call->variant);
}

static CelValue is_address(const CelCall *call) {
    CelAddress ignored;
    return cel_bool((call->variant == CEL_IP ? read_ip : read_cidr)(call->args[0].text, &ignored));
}

static CelValue is_canonical(const CelCall *call) {
    CelValue ip = address_of(call->run, call->args[0], CEL_IP);
    return ip.kind == CEL_IP ? cel_equal(call->run, cel_to_string(call->run, ip), call->args[0]) : ip;
}

static CelValue family(const CelCall *call) {
    return cel_int(call->args[0].address.size == 4 ? 4 : 6);
}

static CelAddress masked(CelAddress address, int prefix) {
    for (int bit = prefix; bit < address.size * 8; bit++)
        address.bytes[bit / 8] &= (uint8_t) ~(0x80 >> bit % 8);
    return address;
}

static bool lies_in(CelAddress address, CelAddress range) {
    return address.size == range.size &&
           memcmp(masked(address, range.prefix).bytes, masked(range, range.prefix).bytes, range.size) == 0;
}

static bool lies_in_any(CelAddress address, const char *const *ranges) {
    for (CelAddress range; *ranges; ranges++)
        if (read_cidr(bytes_of(*ranges), &range) && lies_in(address, range))
            return true;
    return false;
}

enum { UNSPECIFIED, LOOPBACK, LINK_LOCAL_UNICAST, LINK_LOCAL_MULTICAST, GLOBAL_UNICAST };

static CelValue is_of_class(const CelCall *call) {
    static const char *const ranges[][3] = {
        [UNSPECIFIED] = {"0.0.0.0/32", "::/128"},
        [LOOPBACK] = {"127.0.0.0/8", "::1/128"},
        [LINK_LOCAL_UNICAST] = {"169.254.0.0/16", "fe80::/10"},
        [LINK_LOCAL_MULTICAST] = {"224.0.0.0/24", "ff02::/16"},
    };
    CelAddress address = call->args[0].address;
    cel_charge(call->run, 64);
    /* The four flags of an IPv6 multicast address do not bear on its scope. */
    if (address.size == 16 && address.bytes[0] == 0xFF)
        address.bytes[1] &= 0x0F;
    if (call->variant != GLOBAL_UNICAST)
        return cel_bool(lies_in_any(address, ranges[call->variant]));
    bool special = lies_in_any(address, WORDS("224.0.0.0/4", "255.255.255.255/32", "ff00::/8"));
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        special |= lies_in_any(address, ranges[i]);
    return cel_bool(!special);
}

static CelValue cidr_contains(const CelCall *call) {
    CelAddress range = call->args[0].address;
    CelValue inner = address_of(call->run, call->args[1], call->variant);
    if (inner.kind == CEL_ERROR)
        return inner;
    return cel_bool(lies_in(inner.address, range) &&
                    (inner.kind == CEL_IP || inner.address.prefix >= range.prefix));
}

static CelValue cidr_ip(const CelCall *call) {
    CelValue ip = {.kind = CEL_IP, .address = call->args[0].address};
    ip.address.prefix = 0;
    return ip;
}

static CelValue cidr_masked(const CelCall *call) {
    CelAddress range = call->args[0].address;
    return (CelValue){.kind = CEL_CIDR, .address = masked(range, range.prefix)};
}

static CelValue prefix_length(const CelCall *call) {
    return cel_int(call->args[0].address.prefix);
}

/* URLs. */

enum {
    URL_SCHEME,
    URL_USER,
    URL_HOST,
    URL_HOSTNAME,
    URL_PORT,
    URL_OPAQUE,
    URL_PATH,
    URL_QUERY,
    URL_FRAGMENT,
    URL_PARTS
};

typedef struct {
    const char *parts[URL_PARTS]; /* as written, but for the scheme and the host; NULL if absent */
} CelUrl;

static bool consists_of(const char *text, const char *allowed) {
    return !text[strspn(text, allowed)];
}

/* Ends `text` at `separator`, which points into it or is NULL, and returns what followed. */
static char *cut(char *separator) {
    if (separator)
        *separator++ = '\0';
    return separator;
}

/* Decodes each %XX. The data is NULL if one is malformed. */
static Bytes unescaped(Arena *arena, const char *text) {
    Buf out = buf_new(arena);
    for (; *text; text++) {
        if (*text != '%') {
            buf_add_char(&out, *text);
            continue;
        }
        if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
            return (Bytes){0};
        buf_add_char(&out, (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16));
        text += 2;
    }
    return buf_bytes(&out);
}

/* A host may escape only bytes beyond ASCII, and the percent sign before a zone. */
static bool is_host(const char *host) {
    for (; *host; host++) {
        bool fits = *host == '%' ? str_starts(host, "%25") || host[1] >= '8'
                                 : (*host & 0x80) || strchr(ALPHANUMERIC "-_.~!$&'()*+,;=:[]<>\"", *host);
        if (!fits)
            return false;
    }
    return true;
}

static bool read_authority(Arena *arena, char *authority, CelUrl *url) {
    char *host = cut(strrchr(authority, '@'));
    if (host &&
        (!consists_of(authority, ALPHANUMERIC "-._:~!$&'()*+,;=%@") || !unescaped(arena, authority).data))
        return false;
    url->parts[URL_USER] = host ? authority : NULL;
    host = host ? host : authority;
    if (!is_host(host) || !(url->parts[URL_HOST] = unescaped(arena, host).data))
        return false;
    char *name = str_copy(arena, url->parts[URL_HOST]), *port;
    if (*name == '[') {
        port = cut(strrchr(name++, ']'));
        if (!port || (*port && *port++ != ':'))
            return false;
    } else {
        port = cut(strrchr(name, ':'));
    }
    url->parts[URL_HOSTNAME] = name;
    url->parts[URL_PORT] = port;
    return !port || consists_of(port, DIGITS);
}

/* A request's URL is absolute or starts with a slash, and has no fragment: a '#' is part of its path. */
static bool read_url(CelRun *run, CelValue string, bool request, CelUrl *url) {
    Arena *arena = run->arena;
    cel_charge(run, 32 + string.text.len);
    *url = (CelUrl){0};
    for (size_t i = 0; i < string.text.len; i++)
        if (iscntrl((unsigned char)string.text.data[i]))
            return false;
    char *rest = str_copy(arena, string.text.data);
    const char *fragment = url->parts[URL_FRAGMENT] = request ? NULL : cut(strchr(rest, '#'));
    if (fragment && !unescaped(arena, fragment).data)
        return false;
    bool asterisk = str_eq(rest, "*");
    char *colon = rest + strspn(rest, ALPHANUMERIC "+-.");
    bool has_scheme = isalpha((unsigned char)*rest) && *colon == ':';
    if (has_scheme) {
        char *after = cut(colon);
        url->parts[URL_SCHEME] = str_lower(arena, rest);
        rest = after;
    }
    url->parts[URL_QUERY] = cut(strchr(rest, '?'));
    if (*rest != '/' && !asterisk) {
        url->parts[URL_OPAQUE] = rest;
        return has_scheme;
    }
    if (str_starts(rest, "//") && (has_scheme || (!request && rest[2] != '/'))) {
        size_t len = strcspn(rest + 2, "/");
        if (!read_authority(arena, str_copy_n(arena, rest + 2, len), url))
            return false;
        rest += 2 + len;
    }
    url->parts[URL_PATH] = rest;
    return unescaped(arena, rest).data;
}

bool cel_is_url(CelRun *run, CelValue string) {
    CelUrl ignored;
    return read_url(run, string, true, &ignored);
}

static CelValue is_url(const CelCall *call) {
    return cel_bool(cel_is_url(call->run, call->args[0]));
}

static CelValue to_url(const CelCall *call) {
    CelUrl *url = NEW(call->run->arena, CelUrl);
    if (!cel_is_url(call->run, call->args[0]) || !read_url(call->run, call->args[0], false, url))
        return cel_error(call->run, "%s is no URL", cel_shown(call->run, call->args[0]));
    return (CelValue){.kind = CEL_URL, .parsed = url};
}

static const char *part_of(CelRun *run, CelValue url, int part) {
    const char *text = str_or(((const CelUrl *)url.parsed)->parts[part], "");
    cel_charge(run, strlen(text));
    return text;
}

/* A path that is escaped well stays as it was written. */
static const char *escaped_path(CelRun *run, CelValue url) {
    const char *written = part_of(run, url, URL_PATH);
    if (consists_of(written, ALPHANUMERIC "-_.~$&+,/:;=@!'()*[]%"))
        return written;
    Bytes path = unescaped(run->arena, written);
    Buf out = buf_new(run->arena);
    for (size_t i = 0; i < path.len; i++) {
        unsigned char c = path.data[i];
        buf_printf(&out, c && strchr(ALPHANUMERIC "-_.~$&+,/:;=@", c) ? "%c" : "%%%02X", c);
    }
    return out.data;
}

static const char *shown_part(CelRun *run, CelValue url, int part) {
    return part == URL_PATH ? escaped_path(run, url) : part_of(run, url, part);
}

bool cel_same_url(CelRun *run, CelValue a, CelValue b) {
    for (int part = 0; part < URL_PARTS; part++)
        if (!str_eq(shown_part(run, a, part), shown_part(run, b, part)))
            return false;
    return true;
}

static CelValue url_part(const CelCall *call) {
    return cel_string(shown_part(call->run, call->args[0], call->variant));
}

/* Each name with the list of its values. Malformed pairs are left out. */
static CelValue url_query(const CelCall *call) {
    CelRun *run = call->run;
    Strings pairs =
        str_split(run->arena, str_replace(run->arena, part_of(run, call->args[0], URL_QUERY), "+", " "), '&');
    CelValues names = {0}, entries = {0};
    VEC(CelValues) values = {0};
    vec_each (pair, &pairs) {
        char *written = str_copy(run->arena, pair);
        Bytes value = unescaped(run->arena, str_or(cut(strchr(written, '=')), ""));
        CelValue name = cel_text(CEL_STRING, unescaped(run->arena, written));
        if (!*pair || strchr(pair, ';') || !name.text.data || !value.data)
            continue;
        size_t index = 0;
        while (index < values.len && !cel_is(cel_equal(run, names.items[index], name), true))
            index++;
        if (index == values.len) {
            cel_push(run, &names, name);
            vec_push(run->arena, &values, (CelValues){0});
        }
        cel_push(run, &values.items[index], cel_text(CEL_STRING, value));
    }
    for (size_t i = 0; i < values.len; i++) {
        cel_push(run, &entries, names.items[i]);
        cel_push(run, &entries, cel_list(values.items[i].items, values.items[i].len));
    }
    return cel_map(entries.items, values.len);
}

const CelOverload cel_network_library[] = {
    {"ip", CEL_FUNCTION, {IS_STRING}, IS_IP, to_address, CEL_IP},
    {"isIP", CEL_FUNCTION, {IS_STRING}, IS_BOOL, is_address, CEL_IP},
    {"ip.isCanonical", CEL_FUNCTION, {IS_STRING}, IS_BOOL, is_canonical, 0},
    {"family", CEL_METHOD, {IS_IP}, IS_INT, family, 0},
    {"isUnspecified", CEL_METHOD, {IS_IP}, IS_BOOL, is_of_class, UNSPECIFIED},
    {"isLoopback", CEL_METHOD, {IS_IP}, IS_BOOL, is_of_class, LOOPBACK},
    {"isLinkLocalUnicast", CEL_METHOD, {IS_IP}, IS_BOOL, is_of_class, LINK_LOCAL_UNICAST},
    {"isLinkLocalMulticast", CEL_METHOD, {IS_IP}, IS_BOOL, is_of_class, LINK_LOCAL_MULTICAST},
    {"isGlobalUnicast", CEL_METHOD, {IS_IP}, IS_BOOL, is_of_class, GLOBAL_UNICAST},

    {"cidr", CEL_FUNCTION, {IS_STRING}, IS_CIDR, to_address, CEL_CIDR},
    {"isCIDR", CEL_FUNCTION, {IS_STRING}, IS_BOOL, is_address, CEL_CIDR},
    {"containsIP", CEL_METHOD, {IS_CIDR, IS_IP | IS_STRING}, IS_BOOL, cidr_contains, CEL_IP},
    {"containsCIDR", CEL_METHOD, {IS_CIDR, IS_CIDR | IS_STRING}, IS_BOOL, cidr_contains, CEL_CIDR},
    {"ip", CEL_METHOD, {IS_CIDR}, IS_IP, cidr_ip, 0},
    {"masked", CEL_METHOD, {IS_CIDR}, IS_CIDR, cidr_masked, 0},
    {"prefixLength", CEL_METHOD, {IS_CIDR}, IS_INT, prefix_length, 0},

    {"url", CEL_FUNCTION, {IS_STRING}, IS_URL, to_url, 0},
    {"isURL", CEL_FUNCTION, {IS_STRING}, IS_BOOL, is_url, 0},
    {"getScheme", CEL_METHOD, {IS_URL}, IS_STRING, url_part, URL_SCHEME},
    {"getHost", CEL_METHOD, {IS_URL}, IS_STRING, url_part, URL_HOST},
    {"getHostname", CEL_METHOD, {IS_URL}, IS_STRING, url_part, URL_HOSTNAME},
    {"getPort", CEL_METHOD, {IS_URL}, IS_STRING, url_part, URL_PORT},
    {"getEscapedPath", CEL_METHOD, {IS_URL}, IS_STRING, url_part, URL_PATH},
    {"getQuery", CEL_METHOD, {IS_URL}, IS_MAP, url_query, 0},
    {0},
};
