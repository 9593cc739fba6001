#include "remote/aws_profile.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text_file.h"
#include "remote/secret.h"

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

static void read_settings(Arena *arena, const char *text, const char *path, AwsProfile *profile) {
    Strings lines = str_split(arena, text, '\n');
    bool inside = false, nested = false;
    vec_each (raw, &lines) {
        const char *line = str_trim(arena, raw), *equals = strpbrk(line, "=:");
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

static bool read_file(Arena *arena, const char *path, bool required, AwsProfile *profile, Failure *failure) {
    if (!path || (!required && !file_exists(path)))
        return true;
    Error err = error_in(arena);
    Bytes content;
    if (!text_file_read_settings(arena, path, &content, &err))
        return fail_for_good(arena, failure, UNREADABLE_ADVICE, "aws: %s", error_format(&err));
    read_settings(arena, content.data, path, profile);
    return true;
}

bool aws_profile_read(Arena *arena, const AwsConfig *aws, const char *name, AwsProfile *profile,
                      Failure *failure) {
    *profile =
        (AwsProfile){.name = str_or(name, str_or(aws->profile, str_or(getenv("AWS_PROFILE"), "default")))};
    const char *config = shared_file(arena, aws->config_file, "AWS_CONFIG_FILE", "config");
    const char *credentials =
        shared_file(arena, aws->credentials_file, "AWS_SHARED_CREDENTIALS_FILE", "credentials");
    return read_file(arena, config, aws->config_file, profile, failure) &&
           read_file(arena, credentials, aws->credentials_file, profile, failure);
}
