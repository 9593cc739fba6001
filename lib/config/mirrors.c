#include "config/mirrors.h"

#include <ctype.h>

#include "base/map.h"
#include "base/url.h"
#include "git/ref_kind.h"

enum { CODECOMMIT_PUSH_STEP = 1000, LONGEST_NAME = 64 };

const char *const receiver_type_names[] = {"generic", "generic-hmac", "github", "gitlab", "argocd", NULL};

/* The keys under which people try to write a secret, and where it belongs. */
typedef struct {
    const char *key, *instead;
} InlineSecret;

static const InlineSecret mirror_secrets[] = {
    {"password", "credentials.password_file"},
    {"token", "credentials.token_file"},
    {"secret_access_key", "credentials.aws.credentials_file"},
    {"aws_secret_access_key", "credentials.aws.credentials_file"},
    {"session_token", "credentials.aws.credentials_file"},
    {NULL, NULL},
};

static const InlineSecret receiver_secrets[] = {
    {"secret", "secret_file"}, {"token", "secret_file"}, {NULL, NULL}};

static void refuse_inline(ConfigReader *reader, const Node *map, const InlineSecret *secrets) {
    for (; secrets->key; secrets++)
        if (node_get(map, secrets->key))
            reader_fail(reader, node_get(map, secrets->key),
                        "'%s' would put a secret in the config: keep it in a file, and name that with %s",
                        secrets->key, secrets->instead);
}

/* A pasted key must not pass for a path, which errors would then quote. */
static const char *secret_path(ConfigReader *reader, const Node *map, const char *key) {
    const char *text = reader_text(reader, map, key);
    if (text && (strchr(text, '\n') || strstr(text, "-----BEGIN") || str_starts(text, "ghp_") ||
                 str_starts(text, "github_pat_")))
        reader_fail(reader, node_get(map, key),
                    "'%s' is the path of a file: put the secret itself in that file", key);
    return reader_path(reader, map, key);
}

static void need(ConfigReader *reader, const Node *at, bool holds, const char *otherwise) {
    if (!holds)
        reader_fail(reader, at, "%s", otherwise);
}

static bool is_word(const char *text) {
    size_t len = 0;
    while (isalnum((unsigned char)text[len]) || (len && text[len] && strchr("._-", text[len])))
        len++;
    return len && !text[len];
}

static const char *read_word(ConfigReader *reader, const Node *map, const char *key) {
    const char *word = reader_text(reader, map, key);
    if (word && (!is_word(word) || strlen(word) > LONGEST_NAME))
        reader_fail(
            reader, node_get(map, key),
            "'%s' takes up to %d letters, digits, '.', '_' and '-', and starts with a letter or digit", key,
            LONGEST_NAME);
    return word;
}

static const char *required_word(ConfigReader *reader, const Node *map, const char *key) {
    reader_required(reader, map, key);
    return str_or(read_word(reader, map, key), "");
}

static Millis read_timeout(ConfigReader *reader, const Node *map, Millis fallback) {
    Millis timeout = reader_duration(reader, map, "timeout", fallback);
    need(reader, node_get(map, "timeout"), timeout > 0 && timeout <= HOURS(24),
         "'timeout' must be above 0 and at most 24h");
    return timeout;
}

static const char *read_proxy(ConfigReader *reader, const Node *map) {
    const char *proxy = reader_text(reader, map, "proxy");
    need(reader, node_get(map, "proxy"), !proxy || !strchr(proxy, '@'),
         "'proxy' holds a user name or a password: set https_proxy in the daemon's environment file instead");
    return str_eq(proxy, "none") ? "" : proxy;
}

static void read_flux_object(ConfigReader *reader, const Node *entry, ReceiverConfig *receiver) {
    const char *object = reader_text(reader, entry, "receiver");
    if (!object)
        return;
    Strings parts = str_split(reader->arena, object, '/');
    need(reader, node_get(entry, "receiver"),
         parts.len == 2 && is_word(parts.items[0]) && is_word(parts.items[1]),
         "'receiver' is the Receiver object as NAMESPACE/NAME");
    need(reader, entry, receiver->secret_file,
         "'receiver' needs 'secret_file', since the path derives from the token");
    need(reader, node_get(entry, "url"), !strstr(receiver->url, "/hook/"),
         "with 'receiver' the /hook/ path is derived: leave it out of 'url'");
    receiver->flux_namespace = parts.items[0];
    receiver->flux_name = parts.items[parts.len - 1];
}

