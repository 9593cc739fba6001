"""codecommit.py STATE CERTIFICATE ROOT: a stand-in for CodeCommit in eu-west-1.

It serves ROOT/NAME.git as /v1/repos/NAME, and checks each request's signature.
"""

import calendar
import hashlib
import hmac
import re
import sys
import time

from common import serve
from githost import GitHost

SECRETS = {"AKIDLASTING": "madeUpSecret", "ASIDPASSING%made/Up+Token==": "madeUpSessionSecret"}


def signature(secret, stamp, host, path):
    scope = [stamp[:8], "eu-west-1", "codecommit", "aws4_request"]
    request = "\n".join(["GIT", path, "", f"host:{host}", "", "host", ""])
    text = "\n".join(["AWS4-HMAC-SHA256", stamp, "/".join(scope), hashlib.sha256(request.encode()).hexdigest()])
    key = f"AWS4{secret}".encode()
    for part in [*scope, text]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


class CodeCommit(GitHost):
    def refusal(self, user, password):
        stamp, _, given = password.partition("Z")
        repository = re.match(r"/v1/repos/[^/]+", self.path)
        if not repository:
            return 404, "<RepositoryDoesNotExistException/>"
        host = self.headers["Host"].partition(":")[0]
        if user not in SECRETS or given != signature(SECRETS[user], stamp, host, repository[0]):
            return 403, f"<InvalidSignatureException>{user} {password}</InvalidSignatureException>"
        if abs(calendar.timegm(time.strptime(stamp, "%Y%m%dT%H%M%S")) - time.time()) > 900:
            return 403, "<InvalidSignatureException>expired</InvalidSignatureException>"

    def repository_path(self, path):
        return re.sub(r"^/v1/repos/([^/]+)", r"/\1.git", path)


serve(CodeCommit, sys.argv[2])
