/* A reference to a chart in an HTTP repository or an OCI registry, and what is known of it. */
#pragma once

#include "base/clock.h"
#include "base/json.h"

/* The fields are taken as manifests state them; NULL and "" are the same.
 *
 *   a HelmChart, or a dependency in Chart.yaml   url, name, version
 *   an OCIRepository                             url, then digest, else version with filter, else tag */
typedef struct {
    const char *url;        /* https://, http:// or oci:// */
    const char *name;       /* of the chart within `url` */
    const char *version;    /* a version or a range: a HelmChart's `version`, an OCIRepository's `semver` */
    const char *filter;     /* semverFilter */
    const char *tag;        /* the default is "latest" */
    const char *digest;     /* of the manifest: "sha256:HEX" */
    const char *media_type; /* layerSelector.mediaType */
} ChartRef;

typedef enum {
    CHART_STORED,
    CHART_NOT_ALLOWED, /* it, or a host on the way to it, is not under charts.allow */
    CHART_NOT_FETCHED,
    CHART_UNREACHABLE, /* no answer in time, or none that could be used */
    CHART_DENIED,      /* 401 or 403 */
    CHART_ABSENT,      /* its repository has told this very process that there is no such chart or version */
} ChartState;

/* As JSON has them: "stored", "not-allowed" and so on. NULL-terminated. */
extern const char *const chart_state_names[];

/* What a reference resolved to, or why it did not. */
typedef struct {
    ChartState state;
    const char *why;      /* unless stored: a clause such as "ghcr.io answers 403" */
    const char *prefix;   /* if it led off charts.allow: the entry that would let it pass */
    const char *version;  /* as the index or the tag has it; NULL for a reference by digest */
    const char *digest;   /* of the archive: "sha256:HEX" */
    const char *manifest; /* the digest of its OCI manifest; NULL over HTTP, and if it was added by hand */
    int64_t size;         /* of the archive */
    Millis time;          /* when the repository was asked, or the archive added; 0 for never */
} ChartAnswer;

/* Puts a reference in the form that the rest of this module takes: the URL is normal, an OCI chart's name
 * is part of it, one of version, tag and digest is set, and unset fields are NULL. All text is copied.
 * Returns NULL, or why nothing can be fetched by it; the reference can be shown either way. */
const char *chart_ref_normalise(Arena *arena, ChartRef *ref);

static inline bool chart_ref_is_oci(const ChartRef *ref) {
    return str_starts(ref->url, "oci://");
}

/* Returns a text that only equal references share. */
const char *chart_ref_key(Arena *arena, const ChartRef *ref);
/* Returns the digest, the version or range, or the tag. */
const char *chart_ref_selector(const ChartRef *ref);
/* Returns "grafana 8.x from https://grafana.github.io/helm-charts", or "oci://ghcr.io/acme/app 1.2.0". */
const char *chart_ref_format(Arena *arena, const ChartRef *ref);
/* Whether it is meant to select other charts over time: a range, or a tag that is no version. */
bool chart_ref_floats(Arena *arena, const ChartRef *ref);
/* Returns the one of `versions` that the reference's version or range selects, or NULL. Of equal versions
 * the last wins. In an OCI tag, "_" stands for "+". */
const char *chart_ref_select(Arena *arena, const ChartRef *ref, const Strings *versions);

/* Whether `text` is one version of three parts, with or without a "v", and no range. */
bool chart_is_version(Arena *arena, const char *text);
/* Whether `text` is "sha256:" and 64 hex digits. */
bool chart_is_digest(const char *text);
const char *chart_digest(Arena *arena, Bytes content);

/* JSON, for the store and the fetcher. Reading copies the text. */
json_t *chart_ref_to_json(const ChartRef *ref);
ChartRef chart_ref_from_json(Arena *arena, const json_t *object);
json_t *chart_answer_to_json(const ChartAnswer *answer);
/* Returns false unless `object` is a whole answer. */
bool chart_answer_from_json(Arena *arena, const json_t *object, ChartAnswer *answer);
