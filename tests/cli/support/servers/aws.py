"""aws.py STATE: stand-ins for STS, a container's credentials agent and an instance's metadata service.

The container and the instance hand out the session that the CodeCommit stand-in takes, and so does STS for the role
`mirror`. Its role `middle` gives a session that is good only for STS. It checks each signature with its own code.
"""

import hashlib
import hmac
import json
import re
from urllib.parse import parse_qsl

from common import WebHandler, serve

SESSION = {"AccessKeyId": "ASIDPASSING", "SecretAccessKey": "madeUpSessionSecret", "Token": "made/Up+Token=="}
MIDDLE = {"AccessKeyId": "ASIDMIDDLE", "SecretAccessKey": "madeUpMiddleSecret", "Token": "madeUpMiddleToken"}
KEYS = {"AccessKeyId": "AKIDFIRST", "SecretAccessKey": "madeUpFirstSecret", "Token": ""}
EXPIRATION = "2099-01-01T00:00:00Z"
ROLES = "/latest/meta-data/iam/security-credentials/"


class Aws(WebHandler):
    do_PUT = WebHandler.do_GET

    def signer(self, body: bytes) -> str | None:
        credential = r"(\w+)/(\d+/eu-west-1/sts/aws4_request)"
        form = rf"AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders=(.+), Signature=(\w+)"
        match = re.fullmatch(form, self.headers.get("Authorization", ""))
        known = {keys["AccessKeyId"]: keys for keys in (SESSION, MIDDLE, KEYS)}
        if not match or match[1] not in known:
            return None
        key_id, scope, names, given = match.groups()
        headers = [f"{name}:{self.headers[name]}" for name in names.split(";")]
        request = "\n".join(["POST", self.path, "", *headers, "", names, hashlib.sha256(body).hexdigest()])
        digest = hashlib.sha256(request.encode()).hexdigest()
        key = f"AWS4{known[key_id]['SecretAccessKey']}".encode()
        for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{self.headers['X-Amz-Date']}\n{scope}\n{digest}"]:
            key = hmac.digest(key, part.encode(), "sha256")
        has_token = self.headers.get("X-Amz-Security-Token", "") == known[key_id]["Token"]
        return key_id if key.hex() == given and has_token else None

    def sts(self, body: bytes) -> None:
        form = dict(parse_qsl(body.decode()))
        token, role = form.get("WebIdentityToken", ""), form["RoleArn"].partition(":role/")[2]
        by_token = form["Action"] == "AssumeRoleWithWebIdentity" and token == "madeUp+WebToken"
        caller = "web" if by_token else self.signer(body)
        keys = {"mirror": SESSION, "middle": MIDDLE}.get(role)
        if not caller or not keys:
            error = f"<Code>AccessDenied</Code><Message>not for {caller} {token}</Message>"
            return self.reply(403, f"<ErrorResponse><Error>{error}</Error></ErrorResponse>".encode())
        fields = {**keys, "SessionToken": keys["Token"], "Expiration": EXPIRATION}
        text = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items() if name != "Token")
        step = " ".join(filter(None, [f"{caller}>{role}", form.get("ExternalId")]))
        self.reply(200, f"<Response><Credentials>{text}</Credentials></Response>".encode(), step=step)

    def answer(self) -> None:
        body = self.read_body()
        session = json.dumps({**SESSION, "Expiration": EXPIRATION}).encode()
        asked = (self.command, self.path)
        has_token = self.headers.get("X-aws-ec2-metadata-token") == "madeUpMetadataToken"
        if asked == ("POST", "/"):
            self.sts(body)
        elif asked == ("GET", "/container") and self.headers.get("Authorization") == "madeUpAgentToken":
            self.reply(200, session, step="container")
        elif asked == ("PUT", "/latest/api/token") and "X-aws-ec2-metadata-token-ttl-seconds" in self.headers:
            self.reply(200, b"madeUpMetadataToken")
        elif asked == ("GET", ROLES) and has_token:
            self.reply(200, b"server\n")
        elif asked == ("GET", f"{ROLES}server") and has_token:
            self.reply(200, session, step="instance")
        else:
            self.reply(401)


serve(Aws)
