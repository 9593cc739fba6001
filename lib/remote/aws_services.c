#include "remote/aws_services.h"

#include "base/json.h"
#include "base/url.h"
#include "remote/secret.h"

#define RENEWAL_MARGIN MINUTES(5)

/* These services are on the machine's own link, so a longer silence means that there is none. */
#define LOCAL_TIMEOUT SECONDS(5)

#define ECS_AGENT "169.254.170.2"

static Millis usable_until(Arena *arena, const char *expiration) {
    return expiration ? expiry_of(arena, expiration) - RENEWAL_MARGIN : INT64_MAX;
}

bool aws_read_json(Arena *arena, const json_t *answer, const char *token_key, AwsCredentials *credentials) {
    *credentials = (AwsCredentials){
        .key_id = json_string_value(json_object_get(answer, "AccessKeyId")),
        .secret = json_string_value(json_object_get(answer, "SecretAccessKey")),
        .session_token = str_or(json_string_value(json_object_get(answer, token_key)), NULL),
        .usable_until = usable_until(arena, json_string_value(json_object_get(answer, "Expiration"))),
    };
    return !str_empty(credentials->key_id) && !str_empty(credentials->secret);
}

static const char *setting(const AwsClient *client, const char *variable, const char *key) {
    return str_or(getenv(variable), map_get(&client->settings, key));
}

/* The text of the first element of that name, or NULL. STS's answers have no attributes on these. */
static const char *element(Arena *arena, const char *xml, const char *name) {
    const char *start = strstr(xml, str_format(arena, "<%s>", name));
    if (!start)
        return NULL;
    start += strlen(name) + strlen("<>");
    return str_trim(arena, str_copy_n(arena, start, strcspn(start, "<")));
}

static void add_field(Buf *form, const char *name, const char *value) {
    if (value)
        buf_printf(form, "&%s=%s", name, url_escape(form->arena, value, ""));
}

static Buf role_form(Arena *arena, const char *action, AwsRole role) {
    Buf form = buf_new(arena);
    buf_printf(&form, "Action=%s&Version=2011-06-15", action);
    add_field(&form, "RoleArn", role.arn);
    add_field(&form, "RoleSessionName", str_or(role.session_name, "custody"));
    add_field(&form, "DurationSeconds", role.seconds);
    return form;
}

static bool sts_refused(const AwsClient *client, AwsRole role, const HttpResponse *response,
                        const Strings *secrets) {
    Arena *arena = client->arena;
    const char *code = str_or(element(arena, response->body.data, "Code"), "no credentials");
    const char *words =
        str_format(arena, "%s\n%s", code, str_or(element(arena, response->body.data, "Message"), ""));
    failure_of_status(arena, client->failure, str_format(arena, "AWS STS, asked for %s,", role.arn), response,
                      failure_quote(arena, words, secrets));
    /* These come with the status 400. A token file is renewed by whoever wrote it. */
    if (str_index(code, WORDS("Throttling", "IDPCommunicationError", "ExpiredTokenException")) >= 0)
        client->failure->permanent = false;
    if (client->failure->permanent)
        client->failure->advice =
            "check that the role's trust policy names this identity, any external id, and "
            "this machine's clock";
    return false;
}

/* `signer` may be NULL. `secret` is what the request holds that no message may repeat. */
static bool ask_sts(const AwsClient *client, AwsRole role, const Buf *form, const AwsCredentials *signer,
                    const char *secret, AwsCredentials *credentials) {
    Arena *arena = client->arena;
    const char *usual = str_format(arena, "https://%s", aws_host(arena, "sts", client->region));
    HttpRequest request = {.method = "POST",
                           .url = str_or(getenv("AWS_ENDPOINT_URL_STS"),
                                         str_or(setting(client, "AWS_ENDPOINT_URL", "endpoint_url"), usual)),
                           .body = buf_bytes(form),
                           .ca_file = client->mirror->ca_file,
                           .proxy = client->mirror->proxy,
                           .timeout = client->mirror->timeout};
    if (signer)
        request.headers = sts_headers(arena, signer, client->region, request.url, form->data, clock_now());
    vec_push(arena, &request.headers, "Content-Type: application/x-www-form-urlencoded");
    HttpResponse response;
    if (!http_ask(arena, &request, &response, client->failure))
        return false;
    const char *xml = response.body.data;
    *credentials = (AwsCredentials){
        .key_id = element(arena, xml, "AccessKeyId"),
        .secret = element(arena, xml, "SecretAccessKey"),
        .session_token = element(arena, xml, "SessionToken"),
        .source = str_format(arena, "the role %s", role.arn),
        .file = signer ? signer->file : NULL,
        .usable_until = usable_until(arena, element(arena, xml, "Expiration")),
    };
    return (response.status == 200 && !str_empty(credentials->key_id) && !str_empty(credentials->secret)) ||
           sts_refused(client, role, &response, &(Strings){&secret, 1, 1});
}

bool aws_assume_role(const AwsClient *client, AwsRole role, AwsCredentials *credentials) {
    Buf form = role_form(client->arena, "AssumeRole", role);
    add_field(&form, "ExternalId", role.external_id);
    AwsCredentials signer = *credentials;
    return ask_sts(client, role, &form, &signer, signer.session_token, credentials);
}

