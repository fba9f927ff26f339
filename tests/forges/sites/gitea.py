"""A real Gitea."""

import time
from contextlib import nullcontext
from functools import cached_property

from forgehand_cli.children import wait_until
from tests.forges.site import ACTORS, MAINTAINER, STRANGER, Person, Site, unique


class GiteaPerson(Person):
    def call(self, method, path, body=None, **more):
        return self.request(method, f"{self.url}/api/v1/repos/{self.repository}{path}", body, **more)

    @cached_property
    def username(self):
        return self.request("GET", f"{self.url}/api/v1/user")["login"]

    def open_issue(self, title, body):
        return self.subject("issue", self.call("POST", "/issues", {"title": title, "body": body})["number"])

    def comment(self, subject, text):
        return self.call("POST", f"/issues/{subject.number}/comments", {"body": text})

    def attach(self, subject, name, content):
        comment = self.comment(subject, "See the file.")
        self.call("POST", f"/issues/comments/{comment['id']}/assets", files={"attachment": (name, content)})

    def label(self, subject, name):
        self.call("POST", f"/issues/{subject.number}/labels", {"labels": [self._label(name)]})

    def unlabel(self, subject, name):
        self.call("DELETE", f"/issues/{subject.number}/labels/{self._label(name)}")

    def _label(self, name):
        known = next((label for label in self.call("GET", "/labels") if label["name"] == name), None)
        return (known or self.call("POST", "/labels", {"name": name, "color": "#888888"}))["id"]

    def assign(self, subject, *usernames):
        self.call("PATCH", f"/issues/{subject.number}", {"assignees": usernames})

    def close(self, subject):
        self.call("PATCH", f"/issues/{subject.number}", {"state": "closed"})

    def reopen(self, subject):
        self.call("PATCH", f"/issues/{subject.number}", {"state": "open"})

    def request_review(self, subject, username):
        self.call("POST", f"/pulls/{subject.number}/requested_reviewers", {"reviewers": [username]})

    def review(self, subject, summary, remarks=()):
        comments = [{"path": path, "new_position": line, "body": text} for path, line, text in remarks]
        review = {"event": "COMMENT", "body": summary, "comments": comments}
        self.call("POST", f"/pulls/{subject.number}/reviews", review)

    def ready(self, subject):
        title = self.call("GET", f"/issues/{subject.number}")["title"]
        self.call("PATCH", f"/issues/{subject.number}", {"title": title.removeprefix("WIP: ")})

    def merge(self, subject):
        # Gitea refuses while it checks whether the pull request merges.
        url = f"{self.url}/api/v1/repos/{self.repository}/pulls/{subject.number}/merge"
        wait_until(lambda: self._http.post(url, json={"Do": "merge"}).is_success or time.sleep(0.2), "the merge", 30)

    def status(self, commit, name, state, description=""):
        state = {"passed": "success", "failed": "failure"}.get(state, state)
        self.call("POST", f"/statuses/{commit}", {"state": state, "context": name, "description": description})


class GiteaSite(Site):
    def __init__(self, gitea, provider="gitea"):
        self._gitea, prefix = gitea, provider.upper()
        settings = {
            "provider": provider,
            "url": gitea.url,
            "repositories": ["contract/*"],
            "webhook_secret": {"env": f"{prefix}_HOOK"},
            "actors": {actor: {"username": actor, "token": {"env": f"{prefix}_{actor}"}} for actor in ACTORS},
        }
        tokens = {f"{prefix}_{actor}": gitea.token(actor) for actor in ACTORS}
        super().__init__(provider, settings, tokens | {f"{prefix}_HOOK": unique("secret")})

    def new_repository(self, files, default_branch="main"):
        name = unique("contract/app")
        self._gitea.create_repository(name, files, ACTORS, default_branch)
        self._gitea.call("PATCH", f"/repos/{name}", {"private": True})
        self._gitea.token(STRANGER)
        self._gitea.call("PUT", f"/repos/{name}/collaborators/{STRANGER}", {"permission": "read"})
        return self.person(name, MAINTAINER)

    def send_webhooks(self, repository, url):
        self._gitea.add_webhook(repository, url, self.webhook_secret)

    def person(self, repository, username):
        return GiteaPerson(self.name, self._gitea.url, repository, self._gitea.token(username))


PERSON = GiteaPerson
SITES = {"gitea": lambda request, folder: nullcontext(GiteaSite(request.getfixturevalue("gitea")))}
