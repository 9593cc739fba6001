#include "remote/aws.h"

#include "base/json.h"
#include "base/text.h"
#include "net/coprocess.h"
#include "remote/aws_profile.h"
#include "remote/aws_services.h"

/* A longer chain of source profiles is a loop. */
enum { MOST_ROLES = 8 };

/* A process must find the profile in the same files as custody. */
static Strings process_variables(Arena *arena, const AwsConfig *aws) {
    Strings variables = {0};
    if (aws->config_file)
        vec_push(arena, &variables, str_format(arena, "AWS_CONFIG_FILE=%s", aws->config_file));
    if (aws->credentials_file)
        vec_push(arena, &variables,
                 str_format(arena, "AWS_SHARED_CREDENTIALS_FILE=%s", aws->credentials_file));
    return variables;
}

/* The program's output and standard error may hold secrets, so neither is ever quoted. */
static const json_t *run_process(const AwsClient *client, const char *command_line) {
    Arena *arena = client->arena;
    Strings command = {0}, variables = process_variables(arena, client->mirror->credentials.aws);
    vec_push(arena, &command, "/bin/sh");
    vec_push(arena, &command, "-c");
    vec_push(arena, &command, command_line);
    Error err = error_in(arena);
    Coprocess *process = coprocess_start(arena, &command, &variables, client->mirror->timeout, &err);
    if (!process) {
        failure_set(arena, client->failure, false, NULL, "credential_process: %s", err.message);
        return NULL;
    }
    Buf output = buf_new(arena);
    int status = coprocess_collect(process, &output);
    const json_t *answer = json_owned(arena, json_loadb(output.data, output.len, 0, NULL));
    if (status == 0 && answer)
        return answer;
    failure_set(arena, client->failure, status == 0 || status == 126 || status == 127,
                "run it as the daemon's user to see what it says; if that works, it may need to write where "
                "the systemd unit's ReadWritePaths do not reach, as the AWS CLI does in ~/.aws",
                "credential_process %s",
                status == 0  ? "printed no JSON"
                : status < 0 ? "did not finish in time"
                             : str_format(arena, "exited with status %d", status));
    return NULL;
}

static bool from_process(const AwsClient *client, const char *command_line, AwsCredentials *credentials) {
    const json_t *answer = run_process(client, command_line);
    if (!answer)
        return false;
    if (!aws_read_json(client->arena, answer, "SessionToken", credentials) ||
        json_integer_value(json_object_get(answer, "Version")) != 1)
        return fail_for_good(client->arena, client->failure, NULL,
                             "credential_process must print Version 1, AccessKeyId and SecretAccessKey");
    credentials->source = "credential_process";
    return true;
}

static bool from_environment(AwsCredentials *credentials) {
    *credentials = (AwsCredentials){
        .key_id = getenv("AWS_ACCESS_KEY_ID"),
        .secret = getenv("AWS_SECRET_ACCESS_KEY"),
        .session_token = str_or(getenv("AWS_SESSION_TOKEN"), NULL),
        .source = "the environment",
    };
    return !str_empty(credentials->key_id) && !str_empty(credentials->secret);
}

static bool from_profile_keys(Arena *arena, const AwsProfile *profile, AwsCredentials *credentials) {
    *credentials = (AwsCredentials){
        .key_id = map_get(&profile->settings, "aws_access_key_id"),
        .secret = map_get(&profile->settings, "aws_secret_access_key"),
        .session_token = map_get(&profile->settings, "aws_session_token"),
        .source = str_format(arena, "profile %s", profile->name),
        .file = profile->secret_file,
    };
    return credentials->key_id && credentials->secret;
}

static bool from_credential_source(const AwsClient *client, const AwsProfile *profile,
                                   AwsCredentials *credentials) {
    const char *source = map_get(&profile->settings, "credential_source");
    if (str_eq(source, "Ec2InstanceMetadata"))
        return aws_from_instance(client, credentials);
    if (str_eq(source, "EcsContainer"))
        return aws_from_container(client, credentials);
    if (str_eq(source, "Environment"))
        return from_environment(credentials) ||
               fail_for_good(client->arena, client->failure, NULL,
                             "the AWS profile %s needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
                             profile->name);
    return fail_for_good(
        client->arena, client->failure,
        "give it source_profile, web_identity_token_file, or a credential_source of Environment, "
        "Ec2InstanceMetadata or EcsContainer",
        "the AWS profile %s does not say with what to assume its role", profile->name);
}

static bool from_profile(const AwsClient *client, const AwsProfile *profile, int depth,
                         AwsCredentials *credentials);

/* A source profile's own keys come before its role, so a profile may be its own source. */
static bool from_source_profile(const AwsClient *client, const char *name, int depth,
                                AwsCredentials *credentials) {
    if (depth == MOST_ROLES)
        return fail_for_good(client->arena, client->failure, "end the chain in a profile that has keys",
                             "source_profile leads in a circle through the AWS profile %s", name);
    AwsProfile source;
    return aws_profile_read(client->arena, client->mirror->credentials.aws, name, &source, client->failure) &&
           (from_profile_keys(client->arena, &source, credentials) ||
            from_profile(client, &source, depth + 1, credentials));
}

