#include "syntax/format.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "base/digest.h"
#include "syntax/cron.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERIC LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS

enum { LABEL_MAX = 63, SUBDOMAIN_MAX = 253, PORT_NAME_MAX = 15 };

static bool only(const char *text, const char *allowed) {
    return !text[strspn(text, allowed)];
}

/* Lower-case letters and digits (any letters, if `any_case`) with single dots and inner dashes. */
static bool is_domain(const char *text, size_t len, bool any_case) {
    if (len == 0 || len > SUBDOMAIN_MAX)
        return false;
    for (size_t i = 0; i < len; i++) {
        unsigned char c = text[i];
        if (isdigit(c) || islower(c) || (any_case && isupper(c)))
            continue;
        if ((c != '-' && c != '.') || i == 0 || i == len - 1 || text[i - 1] == '.' || text[i + 1] == '.')
            return false;
    }
    return true;
}

static bool dns_subdomain(const char *text) {
    return is_domain(text, strlen(text), false);
}

static bool dns_label(const char *text) {
    return strlen(text) <= LABEL_MAX && !strchr(text, '.') && dns_subdomain(text);
}

static bool dns_1035_label(const char *text) {
    return islower((unsigned char)*text) && dns_label(text);
}

static bool name_prefix(const char *text) {
    return is_domain(text, strlen(text) - str_ends(text, "-"), false) || str_ends(text, "--");
}

static bool external_name(const char *text) {
    return is_domain(text, strlen(text) - str_ends(text, "."), false);
}

static bool qualified_domain(const char *text) {
    return external_name(text) && strchr(text, '.') != strrchr(text, '.');
}

static bool driver_name(const char *text) {
    return strlen(text) <= LABEL_MAX && is_domain(text, strlen(text), true);
}

static bool domain_path(const char *text) {
    const char *slash = strchr(text, '/');
    return slash && slash[1] && is_domain(text, slash - text, false);
}

static bool wildcard_host(const char *text) {
    return dns_subdomain(str_starts(text, "*.") ? text + 2 : text);
}

static bool port_name(const char *text) {
    return strlen(text) <= PORT_NAME_MAX && dns_label(text) && !strstr(text, "--") && strpbrk(text, LOWER);
}

static bool label_value(const char *text) {
    size_t len = strlen(text);
    return len == 0 || (len <= LABEL_MAX && isalnum((unsigned char)text[0]) &&
                        isalnum((unsigned char)text[len - 1]) && only(text, ALPHANUMERIC "-_."));
}

static bool is_qualified(const char *text, bool any_case) {
    const char *slash = strchr(text, '/'), *name = slash ? slash + 1 : text;
    return *name && label_value(name) && (!slash || is_domain(text, slash - text, any_case));
}

static bool qualified_name(const char *text) {
    return is_qualified(text, false);
}

static bool annotation_key(const char *text) {
    return is_qualified(text, true);
}

static bool container_resource(const char *text) {
    return words_contain(WORDS("cpu", "memory", "ephemeral-storage"), text) ||
           str_starts(text, "hugepages-") || (strchr(text, '/') && qualified_name(text));
}

static bool quota_resource(const char *text) {
    return container_resource(text) || str_starts(text, "requests.hugepages-") ||
           words_contain(WORDS("requests.cpu", "requests.memory", "requests.storage",
                               "requests.ephemeral-storage", "limits.cpu", "limits.memory",
                               "limits.ephemeral-storage", "pods", "services", "resourcequotas",
                               "replicationcontrollers", "secrets", "configmaps", "persistentvolumeclaims",
                               "storage", "services.nodeports", "services.loadbalancers"),
                         text);
}

static bool config_key(const char *text) {
    return *text && strlen(text) <= SUBDOMAIN_MAX && only(text, ALPHANUMERIC "-_.") && !str_eq(text, ".") &&
           !str_starts(text, "..");
}

static bool env_name(const char *text) {
    while (isprint((unsigned char)*text) && *text != '=')
        text++;
    return !*text;
}

static bool path_segment(const char *text) {
    return !words_contain(WORDS(".", ".."), text) && !strpbrk(text, "/%");
}

static bool absolute_path(const char *text) {
    return *text == '/';
}

