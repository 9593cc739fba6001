/* What `custody doctor` can tell about a mirror without connecting to it. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/text_file.h"
#include "remote/login.h"
#include "remote/remote.h"
#include "remote/secret.h"
#include "remote/ssh.h"

static void note_failure(const Examination *exam, const Failure *failure) {
    exam_note(exam, HEALTH_BROKEN, failure->advice, "%s", failure->message);
}

/* `others` are the permission bits that expose the secret. */
static void check_private(const Examination *exam, const char *path, mode_t others) {
    struct stat status;
    if (path && stat(path, &status) == 0 && (status.st_mode & others))
        exam_note(exam, HEALTH_WARNING,
                  str_format(exam->arena, "chmod 600 %s", text_shell_word(exam->arena, path)),
                  "%s holds a secret, but is open to other users (mode %03o)", path, status.st_mode & 0777);
}

static void check_secret(const Examination *exam, const char *key, const char *path) {
    Failure failure;
    if (path && !secret_read(exam->arena, key, path, &failure))
        note_failure(exam, &failure);
    check_private(exam, path, S_IRWXO);
}

/* An odd one is right only if the cluster's Secret is just as odd. */
static void check_shared_secret(const Examination *exam, const char *key, const char *path) {
    Failure failure;
    Error err = error_in(exam->arena);
    if (path && !secret_read_shared(exam->arena, key, path, &failure))
        note_failure(exam, &failure);
    else if (path && !text_file_line(exam->arena, path, &err))
        exam_note(exam, HEALTH_WARNING, "unless the Receiver's token has the same, write the file anew",
                  "%s: %s", key, error_format(&err));
    check_private(exam, path, S_IRWXO);
}

static void check_readable(const Examination *exam, const char *key, const char *path) {
    if (path && access(path, R_OK) != 0)
        exam_note(exam, HEALTH_BROKEN, UNREADABLE_ADVICE, "%s: cannot read %s: %s", key, path,
                  strerror(errno));
}

static void check_ssh(const Examination *exam, const MirrorConfig *mirror) {
    SshPlan plan;
    Failure failure;
    check_readable(exam, "ssh_config", mirror->ssh_config);
    if (!ssh_plan(exam->arena, mirror, &plan, &failure)) {
        note_failure(exam, &failure);
        return;
    }
    /* The system's ssh refuses a key that even its group can read. */
    check_private(exam, mirror->credentials.ssh_key, plan.builtin ? S_IRWXO : S_IRWXG | S_IRWXO);
    /* ssh_config may give the host another name. */
    if (!plan.known.trusted.len && !plan.known.has_authority && !mirror->ssh_config)
        exam_note(exam, HEALTH_BROKEN, ssh_host_key_advice(exam->arena, &plan),
                  "known_hosts has no key for %s", plan.who);
    else
        exam_note(exam, HEALTH_OK, NULL, "connects through %s",
                  plan.builtin ? "libssh2" : "the system's ssh");
}

static void check_aws(const Examination *exam, const MirrorConfig *mirror) {
    AwsCredentials credentials;
    Failure failure;
    const char *region = aws_region(exam->arena, mirror->credentials.aws, &failure);
    if (!region || !aws_credentials(exam->arena, mirror, region, &credentials, &failure)) {
        note_failure(exam, &failure);
        return;
    }
    check_private(exam, credentials.file, S_IRWXO);
    exam_note(exam, HEALTH_OK, NULL, "signs with AWS credentials from %s", credentials.source);
}

static void check_web(const Examination *exam, const MirrorConfig *mirror) {
    const Credentials *credentials = &mirror->credentials;
    Failure failure;
    check_readable(exam, "ca_file", mirror->ca_file);
    check_secret(exam, "credentials", credentials->password_file);
    if (credentials->aws)
        check_aws(exam, mirror);
    if (credentials->github_app) {
        if (!github_app_jwt(exam->arena, credentials->github_app, clock_now(), &failure))
            note_failure(exam, &failure);
        check_private(exam, credentials->github_app->private_key, S_IRWXO);
    }
    if (mirror->address.scheme == SCHEME_HTTP && !address_is_loopback(&mirror->address))
        exam_note(exam, HEALTH_WARNING, "use an https:// or ssh:// url",
                  "commits and credentials travel unencrypted");
}

void remote_diagnose(Arena *arena, const MirrorConfig *mirror, Diagnoses *diagnoses) {
    Examination exam = {arena, diagnoses, str_format(arena, "mirror %s", mirror->name)};
    if (mirror->address.scheme == SCHEME_SSH)
        check_ssh(&exam, mirror);
    else if (mirror->address.scheme != SCHEME_FILE)
        check_web(&exam, mirror);
    vec_each (receiver, &mirror->receivers) {
        exam.subject = str_format(arena, "receiver %s of %s", receiver.name, mirror->name);
        check_shared_secret(&exam, "secret_file", receiver.secret_file);
        check_readable(&exam, "ca_file", receiver.ca_file);
    }
}
