"""Sets up a repository on Gitea."""

from urllib.parse import quote

from forgehand.config.connectors import Actor
from forgehand.forges.addresses import repo_path
from forgehand.forges.gitea import labels
from forgehand.forges.gitea.paging import counted
from forgehand_cli.connecting.admin import Access, Webhook, fault_of, no_such_account


class Setup:
    events = [
        "push",
        "issues",
        "issue_assign",
        "issue_label",
        "issue_comment",
        "pull_request",
        "pull_request_label",
        "pull_request_comment",
        "pull_request_review",
        "pull_request_review_request",
        "pull_request_sync",
        "status",
    ]

    def __init__(self, access: Access) -> None:
        self._provider = access.connector.provider
        needs = "an administrator of the repository, with write access to repository, issue, organization and user"
        self._http = access.http(f"{access.connector.url}/api/v1", needs)

    def repositories(self, owner: str) -> list[str]:
        found = counted(self._http, f"/users/{quote(owner, safe='')}/repos" if owner else "/user/repos")
        return [each["full_name"] for each in found if not each["archived"] and not each["mirror"]]

    def create_repository(self, name: str) -> None:
        owner, _, short = name.partition("/")
        is_own = self._http.get("/user")["login"].lower() == owner.lower()
        repository = {"name": short, "private": True, "auto_init": True, "readme": "Default"}
        self._http.send("POST", "/user/repos" if is_own else f"/orgs/{quote(owner)}/repos", repository)

    def webhook(self, repository: str, address: str) -> Webhook | None:
        for hook in counted(self._http, f"{repo_path(repository)}/hooks"):
            if hook["config"]["url"] == address:
                # The one event for reviews is read back as one for each verdict.
                events = {event.removesuffix("_approved") for event in hook["events"]}
                is_json = hook["config"]["content_type"] == "json"
                return Webhook(hook["id"], fault_of(hook["active"], set(self.events) - events, is_json))
        return None

    def put_webhook(self, repository: str, address: str, secret: str, present: Webhook | None) -> None:
        """An edit cannot change the secret, so the webhook is replaced: the new one first, to lose no event."""
        config = {"url": address, "content_type": "json", "secret": secret}
        hook = {"type": self._provider, "active": True, "events": self.events, "config": config}
        self._http.send("POST", f"{repo_path(repository)}/hooks", hook)
        if present:
            self._http.send("DELETE", f"{repo_path(repository)}/hooks/{present.id}")

    def labels(self, repository: str) -> list[str]:
        return [label["name"] for label in labels.usable(self._http, repository).values()]

    def create_label(self, repository: str, name: str, color: str, description: str) -> None:
        label = {"name": name, "color": f"#{color}", "description": description}
        self._http.send("POST", f"{repo_path(repository)}/labels", label)

    def has_access(self, repository: str, actor: Actor) -> bool:
        writers = self._http.get(f"{repo_path(repository)}/assignees")
        return actor.username.lower() in (user["login"].lower() for user in writers)

    def give_access(self, repository: str, actor: Actor) -> None:
        if not self._http.find(f"/users/{quote(actor.username)}"):
            raise no_such_account(actor)
        self._http.send(
            "PUT", f"{repo_path(repository)}/collaborators/{quote(actor.username)}", {"permission": "write"}
        )