static ReceiverConfig read_receiver(ConfigReader *reader, const Node *entry) {
    refuse_inline(reader, entry, receiver_secrets);
    reader_keys(
        reader, entry, "a receiver",
        WORDS("url", "name", "type", "secret_file", "receiver", "repo_url", "ca_file", "proxy", "timeout"));
    ReceiverConfig receiver = {.url = reader_required(reader, entry, "url")};
    reader_web_url(reader, entry, "url");
    receiver.name = read_word(reader, entry, "name");
    receiver.secret_file = secret_path(reader, entry, "secret_file");
    receiver.type = reader_choice(reader, entry, "type", receiver_type_names,
                                  receiver.secret_file ? RECEIVER_GENERIC_HMAC : RECEIVER_GENERIC);
    need(reader, entry,
         receiver.secret_file || receiver.type == RECEIVER_GENERIC || receiver.type == RECEIVER_ARGOCD,
         "this type of receiver needs 'secret_file', the file that holds the Receiver's token");
    receiver.ca_file = reader_path(reader, entry, "ca_file");
    receiver.proxy = read_proxy(reader, entry);
    receiver.timeout = read_timeout(reader, entry, SECONDS(15));
    read_flux_object(reader, entry, &receiver);
    const char *repo_url = reader_text(reader, entry, "repo_url");
    bool is_argo = receiver.type == RECEIVER_ARGOCD;
    need(reader, node_get(entry, "repo_url"), !repo_url || is_argo, "'repo_url' is only for the type argocd");
    need(reader, node_get(entry, "receiver"), !receiver.flux_name || !is_argo,
         "'receiver' is Flux's, and not for the type argocd");
    if (repo_url)
        vec_push(reader->arena, &receiver.repo_urls, repo_url);
    return receiver;
}

/* Returns the receiver's host, with a number if an earlier receiver has that host. */
static const char *default_name(Arena *arena, const ReceiverConfig *receiver, const Map *taken) {
    Address address;
    address_parse(arena, receiver->url, &address);
    const char *host = address_authority(arena, &address), *name = host;
    for (int number = 2; map_has(taken, name); number++)
        name = str_format(arena, "%s#%d", host, number);
    return name;
}

static void read_receivers(ConfigReader *reader, const Node *mirror_entry, MirrorConfig *mirror) {
    Map names = {0};
    const Nodes *entries = reader_list(reader, mirror_entry, "notify");
    vec_each (entry, entries) {
        ReceiverConfig receiver = read_receiver(reader, entry);
        if (receiver.repo_urls.len == 0) {
            vec_push(reader->arena, &receiver.repo_urls, mirror->url);
            vec_append(reader->arena, &receiver.repo_urls, &mirror->known_as);
        }
        if (reader->failed)
            return;
        if (!receiver.name)
            receiver.name = default_name(reader->arena, &receiver, &names);
        if (!map_add(reader->arena, &names, receiver.name, entry))
            reader_fail(reader, entry, "two receivers are named '%s'", receiver.name);
        vec_push(reader->arena, &mirror->receivers, receiver);
    }
}

static const char *default_github_api(Arena *arena, const Address *address) {
    if (str_eq(address->host, "github.com") || str_ends(address->host, ".ghe.com"))
        return str_format(arena, "https://api.%s", address->host);
    return str_format(arena, "https://%s/api/v3", address_authority(arena, address));
}

static const GitHubAppConfig *read_github_app(ConfigReader *reader, const Node *section,
                                              const Address *address) {
    if (node_is_nil(section))
        return NULL;
    reader_keys(reader, section, "github_app", WORDS("app_id", "installation_id", "private_key", "api_url"));
    GitHubAppConfig *app = NEW(reader->arena, GitHubAppConfig);
    app->app_id = required_word(reader, section, "app_id");
    app->installation_id = required_word(reader, section, "installation_id");
    reader_required(reader, section, "private_key");
    app->private_key = secret_path(reader, section, "private_key");
    app->api_url = reader_web_url(reader, section, "api_url");
    if (!app->api_url && !reader->failed)
        app->api_url = default_github_api(reader->arena, address);
    return app;
}

static const char *url_or_key(ConfigReader *reader, const Node *section, const char *key,
                              const char *in_url) {
    const char *given = reader_text(reader, section, key);
    if (given && in_url && !str_eq(given, in_url))
        reader_fail(reader, node_get(section, key), "'%s' is '%s', but the url says '%s'", key, given,
                    in_url);
    return str_or(given, in_url);
}

