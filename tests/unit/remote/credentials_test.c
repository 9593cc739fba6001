#include <sys/wait.h>
#include <unistd.h>

#include "remote/aws_services.h"
#include "remote/login.h"
#include "remote/remote.h"
#include "remote/secret.h"
#include "tests/support/remote.h"

static Failure failure;

/* The password is what botocore's signer gives. */
TEST(the_codecommit_signature_equals_the_known_one) {
    assert_string_equal(codecommit_password(arena, "madeUpSecret", "us-east-1",
                                            "git-codecommit.us-east-1.amazonaws.com", "/v1/repos/demo",
                                            expiry_of(arena, "2026-01-02T04:04:05.678+01:00")),
                        "20260102T030405Z93ca47cbc2125039d0648e79942b4b31d161b127d2fee60f8e95aabb715621d3");
}

static void enter_home_without_aws(void) {
    enter_scratch_home();
    Strings names = str_split(arena,
                              "ACCESS_KEY_ID SECRET_ACCESS_KEY SESSION_TOKEN PROFILE REGION DEFAULT_REGION "
                              "CONFIG_FILE SHARED_CREDENTIALS_FILE",
                              ' ');
    vec_each (name, &names)
        unsetenv(str_format(arena, "AWS_%s", name));
    shell("mkdir .aws");
}

static const char *found(AwsConfig aws) {
    AwsCredentials credentials;
    if (!aws_credentials(arena, &(MirrorConfig){.credentials.aws = &aws, .timeout = SECONDS(30)}, "eu-west-1",
                         &credentials, &failure))
        return failure.message;
    return str_format(arena, "%s %s %s", credentials.key_id, credentials.secret,
                      str_or(credentials.session_token, "-"));
}

TEST(aws_credentials_are_found_in_the_order_of_the_aws_tools) {
    enter_home_without_aws();
    assert_string_equal(found((AwsConfig){0}), "found no AWS credentials for the profile default");
    shell("printf '[default]\\r\\naws_access_key_id=D\\r\\naws_secret_access_key = d=\\r\\n"
          "[ci]\\n; note = x\\naws_access_key_id=C\\naws_secret_access_key=c\\naws_session_token=t\\n' "
          ">.aws/credentials;"
          "printf '[profile ci]\\naws_access_key_id=OLD\\nregion = eu-west-1\\ns3 =\\n  region = other\\n' "
          ">.aws/config");
    assert_string_equal(found((AwsConfig){0}), "D d= -");
    setenv("AWS_PROFILE", "ci", 1);
    assert_string_equal(found((AwsConfig){0}), "C c t");
    assert_string_equal(aws_region(arena, &(AwsConfig){0}, &failure), "eu-west-1");
    assert_null(aws_region(arena, &(AwsConfig){.profile = "default"}, &failure));
    setenv("AWS_ACCESS_KEY_ID", "E", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "e", 1);
    assert_string_equal(found((AwsConfig){0}), "E e -");
    assert_string_equal(found((AwsConfig){.profile = "default"}), "D d= -");
}

TEST(the_keys_beside_a_role_are_not_used_in_its_place) {
    enter_home_without_aws();
    shell("printf '[default]\\nrole_arn=r\\naws_access_key_id=D\\naws_secret_access_key=d\\n' >.aws/config");
    assert_contains(found((AwsConfig){0}), "needs a role");
    assert_contains(failure.advice, "set credentials.aws.profile to default");
}

TEST(only_https_may_lead_a_containers_token_off_the_machine) {
    assert_true(aws_is_container_url(arena, "http://127.0.0.1:80/a"));
    assert_true(aws_is_container_url(arena, "http://[::1]/a"));
    assert_true(aws_is_container_url(arena, "https://example.org/a"));
    assert_false(aws_is_container_url(arena, "http://example.org/a"));
    assert_false(aws_is_container_url(arena, "http://127.example.org/a"));
    assert_false(aws_is_container_url(arena, "http://127.0.0.1@example.org/a"));
    assert_false(aws_is_container_url(arena, "file:///a"));
}