bool aws_from_web_identity(const AwsClient *client, AwsRole role, const char *token_file,
                           AwsCredentials *credentials) {
    const char *token = secret_read(client->arena, "the web identity token", token_file, client->failure);
    if (!token)
        return false;
    Buf form = role_form(client->arena, "AssumeRoleWithWebIdentity", role);
    add_field(&form, "WebIdentityToken", token);
    return ask_sts(client, role, &form, NULL, token, credentials);
}

/* A service on the machine's own link, which no proxy could reach. */
typedef struct {
    const AwsClient *client;
    const char *name, *advice;
} LocalService;

/* Returns the body, or NULL. It is never quoted. `header` may be NULL. */
static const char *ask_local(const LocalService *service, const char *method, const char *url,
                             const char *header) {
    const AwsClient *client = service->client;
    Arena *arena = client->arena;
    HttpRequest request = {.method = method,
                           .url = url,
                           .proxy = "",
                           .timeout = client->mirror->timeout < LOCAL_TIMEOUT ? client->mirror->timeout
                                                                              : LOCAL_TIMEOUT};
    if (header)
        vec_push(arena, &request.headers, header);
    HttpResponse response;
    if (!http_ask(arena, &request, &response, client->failure))
        client->failure->message = str_format(arena, "%s: %s", service->name, client->failure->message);
    else if (response.status != 200)
        failure_of_status(arena, client->failure, service->name, &response, NULL);
    else
        return response.body.data;
    client->failure->advice = service->advice;
    return NULL;
}

static bool fetch_credentials(const LocalService *service, const char *url, const char *header,
                              AwsCredentials *credentials) {
    Arena *arena = service->client->arena;
    const char *body = ask_local(service, "GET", url, header);
    if (!body)
        return false;
    bool complete = aws_read_json(arena, json_owned(arena, json_loads(body, 0, NULL)), "Token", credentials);
    credentials->source = service->name;
    return complete || fail_for_now(arena, service->client->failure, service->advice,
                                    "%s gave no credentials", service->name);
}

bool aws_is_container_url(Arena *arena, const char *url) {
    Address address;
    if (address_parse(arena, url, &address) || !address_is_web(&address))
        return false;
    return address.scheme == SCHEME_HTTPS || address_is_loopback(&address) ||
           str_index(address.host, WORDS(ECS_AGENT, "169.254.170.23", "fd00:ec2::23")) >= 0;
}

bool aws_from_container(const AwsClient *client, AwsCredentials *credentials) {
    Arena *arena = client->arena;
    const char *path = getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const char *url = str_empty(path) ? getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")
                                      : str_format(arena, "http://" ECS_AGENT "%s", path);
    LocalService service = {client, "the container's credentials agent",
                            "give the ECS task a role, or the pod a Pod Identity association"};
    if (str_empty(url))
        return fail_for_good(
            arena, client->failure, service.advice,
            "neither AWS_CONTAINER_CREDENTIALS_RELATIVE_URI nor AWS_CONTAINER_CREDENTIALS_FULL_URI is set");
    if (!aws_is_container_url(arena, url))
        return fail_for_good(
            arena, client->failure, NULL,
            "the container's credentials URL must be https://, or lead to this machine or to the "
            "agent of ECS or EKS");
    const char *file = getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
               *token = getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN");
    if (!str_empty(file) &&
        !(token = secret_read(arena, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", file, client->failure)))
        return false;
    return fetch_credentials(
        &service, url, str_empty(token) ? NULL : str_format(arena, "Authorization: %s", token), credentials);
}

static const char *metadata_url(const AwsClient *client, const char *path) {
    const char *mode =
        setting(client, "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE", "ec2_metadata_service_endpoint_mode");
    const char *usual =
        strcasecmp(str_or(mode, ""), "IPv6") == 0 ? "http://[fd00:ec2::254]" : "http://169.254.169.254";
    const char *given = setting(client, "AWS_EC2_METADATA_SERVICE_ENDPOINT", "ec2_metadata_service_endpoint");
    return url_join(client->arena, str_or(given, usual), path);
}

/* Only by version 2 of the protocol, which every instance has. */
bool aws_from_instance(const AwsClient *client, AwsCredentials *credentials) {
    Arena *arena = client->arena;
    if (strcasecmp(str_or(getenv("AWS_EC2_METADATA_DISABLED"), ""), "true") == 0)
        return fail_for_good(arena, client->failure, "unset it for the daemon, or choose another source",
                             "AWS_EC2_METADATA_DISABLED forbids asking the instance's metadata service");
    LocalService service = {
        client, "the instance's metadata service",
        "attach a role to the instance; for a container on it, set the metadata hop limit to 2"};
    const char *token = ask_local(&service, "PUT", metadata_url(client, "latest/api/token"),
                                  "X-aws-ec2-metadata-token-ttl-seconds: 60");
    if (!token)
        return false;
    const char *header = str_format(arena, "X-aws-ec2-metadata-token: %s", str_trim(arena, token));
    const char *roles = metadata_url(client, "latest/meta-data/iam/security-credentials/");
    const char *role = ask_local(&service, "GET", roles, header);
    return role &&
           fetch_credentials(
               &service, str_format(arena, "%s%s", roles, url_escape(arena, str_trim(arena, role), "+=,@")),
               header, credentials);
}