/* git-codecommit[-fips].REGION.amazonaws.com names its region. */
static const char *region_of(Arena *arena, const Address *address) {
    if (!address->host || !str_starts(address->host, "git-codecommit"))
        return address->region;
    Strings labels = str_split(arena, address->host, '.');
    return labels.len > 2 ? labels.items[1] : NULL;
}

static const AwsConfig *read_aws(ConfigReader *reader, const Node *section, const Address *address) {
    if (!section && address->scheme != SCHEME_CODECOMMIT)
        return NULL;
    refuse_inline(reader, section, mirror_secrets);
    reader_keys(reader, section, "aws",
                WORDS("region", "profile", "credentials_file", "config_file", "credential_process",
                      "endpoint", "source", "role_arn", "external_id"));
    AwsConfig *aws = NEW(reader->arena, AwsConfig);
    read_word(reader, section, "region");
    aws->region = url_or_key(reader, section, "region", region_of(reader->arena, address));
    aws->profile = url_or_key(reader, section, "profile", address->user);
    aws->credentials_file = reader_path(reader, section, "credentials_file");
    aws->config_file = reader_path(reader, section, "config_file");
    aws->credential_process = reader_text(reader, section, "credential_process");
    aws->source = reader_choice(reader, section, "source",
                                WORDS("keys", "web_identity", "container", "instance"), AWS_KEYS);
    need(reader, node_get(section, "source"),
         aws->source == AWS_KEYS || !(aws->profile || aws->credentials_file || aws->credential_process),
         "this 'source' takes the place of a profile, 'credentials_file' and 'credential_process'");
    aws->role_arn = reader_text(reader, section, "role_arn");
    need(reader, node_get(section, "role_arn"),
         !aws->role_arn || (str_starts(aws->role_arn, "arn:") && strstr(aws->role_arn, ":role/")),
         "'role_arn' has the form arn:aws:iam::ACCOUNT:role/NAME");
    aws->external_id = reader_text(reader, section, "external_id");
    need(reader, node_get(section, "external_id"), aws->role_arn || !aws->external_id,
         "'external_id' needs 'role_arn'");
    aws->endpoint = reader_web_url(reader, section, "endpoint");
    need(reader, section, !aws->endpoint || address->scheme == SCHEME_CODECOMMIT,
         "'endpoint' goes with a codecommit:: url; an https:// url is its own endpoint");
    return aws;
}

/* A key that the URL's transport would ignore is a mistake. */
static void refuse_unless(ConfigReader *reader, const Node *map, bool fits, const char *urls,
                          const char *const *keys) {
    for (; !fits && *keys; keys++)
        if (node_get(map, *keys))
            reader_fail(reader, node_get(map, *keys), "'%s' applies only to %s urls", *keys, urls);
}

static void read_password(ConfigReader *reader, const Node *section, Credentials *credentials) {
    const char *token_file = secret_path(reader, section, "token_file");
    const char *password_file = secret_path(reader, section, "password_file");
    const char *username = reader_text(reader, section, "username");
    need(reader, section,
         !!token_file + !!password_file + !!credentials->github_app + !!credentials->aws <= 1,
         "give only one of 'token_file', 'password_file', 'github_app' and 'aws'");
    need(reader, section, username || !password_file, "'password_file' needs 'username'");
    need(reader, section, !username || password_file || token_file,
         "'username' needs 'password_file' or 'token_file'");
    need(reader, section, !username || !strchr(username, ':'), "'username' cannot hold a colon");
    credentials->username = str_or(username, "x-access-token");
    credentials->password_file = str_or(token_file, password_file);
}

static Credentials read_credentials(ConfigReader *reader, const Node *section, const Address *address) {
    bool web = address_is_web(address);
    refuse_inline(reader, section, mirror_secrets);
    reader_keys(
        reader, section, "credentials",
        WORDS("ssh_key", "known_hosts", "username", "password_file", "token_file", "github_app", "aws"));
    refuse_unless(reader, section, address->scheme == SCHEME_SSH, "ssh://", WORDS("ssh_key", "known_hosts"));
    refuse_unless(reader, section, web, "https://",
                  WORDS("username", "password_file", "token_file", "github_app"));
    refuse_unless(reader, section, web || address->scheme == SCHEME_CODECOMMIT,
                  "https:// and codecommit::", WORDS("aws"));
    Credentials credentials = {0};
    credentials.ssh_key = secret_path(reader, section, "ssh_key");
    credentials.known_hosts = reader_path(reader, section, "known_hosts");
    credentials.github_app = read_github_app(reader, node_get(section, "github_app"), address);
    credentials.aws = read_aws(reader, node_get(section, "aws"), address);
    read_password(reader, section, &credentials);
    return credentials;
}