/* The signature is what botocore's signer gives. */
TEST(the_sts_signature_equals_the_known_one) {
    AwsCredentials signer = {.key_id = "K", .secret = "madeUpSecret", .session_token = "made/Up+Token=="};
    Strings headers = sts_headers(arena, &signer, "eu-west-1", "https://sts.example.org:8443",
                                  "Action=AssumeRole", expiry_of(arena, "2026-01-02T03:04:05Z"));
    assert_string_equal(headers.items[headers.len - 1],
                        "Authorization: AWS4-HMAC-SHA256 Credential=K/20260102/eu-west-1/sts/aws4_request, "
                        "SignedHeaders=host;x-amz-date;x-amz-security-token, "
                        "Signature=8869fbd5377fae61876f69c8a5430d3ad942f5aec7fb6c37201df8df0d6a7119");
}

TEST(a_credential_process_is_run_and_never_quoted) {
    enter_home_without_aws();
    shell("echo '{\"Version\":1,\"AccessKeyId\":\"P\",\"SecretAccessKey\":\"p\",\"SessionToken\":\"t\"}' "
          ">answer;"
          "printf '[default]\\ncredential_process = cat - answer\\n' >.aws/config");
    assert_string_equal(found((AwsConfig){0}), "P p t");
    assert_string_equal(found((AwsConfig){.credential_process = "cat answer; cat answer >&2; exit 3"}),
                        "credential_process exited with status 3");
    assert_false(failure.permanent);
    assert_string_equal(found((AwsConfig){.credential_process = "echo s3cret"}),
                        "credential_process printed no JSON");
    assert_string_equal(
        found((AwsConfig){.config_file = "elsewhere",
                          .credential_process = "test $AWS_CONFIG_FILE = elsewhere && cat answer"}),
        "P p t");
    assert_contains(found((AwsConfig){.credential_process = "echo {}"}), "must print Version 1");
    AwsCredentials credentials;
    assert_false(aws_credentials(
        arena,
        &(MirrorConfig){.credentials.aws = &(AwsConfig){.credential_process = "exec sleep 600"},
                        .timeout = 50},
        "eu-west-1", &credentials, &failure));
    assert_string_equal(failure.message, "credential_process did not finish in time");
}

TEST(a_token_outlives_the_job_that_bought_it_but_not_its_time) {
    TokenCache *cache =
        token_cache_new(arena, &(MirrorConfig){.credentials.github_app = NEW(arena, GitHubAppConfig)});
    pid_t job = fork();
    if (job == 0) {
        token_cache_put(arena, cache, "app", "token", clock_now() + HOURS(1));
        _exit(0);
    }
    waitpid(job, NULL, 0);
    assert_string_equal(token_cache_get(arena, cache, "app"), "token");
    assert_null(token_cache_get(arena, cache, "another app"));
    token_cache_put(arena, cache, "app", "token", clock_now());
    assert_null(token_cache_get(arena, cache, "app"));
}

TEST(a_shared_secret_loses_one_final_line_break_and_nothing_else) {
    enter_scratch_home();
    shell("printf ' a \\n\\n' >two; printf 'a\\r\\n' >dos; echo >empty");
    assert_string_equal(secret_read_shared(arena, "key", "two", &failure), " a \n");
    assert_string_equal(secret_read_shared(arena, "key", "dos", &failure), "a");
    assert_null(secret_read_shared(arena, "key", "empty", &failure));
    assert_string_equal(failure.message, "key: empty is empty");
}

TEST(a_token_that_cannot_be_right_is_refused_with_its_file_and_the_cause) {
    static const char *const cases[][2] = {
        {"a b\\r\\n\\n", "a b"},
        {"\\357\\273\\277a", "key: f starts with a byte order mark; save it as UTF-8 without one"},
        {"\\377\\376a\\0", "key: f is UTF-16 with a byte order mark; save it as UTF-8 without one"},
        {"a\\0b", "key: f is not text"},
        {" \\n", "key: f is empty"},
        {"a\\r\\nb\\n", "key: f has more than one line"},
        {"\\033[200~a", "key: f holds the control character 0x1b"},
        {"a\\342\\200\\213", "key: f holds a zero-width space, which an editor does not show"},
    };
    enter_scratch_home();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell("printf '%s' >f", cases[i][0]);
        const char *token = secret_read(arena, "key", "f", &failure);
        assert_string_equal(token ? token : failure.message, cases[i][1]);
    }
}

