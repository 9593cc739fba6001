#include "config/daemon.h"

const char *const log_format_names[] = {"text", "json", NULL};
const char *const alert_names[] = {"refused", "allowed", "held", "broken", "late", NULL};

static Millis read_interval(ConfigReader *reader, const Node *map, const char *key, Millis fallback) {
    Millis span = reader_duration(reader, map, key, fallback);
    if (span <= 0)
        reader_fail(reader, node_get(map, key), "%s must be longer than 0", key);
    return span;
}

static void read_alert_kinds(ConfigReader *reader, const Node *section, AlertsConfig *alerts) {
    Strings names = reader_strings(reader, section, "events");
    for (int kind = 0; kind < ALERT_COUNT; kind++)
        alerts->wanted[kind] = names.len == 0 || strings_contain(&names, alert_names[kind]);
    vec_each (name, &names)
        if (str_index(name, alert_names) < 0)
            reader_fail(reader, node_get(section, "events"), "unknown event '%s': use %s", name,
                        str_alternatives(reader->arena, alert_names));
}

static const AlertsConfig *read_alerts(ConfigReader *reader, const Node *section) {
    if (node_is_nil(section))
        return NULL;
    reader_keys(reader, section, "daemon.alerts",
                WORDS("url", "url_file", "secret_file", "ca_file", "events", "held_after", "broken_after"));
    AlertsConfig *alerts = NEW(reader->arena, AlertsConfig);
    alerts->url = reader_web_url(reader, section, "url");
    alerts->url_file = reader_path(reader, section, "url_file");
    if (!alerts->url == !alerts->url_file)
        reader_fail(reader, section, "daemon.alerts needs either url or url_file");
    alerts->secret_file = reader_path(reader, section, "secret_file");
    alerts->ca_file = reader_path(reader, section, "ca_file");
    alerts->held_after = reader_duration(reader, section, "held_after", MINUTES(30));
    alerts->broken_after = reader_duration(reader, section, "broken_after", MINUTES(10));
    read_alert_kinds(reader, section, alerts);
    return alerts;
}

static const GiteaConfig *read_gitea(ConfigReader *reader, const Node *section) {
    if (node_is_nil(section))
        return NULL;
    reader_keys(reader, section, "daemon.gitea",
                WORDS("url", "repository", "token_file", "ca_file", "comments"));
    GiteaConfig *gitea = NEW(reader->arena, GiteaConfig);
    gitea->url = reader_web_url(reader, section, "url");
    gitea->repository = reader_text(reader, section, "repository");
    if (gitea->repository && str_split(reader->arena, gitea->repository, '/').len != 2)
        reader_fail(reader, node_get(section, "repository"), "repository must be OWNER/NAME");
    gitea->token_file = reader_path(reader, section, "token_file");
    if (!gitea->url || !gitea->token_file)
        reader_fail(reader, section, "daemon.gitea needs url and token_file");
    gitea->ca_file = reader_path(reader, section, "ca_file");
    gitea->comments = reader_choice(reader, section, "comments", WORDS("false", "true"), 0);
    return gitea;
}

const DaemonConfig *daemon_config_read(ConfigReader *reader, const Node *section) {
    reader_keys(reader, section, "daemon",
                WORDS("poll", "compare", "deadline", "first_retry", "longest_retry", "jobs", "listen", "log",
                      "guard_new", "alerts", "gitea"));
    DaemonConfig *daemon = NEW(reader->arena, DaemonConfig);
    daemon->poll = read_interval(reader, section, "poll", SECONDS(30));
    daemon->compare = read_interval(reader, section, "compare", MINUTES(5));
    daemon->deadline = read_interval(reader, section, "deadline", MINUTES(30));
    daemon->first_retry = read_interval(reader, section, "first_retry", SECONDS(1));
    daemon->longest_retry = read_interval(reader, section, "longest_retry", MINUTES(5));
    daemon->jobs = reader_count(reader, section, "jobs", 128);
    daemon->listen = reader_text(reader, section, "listen");
    daemon->log = reader_choice(reader, section, "log", log_format_names, LOG_TEXT);
    daemon->guard_new = reader_choice(reader, section, "guard_new", WORDS("false", "true"), 0);
    daemon->alerts = read_alerts(reader, node_get(section, "alerts"));
    daemon->gitea = read_gitea(reader, node_get(section, "gitea"));
    return daemon;
}
