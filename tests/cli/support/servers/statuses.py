"""statuses.py STATE TOKEN: takes commit statuses and comments for acme/fleet, as Gitea's API does.

Its open pull requests all go to main. Number 7 is from the branch topic, 8 is from a fork, and 6 takes no
comments. Nor does the commit that the fault names take a status.
"""

import json
import sys

from common import WebHandler, fault, serve

REPOSITORY = "/api/v1/repos/acme/fleet/"
PULLS = [{"number": number, "base": {"ref": "main", "repo_id": 1}, "head": {"ref": "topic", "repo_id": 1 + (number == 8)}}
         for number in (6, 7, 8)]
comments = [{"id": 1, "issue": "7", "body": "<!-- custody --> from someone else"}]


class Statuses(WebHandler):
    def answer(self):
        body = self.read_body()
        if self.headers.get("Authorization") != f"token {sys.argv[2]}":
            return self.reply(401)
        match [self.command, *self.path.removeprefix(REPOSITORY).replace("?", "/").split("/")]:
            case ["POST", "statuses", commit] if commit == fault():
                self.reply(500)
            case ["POST", "statuses", commit]:
                self.reply(201, commit=commit, sent=json.loads(body))
            case ["GET", "pulls", query]:
                self.reply(200, json.dumps(PULLS if query.endswith("page=1") else []).encode())
            case ["GET", "issues", issue, "comments"]:
                self.reply(200, json.dumps([comment for comment in comments if comment["issue"] == issue]).encode())
            case ["POST", "issues", "6", "comments"]:
                self.reply(403)
            case ["POST", "issues", issue, "comments"]:
                comments.append({"id": len(comments) + 1, "issue": issue, **json.loads(body)})
                self.reply(201, comment=comments[-1])
            case ["PATCH", "issues", "comments", number]:
                comments[int(number) - 1].update(json.loads(body))
                self.reply(200, comment=comments[int(number) - 1])
            case _:
                self.reply(404)

    do_PATCH = answer


serve(Statuses)
