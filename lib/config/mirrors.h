/* The config's `mirrors` key: where accepted revisions go, and who is told. It names the files
 * that hold secrets, never the secrets. What was not given is NULL. */
#pragma once

#include "config/address.h"
#include "config/config.h"
#include "config/reader.h"

typedef enum {
    RECEIVER_GENERIC,
    RECEIVER_GENERIC_HMAC,
    RECEIVER_GITHUB,
    RECEIVER_GITLAB,
    RECEIVER_ARGOCD
} ReceiverType;

/* Indexed by ReceiverType, and NULL-terminated. */
extern const char *const receiver_type_names[];

typedef struct {
    const char *name; /* unique within its mirror, and safe to log: the URL's path is a secret */
    const char *url;
    ReceiverType type;
    const char *secret_file;
    const char *flux_namespace, *flux_name; /* the Receiver object, if the path is derived from it */
    Strings repo_urls;                      /* for Argo CD: the repository as Applications may name it */
    const char *ca_file, *proxy;
    Millis timeout;
} ReceiverConfig;

typedef struct {
    const char *app_id, *installation_id;
    const char *private_key;
    const char *api_url; /* never NULL */
} GitHubAppConfig;

/* Where the first credentials come from. AWS_KEYS stands for the environment, a profile or a process. */
typedef enum { AWS_KEYS, AWS_WEB_IDENTITY, AWS_CONTAINER, AWS_INSTANCE } AwsSource;

typedef struct {
    AwsSource source;
    const char *role_arn, *external_id; /* a role to assume with the source's credentials */
    const char *region, *profile;
    const char *credentials_file, *config_file, *credential_process;
    const char *endpoint; /* replaces https://git-codecommit.REGION.amazonaws.com */
} AwsConfig;

typedef struct {
    const char *ssh_key, *known_hosts;
    const char *username, *password_file; /* a token is a password */
    const GitHubAppConfig *github_app;
    const AwsConfig *aws; /* set if requests are signed */
} Credentials;

typedef enum { SSH_AUTO, SSH_BUILTIN, SSH_SYSTEM } SshClient;

struct MirrorConfig {
    const char *name;
    const char *url;
    Address address;
    Strings known_as;
    Strings refs;       /* globs over full names; a leading "!" excludes. None means all heads and tags */
    bool merge_inbound; /* take in commits made on the mirror */
    Millis timeout;     /* of silence from the remote */
    Credentials credentials;
    SshClient ssh_client;
    const char *ssh_config; /* for the system's ssh, which reads no other */
    const char *ca_file, *proxy;
    int64_t push_step; /* commits in one pack; 0 is no limit */
    VEC(ReceiverConfig) receivers;
};

/* Reads one entry of the list. */
const MirrorConfig *mirror_config_read(ConfigReader *reader, const Node *entry);