static bool no_backsteps(const char *text) {
    return !str_eq(text, "..") && !str_starts(text, "../") && !strstr(text, "/../") && !str_ends(text, "/..");
}

static bool relative_path(const char *text) {
    return !absolute_path(text) && no_backsteps(text);
}

static bool ingress_path(const char *text) {
    return no_backsteps(text) && !strstr(text, "//") && !strstr(text, "/./") && !str_ends(text, "/.") &&
           !strcasestr(text, "%2f");
}

static bool percent(const char *text) {
    size_t digits = strspn(text, DIGITS);
    return digits && str_eq(text + digits, "%");
}

static bool share(const char *text) {
    return percent(text) && strtol(text, NULL, 10) <= 100;
}

/* Kubernetes allows leading zeros, which inet_pton does not. */
static bool ipv4(const char *text) {
    for (int part = 0; part < 4; part++) {
        size_t digits = strspn(text, DIGITS);
        if (!digits || strtol(text, NULL, 10) > 255 || text[digits] != (part < 3 ? '.' : '\0'))
            return false;
        text += digits + (part < 3);
    }
    return true;
}

static bool ipv6(const char *text) {
    struct in6_addr address;
    return inet_pton(AF_INET6, text, &address) == 1;
}

static bool ip(const char *text) {
    return ipv4(text) || ipv6(text);
}

/* An IPv6 address may end in an IPv4 one, and then counts as one. */
static bool dotted_ip(const char *text) {
    return ip(text) && strchr(text, '.');
}

static bool cluster_ip(const char *text) {
    return str_eq(text, "None") || ip(text);
}

static bool ingress_host(const char *text) {
    return wildcard_host(text) && !ip(text);
}

static bool cidr(const char *text) {
    char address[INET6_ADDRSTRLEN] = "";
    text += strspn(text, " ");
    size_t len = strcspn(text, "/");
    if (len >= sizeof address || !text[len] || !isdigit((unsigned char)text[len + 1]))
        return false;
    memcpy(address, text, len);
    char *end;
    long bits = strtol(text + len + 1, &end, 10);
    return only(end, " ") && (ipv4(address) ? bits <= 32 : ipv6(address) && bits <= 128);
}

/* What follows a start that has the shape of `model`, in which 0 is any digit; or NULL. */
static const char *after_shape(const char *text, const char *model) {
    for (; *model; text++, model++) {
        if (*model == '0' ? !isdigit((unsigned char)*text) : toupper((unsigned char)*text) != *model)
            return NULL;
    }
    return text;
}

static bool date(const char *text) {
    return str_eq(after_shape(text, "0000-00-00"), "");
}

static bool date_time(const char *text) {
    const char *zone = after_shape(text, "0000-00-00T00:00:00");
    return zone && strpbrk(zone, "Zz+-");
}

static bool uuid(const char *text) {
    size_t digits = 0;
    for (; isxdigit((unsigned char)*text) || *text == '-'; text++)
        digits += *text != '-';
    return !*text && digits == 32;
}

static bool uri(const char *text) {
    return absolute_path(text) || str_eq(text, "*") ||
           (isalpha((unsigned char)*text) && text[strspn(text, ALPHANUMERIC "+-.")] == ':');
}

#define USE_LABEL "use at most 63 lower-case letters, digits and '-', "
#define USE_SUBDOMAIN                                                                                        \
    "use at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end"
#define USE_LABEL_VALUE "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"
#define USE_QUALIFIED USE_LABEL_VALUE ", after an optional prefix such as example.com/"