TEST(an_aws_file_may_have_a_byte_order_mark_and_colons) {
    enter_home_without_aws();
    shell("printf '\\357\\273\\277[default]\\naws_access_key_id: D\\naws_secret_access_key = d:=\\n' "
          ">.aws/config");
    assert_string_equal(found((AwsConfig){0}), "D d:= -");
}

static const char *diagnosis_of(const char *keys) {
    const MirrorConfig *mirror = mirror_from("{name: m, %s}", keys);
    assert_ok(mirror);
    Diagnoses diagnoses = {0};
    remote_diagnose(arena, mirror, &diagnoses);
    Strings lines = {0};
    vec_each (diagnosis, &diagnoses)
        vec_push(arena, &lines,
                 str_format(arena, "%s: %s", WORDS("ok", "warning", "broken")[diagnosis.health],
                            diagnosis.message));
    return str_join(arena, &lines, "\n");
}

#define SSH_WITH(key, hosts)                                                                                 \
    "url: 'git@example.org:f', credentials: {ssh_key: " key ", known_hosts: " hosts "}"

TEST(doctor_finds_what_is_wrong_with_the_files) {
    enter_scratch_home();
    shell("ssh-keygen -q -t ed25519 -N '' -f key; ssh-keygen -q -t ed25519 -a 1 -N phrase -f locked;"
          "echo example.org $(cat key.pub) >hosts; echo t >open; chmod 644 open");
    assert_string_equal(diagnosis_of(SSH_WITH("key", "hosts")), "ok: connects through libssh2");
    assert_string_equal(diagnosis_of(SSH_WITH("key", "open")),
                        "broken: known_hosts has no key for example.org");
    assert_string_equal(diagnosis_of(SSH_WITH("key.pub", "hosts")),
                        "broken: ssh_key: key.pub holds no private key");
    assert_string_equal(diagnosis_of(SSH_WITH("locked", "hosts")),
                        "broken: ssh_key: locked has a passphrase");
    assert_string_equal(diagnosis_of("url: 'http://example.org/f', credentials: {token_file: open}"),
                        "warning: open holds a secret, but is open to other users (mode 644)\n"
                        "warning: commits and credentials travel unencrypted");
    assert_contains(diagnosis_of("url: /m, notify: [{url: 'http://a', secret_file: gone}]"),
                    "broken: secret_file: ");
    assert_contains(diagnosis_of("url: 'https://a/f', credentials: {github_app: {app_id: 1, installation_id: "
                                 "1, private_key: key}}"),
                    "broken: private_key: key holds no RSA private key");
}

RUN_TESTS(UNIT_TEST(the_codecommit_signature_equals_the_known_one),
          UNIT_TEST(aws_credentials_are_found_in_the_order_of_the_aws_tools),
          UNIT_TEST(the_keys_beside_a_role_are_not_used_in_its_place),
          UNIT_TEST(only_https_may_lead_a_containers_token_off_the_machine),
          UNIT_TEST(the_sts_signature_equals_the_known_one),
          UNIT_TEST(a_credential_process_is_run_and_never_quoted),
          UNIT_TEST(a_token_outlives_the_job_that_bought_it_but_not_its_time),
          UNIT_TEST(a_shared_secret_loses_one_final_line_break_and_nothing_else),
          UNIT_TEST(a_token_that_cannot_be_right_is_refused_with_its_file_and_the_cause),
          UNIT_TEST(an_aws_file_may_have_a_byte_order_mark_and_colons),
          UNIT_TEST(doctor_finds_what_is_wrong_with_the_files))
