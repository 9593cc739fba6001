/* The config's `daemon` key: how custody-mirrord runs, and whom it tells besides Flux. */
#pragma once

#include "config/config.h"
#include "config/reader.h"

typedef enum { LOG_TEXT, LOG_JSON } LogFormat;

typedef enum { ALERT_REFUSED, ALERT_ALLOWED, ALERT_HELD, ALERT_BROKEN, ALERT_LATE, ALERT_COUNT } AlertKind;

/* Indexed by the enums above, and NULL-terminated. */
extern const char *const log_format_names[];
extern const char *const alert_names[];

/* The admin's webhook. Chat services keep a secret in the URL, so that may come from a file. */
typedef struct {
    const char *url, *url_file;
    const char *secret_file; /* signs the body; may be NULL */
    const char *ca_file;
    bool wanted[ALERT_COUNT];
    Millis held_after, broken_after;
} AlertsConfig;

/* Where a branch's findings are posted as a commit status. */
typedef struct {
    const char *url;
    const char *repository; /* OWNER/NAME; NULL takes it from the repository's path */
    const char *token_file;
    const char *ca_file;
    bool comments; /* pull requests get a comment too */
} GiteaConfig;

struct DaemonConfig {
    Millis poll;     /* how often refs are compared without a wake-up */
    Millis compare;  /* how often a mirror that is believed up to date is asked */
    Millis deadline; /* for one job */
    Millis first_retry, longest_retry;
    int64_t jobs;       /* child processes at once */
    const char *listen; /* for metrics and health; NULL is the default address */
    LogFormat log;
    bool guard_new;             /* install each listed repository that never was */
    const AlertsConfig *alerts; /* may be NULL */
    const GiteaConfig *gitea;   /* may be NULL */
};

/* `section` may be NULL, for the defaults. */
const DaemonConfig *daemon_config_read(ConfigReader *reader, const Node *section);
