"""Sets up a project on GitLab."""

from typing import Any
from urllib.parse import quote

from forgehand.config.connectors import Actor
from forgehand.errors import Problem
from forgehand.forges.gitlab.adapter import DEVELOPER
from forgehand.forges.gitlab.addresses import PAGE, project
from forgehand.forges.gitlab.webhooks import SIGNING_PREFIX
from forgehand_cli.connecting.admin import Access, Webhook, fault_of, no_such_account

_EVENTS = ["push", "issues", "confidential_issues", "note", "confidential_note", "merge_requests", "pipeline"]


class Setup:
    def __init__(self, access: Access) -> None:
        self._http = access.http(f"{access.connector.url}/api/v4", "a Maintainer of the project, with the scope api")

    def repositories(self, owner: str) -> list[str]:
        name = quote(owner, safe="")
        if not owner:
            found = self._all("/projects", membership=True, archived=False)
        elif self._http.find(f"/groups/{name}", with_projects=False):
            found = self._all(f"/groups/{name}/projects", include_subgroups=True, with_shared=False, archived=False)
        else:
            found = self._all(f"/users/{name}/projects", archived=False)
        return [each["path_with_namespace"] for each in found]

    def _all(self, path: str, **query: Any) -> list[Any]:
        return list(self._http.items(path, per_page=PAGE, **query))

    def create_repository(self, name: str) -> None:
        owner, _, short = name.rpartition("/")
        place = {"path": short, "namespace_id": self._http.get(f"/namespaces/{quote(owner, safe='')}")["id"]}
        self._http.send("POST", "/projects", place | {"visibility": "private", "initialize_with_readme": True})

    def webhook(self, repository: str, address: str) -> Webhook | None:
        for hook in self._all(f"{project(repository)}/hooks"):
            if hook["url"] == address:
                missing = {event for event in _EVENTS if not hook[f"{event}_events"]}
                return Webhook(hook["id"], fault_of(hook["alert_status"] != "disabled", missing))
        return None

    def put_webhook(self, repository: str, address: str, secret: str, present: Webhook | None) -> None:
        """No edit turns on a webhook that GitLab has disabled, so it is replaced: the new one first."""
        hooks, signs = f"{project(repository)}/hooks", secret.startswith(SIGNING_PREFIX)
        hook = {"name": "Forgehand", "url": address, "signing_token" if signs else "token": secret}
        made = self._http.send("POST", hooks, hook | {f"{event}_events": True for event in _EVENTS})
        if signs and not made.get("signing_token_present"):
            self._http.send("DELETE", f"{hooks}/{made['id']}")
            raise Problem(f"GitLab signs webhooks only from 19.0 on. Use a webhook_secret without {SIGNING_PREFIX}.")
        if present:
            self._http.send("DELETE", f"{hooks}/{present.id}")

    def labels(self, repository: str) -> list[str]:
        return [label["name"] for label in self._all(f"{project(repository)}/labels")]

    def create_label(self, repository: str, name: str, color: str, description: str) -> None:
        label = {"name": name, "color": f"#{color}", "description": description}
        self._http.send("POST", f"{project(repository)}/labels", label)

    def has_access(self, repository: str, actor: Actor) -> bool:
        member = self._http.find(f"{project(repository)}/members/all/{self._id(actor)}")
        return bool(member and member["access_level"] >= DEVELOPER)

    def give_access(self, repository: str, actor: Actor) -> None:
        members, user = f"{project(repository)}/members", self._id(actor)
        if self._http.find(f"{members}/{user}"):
            self._http.send("PUT", f"{members}/{user}", {"access_level": DEVELOPER})
        else:
            self._http.send("POST", members, {"user_id": user, "access_level": DEVELOPER})

    def _id(self, actor: Actor) -> int:
        for user in self._http.get("/users", username=actor.username):
            return int(user["id"])
        raise no_such_account(actor)
