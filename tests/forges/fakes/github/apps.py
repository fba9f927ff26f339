"""Apps: their installations, their tokens and the log of their webhook."""

import time
from dataclasses import dataclass, field
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from forgehand.forges.times import iso
from tests.forges.fakes.github.core import REPO, Core, found, refuse
from tests.forges.fakes.server import Answer, route


@dataclass
class App:
    id: int
    user: dict
    pem: str
    public_key: Any
    permissions: dict
    repositories: set = field(default_factory=set)
    """Those that it is installed on. An installation has the id of their owner."""
    hook: dict | None = None


class Apps(Core):
    token_seconds = 3600

    def add_app(self, slug, permissions):
        key = rsa.generate_private_key(65537, 2048)
        form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        user = self.user(f"{slug}[bot]", "Bot")
        app = App(
            self.next_id("app"),
            user,
            key.private_bytes(*form).decode(),
            jwt.Key.load(key.public_key(), "RS256"),
            dict(permissions),
        )
        self.apps[str(app.id)] = app
        return app

    def _installation(self, app, owner):
        account = self.user(owner, "Organization")
        return {"id": account["id"], "account": account, "permissions": app.permissions, "suspended_at": None}

    @route("GET", "/app")
    def get_app(self, call):
        return {"id": call.app.id, "slug": call.user["login"].removesuffix("[bot]")}

    @route("GET", "/app/installations")
    def list_installations(self, call):
        owners = sorted({name.partition("/")[0] for name in call.app.repositories})
        return self.page(call, [self._installation(call.app, owner) for owner in owners])

    @route("GET", REPO + "/installation")
    def get_installation(self, call, owner, repo):
        found(f"{owner}/{repo}".lower() in map(str.lower, call.app.repositories))
        return self._installation(call.app, owner)

    @route("POST", "/app/installations/{installation_id}/access_tokens")
    def create_token(self, call, installation_id):
        app, owners = call.app, {str(user["id"]): user["login"] for user in self.users.values()}
        own = {name for name in app.repositories if name.startswith(f"{owners.get(installation_id)}/")}
        by_name = {name.partition("/")[2].lower(): name for name in found(own)}
        reached = {by_name.get(name.lower()) for name in call.body.get("repositories", by_name)}
        if None in reached:
            raise refuse(422, "There is at least one repository that does not exist or is not accessible.")
        wanted = call.body.get("permissions", app.permissions) | {"metadata": "read"}
        if any(app.permissions.get(name) not in (level, "write") for name, level in wanted.items()):
            raise refuse(422, "The permissions requested are not granted to this installation.")
        expires = time.time() + self.token_seconds
        token = self.token(app.user["login"], expires=expires, permissions=wanted, repositories=reached)
        return {"token": token, "expires_at": iso(expires), "permissions": wanted}

    def _log(self, app):
        url = app.hook and app.hook["config"]["url"]
        return {n: each for n, each in enumerate(self.deliveries, 1) if each.url == url and each.status is not None}

    @route("GET", "/app/hook/deliveries")
    def list_deliveries(self, call):
        log, seen = [], set()
        for number, each in self._log(call.app).items():
            guid = each.headers["X-GitHub-Delivery"]
            entry = {"id": number, "guid": guid, "delivered_at": iso(each.at), "status_code": each.status}
            log.insert(0, entry | {"redelivery": guid in seen, "event": each.headers["X-GitHub-Event"]})
            seen.add(guid)
        size = int(call.query.get("per_page", 30))
        log = [entry for entry in log if entry["id"] < int(call.query.get("cursor", 2**62))]
        link = len(log) > size and f'<{self.url}{call.path}?per_page={size}&cursor={log[size - 1]["id"]}>; rel="next"'
        return Answer(200, log[:size], {"Link": link} if link else {})

    @route("POST", "/app/hook/deliveries/{delivery_id}/attempts")
    def redeliver(self, call, delivery_id):
        each = found(self._log(call.app).get(int(delivery_id)))
        self.send_to(call.app.hook, each.headers["X-GitHub-Event"], each.content, each.headers["X-GitHub-Delivery"])
        return Answer(202, {})
