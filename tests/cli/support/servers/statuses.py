"""statuses.py STATE TOKEN: takes commit statuses and comments for acme/fleet, as Gitea's API does.

Its one open pull request has the number 7, and goes to main.
"""

import json
import sys

from common import WebHandler, serve

REPOSITORY = "/api/v1/repos/acme/fleet/"
comments = [{"id": 1, "body": "<!-- custody --> from someone else"}]


class Statuses(WebHandler):
    def answer(self):
        body = self.read_body()
        if self.headers.get("Authorization") != f"token {sys.argv[2]}":
            return self.reply(401)
        match [self.command, *self.path.removeprefix(REPOSITORY).replace("?", "/").split("/")]:
            case ["POST", "statuses", commit]:
                self.reply(201, commit=commit, sent=json.loads(body))
            case ["GET", "pulls", query]:
                pulls = [{"number": 7, "base": {"ref": "main"}}] if query.endswith("page=1") else []
                self.reply(200, json.dumps(pulls).encode())
            case ["GET", "issues", "7", "comments"]:
                self.reply(200, json.dumps(comments).encode())
            case ["POST", "issues", "7", "comments"]:
                comments.append({"id": len(comments) + 1, **json.loads(body)})
                self.reply(201, comment=comments[-1])
            case ["PATCH", "issues", "comments", number]:
                comments[int(number) - 1].update(json.loads(body))
                self.reply(200, comment=comments[int(number) - 1])
            case _:
                self.reply(404)

    do_PATCH = answer


serve(Statuses)
