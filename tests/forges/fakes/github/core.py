"""Accounts, repositories, signing in, permissions and webhooks."""

import hashlib
import hmac
import itertools
import json
import re
import secrets
import time
import uuid
from dataclasses import dataclass, field

import jwt

from forgehand.forges.times import iso
from tests.forges.fakes.git import Git
from tests.forges.fakes.github.spec import spec
from tests.forges.fakes.server import Answer, FakeForge, Refusal, route

API = "/api/v3"
REPO = "/repos/{owner}/{repo}"
_PERMISSIONS = {
    "issues": "issues",
    "labels": "issues",
    "pulls": "pull_requests",
    "contents|git|compare|activity": "contents",
    "statuses|commits/{ref}/status": "statuses",
    "check-runs|commits/{ref}/check-runs": "checks",
    "actions": "actions",
    "code-scanning": "security_events",
    "dependabot": "vulnerability_alerts",
    "hooks": "repository_hooks",
}


@dataclass
class Token:
    user: dict
    expires: float = float("inf")
    permissions: dict | None = None
    """Only an installation's token has these, and the repositories that it reaches."""
    repositories: set | None = None


@dataclass
class Repository:
    id: int
    name: str
    git: Git
    default_branch: str
    roles: dict
    """`admin`, `write` or `read` by login."""
    private: bool = True
    has_drafts: bool = True
    hooks: list = field(default_factory=list)
    labels: dict = field(default_factory=dict)
    issues: dict = field(default_factory=dict)
    activity: list = field(default_factory=list)
    statuses: list = field(default_factory=list)
    check_runs: list = field(default_factory=list)
    workflow_runs: list = field(default_factory=list)
    alerts: dict = field(default_factory=dict)


def refuse(status, message, **headers):
    return Refusal(status, {"message": message, "status": str(status)}, headers)


def invalid(message):
    return Refusal(422, {"message": "Validation Failed", "errors": [{"code": "custom", "message": message}]})


def found(value):
    if not value:
        raise refuse(404, "Not Found")
    return value


def now():
    return iso(time.time())


def only(value, *names):
    return {name: value[name] for name in names if name in value}


