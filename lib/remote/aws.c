#include "remote/aws.h"

#include <ctype.h>

#include "base/file.h"
#include "base/json.h"
#include "base/map.h"
#include "net/coprocess.h"
#include "remote/secret.h"

typedef struct {
    const char *name;
    Map settings;
    const char *secret_file;
} Profile;

static const char *shared_file(Arena *arena, const char *configured, const char *variable, const char *name) {
    const char *home = getenv("HOME");
    const char *usual = str_empty(home) ? NULL : str_format(arena, "%s/.aws/%s", home, name);
    return str_or(configured, str_or(getenv(variable), usual));
}

/* The config file calls a section [profile NAME]; the credentials file, and both for the default, [NAME]. */
static bool opens_section(Arena *arena, const char *line, const char *name) {
    const char *title = str_trim(arena, str_copy_n(arena, line + 1, strcspn(line + 1, "]")));
    return str_eq(str_trim(arena, str_or(str_after(title, "profile "), title)), name);
}

static void read_settings(Arena *arena, const char *text, const char *path, Profile *profile) {
    Strings lines = str_split(arena, text, '\n');
    bool inside = false, nested = false;
    vec_each (raw, &lines) {
        const char *line = str_trim(arena, raw), *equals = strchr(line, '=');
        if (line[0] == '[') {
            inside = opens_section(arena, line, profile->name);
            nested = false;
        }
        if (!inside || !equals || strchr("#;", line[0]) || (nested && isspace((unsigned char)raw[0])))
            continue;
        const char *key = str_lower(arena, str_trim(arena, str_copy_n(arena, line, equals - line)));
        const char *value = str_trim(arena, equals + 1);
        /* "s3 =" opens indented settings that are for one service. */
        nested = !*value;
        if (*value)
            map_put(arena, &profile->settings, key, value);
        if (str_eq(key, "aws_secret_access_key"))
            profile->secret_file = path;
    }
}

static bool read_file(Arena *arena, const char *path, bool required, Profile *profile, Failure *failure) {
    if (!path || (!required && !file_exists(path)))
        return true;
    Error err = error_in(arena);
    Bytes content;
    if (!file_read(arena, path, &content, &err))
        return fail_for_good(arena, failure, UNREADABLE_ADVICE, "aws: %s", error_format(&err));
    read_settings(arena, content.data, path, profile);
    return true;
}

static bool read_profile(Arena *arena, const AwsConfig *aws, Profile *profile, Failure *failure) {
    *profile = (Profile){.name = str_or(aws->profile, str_or(getenv("AWS_PROFILE"), "default"))};
    const char *config = shared_file(arena, aws->config_file, "AWS_CONFIG_FILE", "config");
    const char *credentials =
        shared_file(arena, aws->credentials_file, "AWS_SHARED_CREDENTIALS_FILE", "credentials");
    return read_file(arena, config, aws->config_file, profile, failure) &&
           read_file(arena, credentials, aws->credentials_file, profile, failure);
}

/* The program's output and standard error may hold secrets, so neither is ever quoted. */
static const json_t *run_process(Arena *arena, const char *command_line, Millis timeout, Failure *failure) {
    Strings command = {0};
    vec_push(arena, &command, "/bin/sh");
    vec_push(arena, &command, "-c");
    vec_push(arena, &command, command_line);
    Error err = error_in(arena);
    Coprocess *process = coprocess_start(arena, &command, &(Strings){0}, timeout, &err);
    if (!process) {
        failure_set(arena, failure, false, NULL, "credential_process: %s", err.message);
        return NULL;
    }
    Buf output = buf_new(arena);
    int status = coprocess_collect(process, &output);
    const json_t *answer = json_owned(arena, json_loadb(output.data, output.len, 0, NULL));
    if (status == 0 && answer)
        return answer;
    failure_set(arena, failure, status == 0 || status == 126 || status == 127,
                "run it as the daemon's user to see what it says", "credential_process %s",
                status == 0  ? "printed no JSON"
                : status < 0 ? "did not finish in time"
                             : str_format(arena, "exited with status %d", status));
    return NULL;
}