static void read_url(ConfigReader *reader, const Node *entry, MirrorConfig *mirror) {
    Address *address = &mirror->address;
    mirror->url = reader_required(reader, entry, "url");
    const char *fault = address_parse(reader->arena, mirror->url, address);
    if (!fault && address_is_web(address) && strpbrk(address->path, "?#"))
        fault = "cannot have a query or a fragment";
    if (fault)
        reader_fail(reader, node_get(entry, "url"), "'url' %s%s", fault,
                    strstr(fault, "password") ? ": use credentials.token_file, or username and password_file"
                                              : "");
    else if (address->scheme == SCHEME_FILE && address->path[0] != '/')
        mirror->url = address->path = str_or(reader_path(reader, entry, "url"), "");
}

static void read_transport(ConfigReader *reader, const Node *entry, MirrorConfig *mirror) {
    const Address *address = &mirror->address;
    refuse_unless(reader, entry, address->scheme == SCHEME_SSH, "ssh://", WORDS("ssh_client", "ssh_config"));
    refuse_unless(reader, entry, address_is_web(address) || address->scheme == SCHEME_CODECOMMIT,
                  "https:// and codecommit::", WORDS("ca_file", "proxy"));
    mirror->credentials = read_credentials(reader, node_get(entry, "credentials"), address);
    mirror->ssh_client =
        reader_choice(reader, entry, "ssh_client", WORDS("auto", "builtin", "system"), SSH_AUTO);
    need(reader, entry, mirror->ssh_client != SSH_BUILTIN || mirror->credentials.ssh_key,
         "'ssh_client: builtin' needs credentials.ssh_key");
    mirror->ssh_config = reader_path(reader, entry, "ssh_config");
    need(reader, entry, mirror->ssh_client != SSH_BUILTIN || !mirror->ssh_config,
         "only the system's ssh reads 'ssh_config'");
    mirror->ca_file = reader_path(reader, entry, "ca_file");
    mirror->proxy = read_proxy(reader, entry);
    mirror->timeout = read_timeout(reader, entry, SECONDS(60));
    bool codecommit = mirror->credentials.aws || region_of(reader->arena, address);
    mirror->push_step = reader_count(reader, entry, "push_step", codecommit ? CODECOMMIT_PUSH_STEP : 0);
}

static Strings read_refs(ConfigReader *reader, const Node *entry) {
    Strings patterns = reader_strings(reader, entry, "refs");
    vec_each (pattern, &patterns) {
        const char *name = pattern + (pattern[0] == '!');
        if (!ref_is_branch_or_tag(name))
            reader_fail(reader, node_get(entry, "refs"), "'%s' must start with refs/heads/ or refs/tags/",
                        name);
    }
    return patterns;
}

/* Flux does not speak codecommit::, so it knows the repository by its https or ssh URL. */
static void add_codecommit_alias(Arena *arena, MirrorConfig *mirror) {
    const AwsConfig *aws = mirror->credentials.aws;
    if (mirror->address.scheme == SCHEME_CODECOMMIT && aws->region)
        vec_push(arena, &mirror->known_as,
                 str_format(arena, "https://%s/v1/repos/%s", codecommit_host(arena, aws->region),
                            mirror->address.path));
}

const MirrorConfig *mirror_config_read(ConfigReader *reader, const Node *entry) {
    refuse_inline(reader, entry, mirror_secrets);
    reader_keys(reader, entry, "a mirror",
                WORDS("name", "url", "known_as", "refs", "inbound", "credentials", "ssh_client", "ssh_config",
                      "ca_file", "proxy", "timeout", "push_step", "notify"));
    MirrorConfig *mirror = NEW(reader->arena, MirrorConfig);
    mirror->name = required_word(reader, entry, "name");
    read_url(reader, entry, mirror);
    if (reader->failed)
        return mirror;
    mirror->known_as = reader_strings(reader, entry, "known_as");
    mirror->refs = read_refs(reader, entry);
    mirror->merge_inbound = reader_choice(reader, entry, "inbound", WORDS("refuse", "merge"), 0) == 1;
    read_transport(reader, entry, mirror);
    add_codecommit_alias(reader->arena, mirror);
    read_receivers(reader, entry, mirror);
    return mirror;
}
