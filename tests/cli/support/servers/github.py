"""github.py STATE CERTIFICATE ROOT APP_KEY: a stand-in for GitHub Enterprise Server.

It knows App 42 with installation 7, and checks the JWT's RSA signature by plain arithmetic.
STATE.lifetime may hold the seconds that new tokens last; removing STATE.tokens revokes them all,
and a token whose line there ends in `read-only` is answered with 403.
"""

import base64
import hashlib
import json
import secrets
import subprocess
import sys
import time
from pathlib import Path

from common import STATE, serve
from githost import GitHost

SHA256_DIGEST_INFO = bytes.fromhex("3031300d060960864801650304020105000420")
MODULUS = int(subprocess.check_output(["openssl", "rsa", "-in", sys.argv[4], "-noout", "-modulus"])[8:], 16)
TOKENS = Path(f"{STATE}.tokens")


def decode(part):
    return base64.urlsafe_b64decode(part + "=" * (-len(part) % 4))


def is_valid(jwt):
    if jwt.count(".") != 2 or set(jwt) & set("+/="):
        return False
    header, claims, signature = map(decode, jwt.split("."))
    size = (MODULUS.bit_length() + 7) // 8
    digest = SHA256_DIGEST_INFO + hashlib.sha256(jwt.rpartition(".")[0].encode()).digest()
    padded = b"\0\1".ljust(size - len(digest) - 1, b"\xff") + b"\0" + digest
    claims, now = json.loads(claims), time.time()
    return (
        pow(int.from_bytes(signature, "big"), 65537, MODULUS) == int.from_bytes(padded, "big")
        and json.loads(header)["alg"] == "RS256"
        and str(claims["iss"]) == "42"
        and claims["iat"] <= now < claims["exp"] <= now + 600
    )


class GitHub(GitHost):
    def answer(self):
        if not self.path.startswith("/api/"):
            return super().answer()
        scope = json.loads(self.read_body())["repositories"]
        if not is_valid(self.headers.get("Authorization", "").removeprefix("Bearer ")):
            return self.reply(401, b'{"message": "the JWT does not verify"}')
        if (self.command, self.path) != ("POST", "/api/v3/app/installations/7/access_tokens"):
            return self.reply(404, b'{"message": "Not Found"}')
        lifetime = Path(f"{STATE}.lifetime")
        expiry = time.time() + (int(lifetime.read_text()) if lifetime.exists() else 3600)
        token = f"ghs_{secrets.token_hex(260)}"
        with TOKENS.open("a") as file:
            print(token, expiry, *scope, file=file)
        answer = {"token": token, "expires_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(expiry))}
        self.reply(201, json.dumps(answer).encode())

    def refusal(self, user, password):
        for line in TOKENS.read_text().splitlines() if TOKENS.exists() else []:
            token, expiry, *scope = line.split()
            if (user, password) == ("x-access-token", token) and time.time() < float(expiry):
                if "read-only" in scope:
                    return 403, "Write access to repository not granted."
                return None if any(f"/{name}.git/" in self.path for name in scope) else (404, "no such repository")
        return 401, f"{password} is not a valid token"


serve(GitHub, sys.argv[2])