static bool from_process(Arena *arena, const char *command_line, Millis timeout, AwsCredentials *credentials,
                         Failure *failure) {
    const json_t *answer = run_process(arena, command_line, timeout, failure);
    if (!answer)
        return false;
    const char *expiration = json_string_value(json_object_get(answer, "Expiration"));
    *credentials = (AwsCredentials){
        .key_id = json_string_value(json_object_get(answer, "AccessKeyId")),
        .secret = json_string_value(json_object_get(answer, "SecretAccessKey")),
        .session_token = str_or(json_string_value(json_object_get(answer, "SessionToken")), NULL),
        .source = "credential_process",
        .usable_until = expiration ? expiry_of(arena, expiration) - MINUTES(5) : INT64_MAX,
    };
    if (json_integer_value(json_object_get(answer, "Version")) != 1 || str_empty(credentials->key_id) ||
        str_empty(credentials->secret))
        return fail_for_good(arena, failure, NULL,
                             "credential_process must print Version 1, AccessKeyId and SecretAccessKey");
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

static bool from_profile(Arena *arena, const Profile *profile, Millis timeout, AwsCredentials *credentials,
                         Failure *failure) {
    const Map *settings = &profile->settings;
    /* The keys beside a role_arn are another identity's, so they must not be used in its place. */
    if (map_has(settings, "role_arn") || map_has(settings, "sso_account_id"))
        return fail_for_good(
            arena, failure,
            str_format(arena, "set credential_process to 'aws configure export-credentials --profile %s'",
                       profile->name),
            "the AWS profile %s needs a role or single sign-on, which custody leaves to the AWS CLI",
            profile->name);
    *credentials = (AwsCredentials){
        .key_id = map_get(settings, "aws_access_key_id"),
        .secret = map_get(settings, "aws_secret_access_key"),
        .session_token = map_get(settings, "aws_session_token"),
        .source = str_format(arena, "profile %s", profile->name),
        .file = profile->secret_file,
    };
    if (credentials->key_id && credentials->secret)
        return true;
    if (map_has(settings, "credential_process"))
        return from_process(arena, map_get(settings, "credential_process"), timeout, credentials, failure);
    return fail_for_good(
        arena, failure,
        "set credentials.aws.credentials_file or credential_process, or AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY; an instance's role is not looked up",
        "found no AWS credentials for the profile %s", profile->name);
}

bool aws_credentials(Arena *arena, const AwsConfig *aws, Millis timeout, AwsCredentials *credentials,
                     Failure *failure) {
    if (aws->credential_process)
        return from_process(arena, aws->credential_process, timeout, credentials, failure);
    if (!aws->profile && !aws->credentials_file && from_environment(credentials))
        return true;
    Profile profile;
    return read_profile(arena, aws, &profile, failure) &&
           from_profile(arena, &profile, timeout, credentials, failure);
}

const char *aws_region(Arena *arena, const AwsConfig *aws, Failure *failure) {
    const char *region = str_or(aws->region, str_or(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION")));
    if (str_empty(region)) {
        Profile profile;
        if (!read_profile(arena, aws, &profile, failure))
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

const char *codecommit_password(Arena *arena, const char *secret, const char *region, const char *host,
                                const char *path, Millis now) {
    /* Unlike other AWS services, this one signs the time without its Z, and no payload. */
    const char *zulu = str_replace(arena, str_replace(arena, time_format(arena, now), "-", ""), ":", "");
    const char *scope = str_format(arena, "%.8s/%s/codecommit/aws4_request", zulu, region);
    const char *request = str_format(arena, "GIT\n%s\n\nhost:%s\n\nhost\n", path, host);
    const char *message = str_format(arena, "AWS4-HMAC-SHA256\n%.15s\n%s\n%s", zulu, scope,
                                     sha256_hex(arena, bytes_of(request)));

    Bytes key = bytes_of(str_format(arena, "AWS4%s", secret));
    Strings steps = str_split(arena, scope, '/');
    vec_each (step, &steps)
        key = hmac_sha256(arena, key, bytes_of(step));
    Bytes signature = hmac_sha256(arena, key, bytes_of(message));
    return str_format(arena, "%s%s", zulu, hex_encode(arena, signature.data, signature.len));
}