static const struct {
    bool (*fits)(const char *text);
    const char *name, *advice;
} formats[] = {
    [FORMAT_ABSOLUTE_PATH] = {absolute_path, "an absolute path", "start it with '/'"},
    [FORMAT_ANNOTATION_KEY] = {annotation_key, "a qualified name", USE_QUALIFIED},
    [FORMAT_BASE64] = {base64_valid, "base64",
                       "encode it with base64, or put plain text in a Secret's stringData"},
    [FORMAT_CIDR] = {cidr, "an address range", "write it like 10.0.0.0/8"},
    [FORMAT_CLUSTER_IP] = {cluster_ip, "an IP address or None", "write an address or None, or remove it"},
    [FORMAT_CONFIG_KEY] = {config_key, "a valid data key", "use only letters, digits, '-', '_' and '.'"},
    [FORMAT_CONTAINER_RESOURCE] = {container_resource, "a container's resource",
                                   "use cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME"},
    [FORMAT_CRON] = {cron_valid, "a cron schedule",
                     "give minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-6)"},
    [FORMAT_DATE] = {date, "a date", "write it like 2026-01-02"},
    [FORMAT_DATE_TIME] = {date_time, "a time", "write it like 2026-01-02T03:04:05Z"},
    [FORMAT_DNS_1035_LABEL] = {dns_1035_label, "a DNS label",
                               USE_LABEL "starting with a letter and not ending in '-'"},
    [FORMAT_DNS_LABEL] = {dns_label, "a DNS label", USE_LABEL "with a letter or digit at each end"},
    [FORMAT_DNS_SUBDOMAIN] = {dns_subdomain, "a DNS name", USE_SUBDOMAIN},
    [FORMAT_DOMAIN_PATH] = {domain_path, "a path under a domain", "write it like example.com/controller"},
    [FORMAT_DRIVER_NAME] = {driver_name, "a driver's name", "write it like disk.csi.example.com"},
    [FORMAT_ENV_NAME] = {env_name, "a variable's name", "use printable ASCII characters other than '='"},
    [FORMAT_EXTERNAL_NAME] = {external_name, "a DNS name", USE_SUBDOMAIN},
    [FORMAT_INGRESS_HOST] = {ingress_host, "a host name",
                             "use a lower-case DNS name, with no scheme or port"},
    [FORMAT_INGRESS_PATH] = {ingress_path, "a clean path", "remove '//', '/./', '/../' and '%2f' from it"},
    [FORMAT_IP] = {ip, "an IP address", "write it like 10.0.0.1"},
    [FORMAT_IPV4] = {dotted_ip, "an IPv4 address", "write it like 10.0.0.1"},
    [FORMAT_IPV6] = {ipv6, "an IPv6 address", "write it like 2001:db8::1"},
    [FORMAT_LABEL_VALUE] = {label_value, "a valid label value", USE_LABEL_VALUE},
    [FORMAT_NAME_PREFIX] = {name_prefix, "a DNS name", USE_SUBDOMAIN},
    [FORMAT_NO_BACKSTEPS] = {no_backsteps, "a path without '..'", "write the path without '..'"},
    [FORMAT_PATH_SEGMENT] = {path_segment, "a valid name", "use a name without '/' and '%'"},
    [FORMAT_PERCENT] = {percent, "a number or a percentage", "write it like 1, without quotes, or 25%"},
    [FORMAT_PORT_NAME] = {port_name, "a port's name",
                          "write a number without quotes, and a name in at most 15 lower-case letters, "
                          "digits and '-'"},
    [FORMAT_QUALIFIED_DOMAIN] = {qualified_domain, "a DNS name of three parts or more",
                                 "write it like check.example.com"},
    [FORMAT_QUALIFIED_NAME] = {qualified_name, "a qualified name", USE_QUALIFIED},
    [FORMAT_QUOTA_RESOURCE] = {quota_resource, "a resource that a quota can limit",
                               "use a name such as requests.cpu, pods or count/jobs.batch"},
    [FORMAT_RELATIVE_PATH] = {relative_path, "a relative path", "write it without a leading '/' and '..'"},
    [FORMAT_SHARE] = {share, "a number or a percentage up to 100%",
                      "write it like 1, without quotes, or 25%"},
    [FORMAT_URI] = {uri, "a URI", "write it like https://example.com/path"},
    [FORMAT_UUID] = {uuid, "a UUID", "write 32 hexadecimal digits"},
    [FORMAT_WILDCARD_HOST] = {wildcard_host, "a host name",
                              "use a lower-case DNS name, with no scheme or port"},
};

bool format_fits(Format format, const char *text) {
    return formats[format].fits(text);
}

const char *format_name(Format format) {
    return formats[format].name;
}

const char *format_advice(Format format) {
    return formats[format].advice;
}
