"""statuses.py STATE TOKEN: takes commit statuses for acme/fleet, as Gitea's API does."""

import json
import sys

from common import WebHandler, serve

STATUSES = "/api/v1/repos/acme/fleet/statuses/"


class Statuses(WebHandler):
    def answer(self):
        body = self.read_body()
        if self.headers.get("Authorization") != f"token {sys.argv[2]}":
            return self.reply(401)
        if self.command != "POST" or not self.path.startswith(STATUSES):
            return self.reply(404)
        self.reply(201, commit=self.path.removeprefix(STATUSES), sent=json.loads(body))


serve(Statuses)