class Core(FakeForge):
    """A route under REPO gets the `Repository` as `repo`, and `call.user` is who calls."""

    def __init__(self, folder, description="api.github.com"):
        super().__init__(folder)
        self.spec = spec(description)
        self.users, self.tokens, self.repositories, self.apps = {}, {}, {}, {}
        self._counters = {}

    def next_id(self, kind):
        """Each kind counts on its own, as on GitHub, so that ids say nothing about the order of different things."""
        return next(
            self._counters.setdefault(kind, itertools.count(int(hashlib.md5(kind.encode()).hexdigest()[:8], 16)))
        )

    def user(self, login, kind="User"):
        return self.users.setdefault(login.lower(), {"id": self.next_id("user"), "login": login, "type": kind})

    def token(self, login, **limits):
        self.tokens[value := f"ghp_{secrets.token_hex(18)}"] = Token(self.user(login), **limits)
        return value

    def add_repository(self, name, roles, files=None, default_branch="main"):
        git = Git(self.folder / name, default_branch)
        if files:
            git.set_ref(f"refs/heads/{default_branch}", git.commit(None, files, "Start"))
        self.repositories[name.lower()] = Repository(self.next_id("repository"), name, git, default_branch, roles)
        return self.repositories[name.lower()]

    def dispatch(self, call):
        if ".git/" not in call.path:
            call.path = call.path.removeprefix(API) if call.path.startswith(API) else f"/web{call.path}"
        return super().dispatch(call)

    def handle(self, call, function, parts):
        if call.route.startswith("/web/"):
            return super().handle(call, function, parts)
        operation = self.spec.operation(call.method, call.route)
        self.spec.check_request(operation, call.query, call.body)
        self.sign_in(call, operation)
        if call.route.startswith(REPO) and not call.route.endswith("/installation"):
            parts["repo"] = self._open(call, f"{parts.pop('owner')}/{parts['repo']}")
        answer = super().handle(call, function, parts)
        if call.method == "GET" and answer.status == 200:
            answer.headers["ETag"] = f'W/"{hashlib.sha256(repr(answer.body).encode()).hexdigest()}"'
            if call.headers.get("if-none-match") == answer.headers["ETag"]:
                return Answer(304, None, {"ETag": answer.headers["ETag"]})
        answer.body = self.spec.reply(operation, answer.status, answer.body)
        return answer

    def sign_in(self, call, operation):
        credential = call.headers.get("authorization", "").partition(" ")[2]
        if call.route.startswith("/app-manifests/"):
            return
        if re.fullmatch(r"/app(/.*)?|.*/installation", call.route):
            call.app = self._app_of(credential)
            call.user = call.app.user
            return
        call.token = self.live_token(credential)
        call.user = call.token.user
        if call.token.permissions is not None and not operation["x-github"]["enabledForGitHubApps"]:
            raise refuse(403, "Resource not accessible by integration")

    def live_token(self, value):
        if value not in self.tokens or self.tokens[value].expires < time.time():
            raise refuse(401, "Bad credentials")
        return self.tokens[value]

    def _app_of(self, credential):
        try:
            app = self.apps[jwt.decode(credential, options={"verify_signature": False})["iss"]]
            claims = jwt.decode(credential, app.public_key, ["RS256"], options={"require": ["iat", "exp"]})
        except (jwt.PyJWTError, KeyError):
            raise refuse(401, "A JSON web token could not be decoded") from None
        if claims["exp"] > time.time() + 600:
            raise refuse(401, "'Expiration time' claim ('exp') is too far in the future")
        return app

    def sees(self, token, repo):
        return token.user["login"] in repo.roles if token.permissions is None else repo.name in token.repositories

    def may(self, token, repo, permission, write):
        if token.permissions is None:
            return not write or repo.roles[token.user["login"]] != "read"
        return token.permissions.get(permission) in (("write",) if write else ("read", "write"))

    def _open(self, call, name):
        repo, write = found(self.repositories.get(name.lower())), call.method != "GET"
        found(self.sees(call.token, repo))
        rest = call.route.removeprefix(f"{REPO}/")
        needed = next(
            (each for paths, each in _PERMISSIONS.items() if rest.startswith(tuple(paths.split("|")))), "metadata"
        )
        anyone = call.token.permissions is None and rest.endswith(("issues", "comments", "reviews"))
        if anyone or self.may(call.token, repo, needed, write):
            return repo
        if call.token.permissions is None:
            raise refuse(403, "Must have push access to repository")
        accepted = {"X-Accepted-GitHub-Permissions": f"{needed}={'write' if write else 'read'}"}
        raise refuse(403, "Resource not accessible by integration", **accepted)

    def open_git(self, repository, password, write):
        token, repo = self.live_token(password), found(self.repositories.get(repository.lower()))
        found(self.sees(token, repo))
        if not self.may(token, repo, "contents", write):
            raise Refusal(403, b"Write access to repository not granted.")
        return repo.git, token.user

    def announce(self, repo, event, user, **payload):
        content = json.dumps(payload | {"repository": self.repository_json(repo), "sender": user}).encode()
        apps = [app for app in self.apps.values() if app.hook and repo.name in app.repositories]
        for hook in [*repo.hooks, *(app.hook for app in apps)]:
            if hook.get("active", True) and {event, "*"} & set(hook["events"]):
                self.send_to(hook, event, content, str(uuid.uuid4()))

    def send_to(self, hook, event, content, guid):
        signature = hmac.new(hook["config"]["secret"].encode(), content, "sha256").hexdigest()
        headers = {"X-GitHub-Event": event, "X-GitHub-Delivery": guid, "X-Hub-Signature-256": f"sha256={signature}"}
        self.send_webhook(hook["config"]["url"], headers, content)

    def repository_json(self, repo):
        owner, _, short = repo.name.partition("/")
        return {
            "id": repo.id,
            "name": short,
            "full_name": repo.name,
            "owner": self.user(owner, "Organization"),
            "html_url": f"{self.url}/{repo.name}",
            "private": repo.private,
            "default_branch": repo.default_branch,
            "size": 0,
        }

    @route("GET", "/user")
    def get_own_user(self, call):
        return call.user

    @route("GET", "/users/{username}")
    def get_user(self, call, username):
        return found(self.users.get(username.lower()))

    @route("GET", REPO)
    def get_repository(self, call, repo):
        return self.repository_json(repo)

    @route("GET", REPO + "/collaborators/{username}/permission")
    def get_permission(self, call, repo, username):
        role = repo.roles.get(found(self.users.get(username.lower()))["login"], "none")
        return {"permission": role, "role_name": role}
