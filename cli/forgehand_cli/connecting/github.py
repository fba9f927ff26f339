"""Sets up a repository on GitHub. If the first actor is an App, its one webhook serves every repository."""

from functools import partial
from typing import Any
from urllib.parse import quote

from forgehand.config.connectors import Actor
from forgehand.errors import Problem
from forgehand.forges.addresses import repo_path
from forgehand.forges.errors import ForgeError
from forgehand.forges.github.access import MachineUser
from forgehand.forges.github.addresses import PAGE, api_url
from forgehand.forges.github.app import App
from forgehand.forges.github.webhooks import EVENTS
from forgehand.forges.http import Http
from forgehand_cli.connecting.admin import Access, Webhook, fault_of, no_such_account


class Setup:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._first = next(iter(access.connector.actors.values()))
        needs = "an admin of the repository, with the scope repo"
        self._http = access.http(api_url(access.connector.url), needs)

    def _all(self, path: str, **query: Any) -> list[Any]:
        return list(self._http.items(path, per_page=PAGE, **query))

    def _as(self, actor: Actor) -> Http:
        """For an App, this reaches what is the App's own and no repository."""
        who = self._access.name, self._access.connector.url, actor.username
        credential = partial(self._access.read_secret, actor.credential)
        return App(*who, actor.app.id, credential).as_app if actor.app else MachineUser(*who, credential).http

    def _is_organisation(self, owner: str) -> bool:
        return bool(self._http.get(f"/users/{quote(owner, safe='')}")["type"] == "Organization")

    def repositories(self, owner: str) -> list[str]:
        # A user's own list leaves out what is private.
        found = self._all(f"/orgs/{quote(owner)}/repos" if owner and self._is_organisation(owner) else "/user/repos")
        return [each["full_name"] for each in found if not each.get("archived")]

    def create_repository(self, name: str) -> None:
        owner, _, short = name.partition("/")
        is_own = self._http.get("/user")["login"].lower() == owner.lower()
        repository = {"name": short, "private": True, "auto_init": True}
        self._http.send("POST", "/user/repos" if is_own else f"/orgs/{quote(owner)}/repos", repository)

    def webhook(self, repository: str, address: str) -> Webhook | None:
        if self._first.app:
            config = self._as(self._first).find("/app/hook/config") or {}
            hooks = [{"id": 0, "active": True, "events": self._app()["events"], "config": config}]
        else:
            hooks = self._all(f"{repo_path(repository)}/hooks")
        for hook in hooks:
            if hook["config"].get("url") == address:
                missing = set() if "*" in hook["events"] else set(EVENTS) - set(hook["events"])
                return Webhook(hook["id"], fault_of(hook["active"], missing, hook["config"]["content_type"] == "json"))
        return None

    def _app(self) -> Any:
        return self._as(self._first).get("/app")

    def put_webhook(self, repository: str, address: str, secret: str, present: Webhook | None) -> None:
        config = {"url": address, "content_type": "json", "secret": secret, "insecure_ssl": "0"}
        hooks, hook = f"{repo_path(repository)}/hooks", {"active": True, "events": EVENTS, "config": config}
        if self._first.app:
            self._put_the_apps_webhook(config)
        elif present:
            self._http.send("PATCH", f"{hooks}/{present.id}", hook)
        else:
            self._http.send("POST", hooks, hook)

    def _put_the_apps_webhook(self, config: dict[str, str]) -> None:
        if missing := sorted(set(EVENTS) - set(self._app()["events"])):
            raise Problem(
                f"The App {self._first.username} lacks events that only its settings page can add. "
                f"Make its webhook active there, and subscribe to: {', '.join(missing)}."
            )
        self._as(self._first).send("PATCH", "/app/hook/config", config)

    def labels(self, repository: str) -> list[str]:
        return [label["name"] for label in self._all(f"{repo_path(repository)}/labels")]

    def create_label(self, repository: str, name: str, color: str, description: str) -> None:
        label = {"name": name, "color": color, "description": description}
        self._http.send("POST", f"{repo_path(repository)}/labels", label)

    def has_access(self, repository: str, actor: Actor) -> bool:
        if actor.app:
            return bool(self._as(actor).find(f"{repo_path(repository)}/installation"))
        found = self._http.find(f"{_collaborator(repository, actor)}/permission")
        return bool(found and found["permission"] in ("admin", "write"))

    def give_access(self, repository: str, actor: Actor) -> None:
        if actor.app:
            self._install(repository, actor)
        elif not self._http.find(f"/users/{quote(actor.username)}"):
            raise no_such_account(actor)
        elif invitation := self._http.send("PUT", _collaborator(repository, actor), {"permission": "push"}):
            self._as(actor).send("PATCH", f"/user/repository_invitations/{invitation['id']}")

    def _install(self, repository: str, actor: Actor) -> None:
        """Only a person in a browser can install an App; a classic token can then add repositories."""
        app, found = self._as(actor), self._http.get(repo_path(repository))
        by_hand = f"Install the App on it at {app.get('/app')['html_url']}/installations/new."
        installations = app.items("/app/installations", per_page=PAGE)
        own = next((each for each in installations if each["account"]["id"] == found["owner"]["id"]), None)
        if not own:
            raise Problem(f"{actor.username} is not installed for {found['owner']['login']}. {by_hand}")
        try:
            self._http.send("PUT", f"/user/installations/{own['id']}/repositories/{found['id']}")
        except ForgeError as error:
            raise Problem(
                f"Only an admin's classic token can add a repository to {actor.username}. {by_hand}"
            ) from error


def _collaborator(repository: str, actor: Actor) -> str:
    return f"{repo_path(repository)}/collaborators/{quote(actor.username)}"
