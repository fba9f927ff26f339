"""Signing in, roles and webhooks: what all of the fake GitLab's routes share."""

import base64
import hmac
import json
import secrets
import time
import uuid

from tests.forges.fakes.git import Git
from tests.forges.fakes.gitlab.state import DEVELOPER, GUEST, REPORTER, Group, Project, User
from tests.forges.fakes.server import FakeForge, Refusal

API = "/api/v4"
PROJECT = API + "/projects/{project}"
_EVENT_NAMES = {
    "issue": "Issue",
    "merge_request": "Merge Request",
    "note": "Note",
    "pipeline": "Pipeline",
    "push": "Push",
}


def refuse(status, message):
    raise Refusal(status, {"message": message})


def existing(thing, what):
    return thing or refuse(404, f"404 {what} Not Found")


def required(call, *names):
    if missing := [name for name in names if name not in call.body]:
        raise Refusal(400, {"error": ", ".join(f"{name} is missing" for name in missing)})
    return [call.body[name] for name in names]


def flag(call, name):
    return {"true": True, "false": False}.get(call.query.get(name, "").lower())


def may(call, project, level):
    if project.level(call.user) < level:
        refuse(403, "403 Forbidden")


def named(things, name):
    """By id or by path, in any case."""
    return next((thing for thing in things if name.lower() in (str(thing.id), thing.path.lower())), None)


class Core(FakeForge):
    def __init__(self, folder):
        super().__init__(folder)
        self.users, self.groups, self.projects = {}, [], []
        self.tier, self.signs_webhooks = "free", True

    def user(self, username, bot=False):
        """Makes the account if it is new."""
        return self.users.setdefault(username, User(username, f"glpat-{secrets.token_hex(10)}", bot))

    def group(self, path):
        """Makes the group and those above it if they are new."""
        if not named(self.groups, path):
            self.groups.append(Group(path, self.group(path.rpartition("/")[0]) if "/" in path else None))
        return named(self.groups, path)

    def add_project(self, path, files, default_branch="main"):
        git = Git(self.folder / uuid.uuid4().hex, default_branch)
        if files:
            git.set_ref(f"refs/heads/{default_branch}", git.commit(None, files, "Start"))
        self.projects.append(
            Project(path, f"{self.url}/{path}", self.group(path.rpartition("/")[0]), git, default_branch)
        )
        return self.projects[-1]

    def project(self, name):
        return named(self.projects, name)

    def user_by_id(self, number):
        return next((user for user in self.users.values() if str(user.id) == str(number)), None)

    def handle(self, call, function, parts):
        bearer = call.headers.get("authorization", "").removeprefix("Bearer ")
        call.user = self._holder(call.headers.get("private-token") or bearer)
        if "project" in parts:
            parts["project"] = self._visible(parts["project"], call.user)
        return super().handle(call, function, parts)

    def _holder(self, token):
        user = next((user for user in self.users.values() if user.token == token), None) or refuse(
            401, "401 Unauthorized"
        )
        if user.expired:
            raise Refusal(401, {"error": "invalid_token", "error_description": "Token is expired."})
        return user

    def _visible(self, name, user):
        project = self.project(name)
        return existing(
            project and (project.visibility != "private" or project.level(user) >= GUEST) and project, "Project"
        )

    def page(self, call, items):
        return super().page(call, items, default=20)

    def open_git(self, repository, password, write):
        user = self._holder(password)
        project = self._visible(repository, user)
        if project.level(user) < (DEVELOPER if write else REPORTER):
            raise Refusal(403, b"You are not allowed to do this.")
        return project.git, user

    def notify(self, project, switch, kind, user, payload):
        about = {"id": project.id, "path_with_namespace": project.path, "web_url": project.url}
        content = json.dumps({"object_kind": kind, "user": user.json(), "project": about} | payload).encode()
        for hook in project.hooks.values():
            if hook[f"{switch}_events"] and hook["alert_status"] == "executable":
                headers = {"X-Gitlab-Event": f"{_EVENT_NAMES[kind]} Hook"} | _proof(hook, content)
                self.send_webhook(hook["url"], headers, content)


def _proof(hook, content):
    message, now = str(uuid.uuid4()), str(int(time.time()))
    headers = {"Idempotency-Key": message, "webhook-id": message, "webhook-timestamp": now}
    if hook["token"]:
        headers["X-Gitlab-Token"] = hook["token"]
    if hook["signing_token"]:
        key = base64.b64decode(hook["signing_token"].removeprefix("whsec_"))
        digest = hmac.digest(key, b".".join([message.encode(), now.encode(), content]), "sha256")
        headers["webhook-signature"] = f"v1,{base64.b64encode(digest).decode()}"
    return headers