static bool from_profile_role(const AwsClient *client, const AwsProfile *profile, int depth,
                              AwsCredentials *credentials) {
    const AwsConfig *aws = client->mirror->credentials.aws;
    const Map *settings = &profile->settings;
    if (!aws->profile && !aws->config_file && !aws->credentials_file)
        return fail_for_good(
            client->arena, client->failure,
            str_format(client->arena, "to assume it, set credentials.aws.profile to %s", profile->name),
            "the AWS profile %s needs a role, and the config does not name that profile", profile->name);
    AwsRole role = {map_get(settings, "role_arn"), map_get(settings, "role_session_name"),
                    map_get(settings, "external_id"), map_get(settings, "duration_seconds")};
    const char *token_file = map_get(settings, "web_identity_token_file"),
               *source = map_get(settings, "source_profile");
    if (token_file)
        return aws_from_web_identity(client, role, token_file, credentials);
    return (source ? from_source_profile(client, source, depth, credentials)
                   : from_credential_source(client, profile, credentials)) &&
           aws_assume_role(client, role, credentials);
}

static bool from_profile(const AwsClient *client, const AwsProfile *profile, int depth,
                         AwsCredentials *credentials) {
    Arena *arena = client->arena;
    const Map *settings = &profile->settings;
    if (map_has(settings, "sso_account_id") ||
        (map_has(settings, "role_arn") && map_has(settings, "mfa_serial")))
        return fail_for_good(
            arena, client->failure,
            str_format(arena,
                       "give the server a role, or set credential_process to: aws configure "
                       "export-credentials --profile %s",
                       text_shell_word(arena, profile->name)),
            "the AWS profile %s needs a person to sign in, which custody leaves to the AWS CLI",
            profile->name);
    /* The keys beside a role_arn are another identity's, so they must not be used in its place. */
    if (map_has(settings, "role_arn"))
        return from_profile_role(client, profile, depth, credentials);
    if (from_profile_keys(arena, profile, credentials))
        return true;
    if (map_has(settings, "credential_process"))
        return from_process(client, map_get(settings, "credential_process"), credentials);
    return fail_for_good(
        arena, client->failure,
        "for the machine's own role, set credentials.aws.source to instance, container or web_identity; "
        "for keys, set credentials_file, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        "found no AWS credentials for the profile %s", profile->name);
}

static bool from_keys(AwsClient *client, AwsCredentials *credentials) {
    const AwsConfig *aws = client->mirror->credentials.aws;
    if (aws->credential_process)
        return from_process(client, aws->credential_process, credentials);
    if (!aws->profile && !aws->credentials_file && from_environment(credentials))
        return true;
    AwsProfile profile;
    if (!aws_profile_read(client->arena, aws, NULL, &profile, client->failure))
        return false;
    client->settings = profile.settings;
    return from_profile(client, &profile, 0, credentials);
}

static bool from_web_identity(const AwsClient *client, AwsCredentials *credentials) {
    AwsRole role = {.arn = getenv("AWS_ROLE_ARN"), .session_name = getenv("AWS_ROLE_SESSION_NAME")};
    const char *token_file = getenv("AWS_WEB_IDENTITY_TOKEN_FILE");
    if (str_empty(role.arn) || str_empty(token_file))
        return fail_for_good(
            client->arena, client->failure,
            "on EKS, annotate the pod's service account with its role; elsewhere, set both for the daemon",
            "a web identity needs AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE");
    return aws_from_web_identity(client, role, token_file, credentials);
}

bool aws_credentials(Arena *arena, const MirrorConfig *mirror, const char *region,
                     AwsCredentials *credentials, Failure *failure) {
    const AwsConfig *aws = mirror->credentials.aws;
    AwsClient client = {.arena = arena, .mirror = mirror, .region = region, .failure = failure};
    bool found = aws->source == AWS_INSTANCE       ? aws_from_instance(&client, credentials)
                 : aws->source == AWS_CONTAINER    ? aws_from_container(&client, credentials)
                 : aws->source == AWS_WEB_IDENTITY ? from_web_identity(&client, credentials)
                                                   : from_keys(&client, credentials);
    return found &&
           (!aws->role_arn ||
            aws_assume_role(&client, (AwsRole){.arn = aws->role_arn, .external_id = aws->external_id},
                            credentials));
}

const char *aws_region(Arena *arena, const AwsConfig *aws, Failure *failure) {
    const char *region = str_or(aws->region, str_or(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION")));
    if (str_empty(region)) {
        AwsProfile profile;
        if (!aws_profile_read(arena, aws, NULL, &profile, failure))
            return NULL;
        region = map_get(&profile.settings, "region");
    }
    /* It becomes part of a host's name. */
    if (region && !region[strspn(region, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return region;
    failure_set(arena, failure, true,
                "write the url as codecommit::REGION://REPOSITORY, or set credentials.aws.region",
                "no valid AWS region is set");
    return NULL;
}
