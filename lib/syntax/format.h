/* The shapes that the API server wants strings to have: names, keys, addresses, schedules. */
#pragma once

#include <stdbool.h>

typedef enum {
    FORMAT_ABSOLUTE_PATH,
    FORMAT_ANNOTATION_KEY,
    FORMAT_BASE64,
    FORMAT_CIDR,
    FORMAT_CLUSTER_IP,
    FORMAT_CONFIG_KEY,
    FORMAT_CONTAINER_RESOURCE,
    FORMAT_CRON,
    FORMAT_DATE,
    FORMAT_DATE_TIME,
    FORMAT_DNS_1035_LABEL,
    FORMAT_DNS_LABEL,
    FORMAT_DNS_SUBDOMAIN,
    FORMAT_DOMAIN_PATH,
    FORMAT_DRIVER_NAME,
    FORMAT_ENV_NAME,
    FORMAT_EXTERNAL_NAME,
    FORMAT_INGRESS_HOST,
    FORMAT_INGRESS_PATH,
    FORMAT_IP,
    FORMAT_IPV4,
    FORMAT_IPV6,
    FORMAT_LABEL_VALUE,
    FORMAT_NAME_PREFIX,
    FORMAT_NO_BACKSTEPS,
    FORMAT_PATH_SEGMENT,
    FORMAT_PERCENT,
    FORMAT_PORT_NAME,
    FORMAT_QUALIFIED_DOMAIN,
    FORMAT_QUALIFIED_NAME,
    FORMAT_QUOTA_RESOURCE,
    FORMAT_RELATIVE_PATH,
    FORMAT_SHARE,
    FORMAT_URI,
    FORMAT_UUID,
    FORMAT_WILDCARD_HOST,
} Format;

bool format_fits(Format format, const char *text);
/* "a valid DNS label" */
const char *format_name(Format format);
/* What to write, as a lower-case sentence. */
const char *format_advice(Format format);
