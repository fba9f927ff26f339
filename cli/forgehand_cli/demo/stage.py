"""A Gitea and a local stack that serves it."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import yaml

from forgehand_cli.connecting.admin import Access
from forgehand_cli.connecting.changes import Wanted
from forgehand_cli.demo.gitea import ADMIN, Gitea
from forgehand_cli.local.stack import LocalStack, running_stack

ACTORS = ["smithy", "architect", "coordinator"]
CONNECTOR = "main"
SCRIPTED_KEY = {"MODEL_KEY": "a-key-for-the-scripted-model"}


@dataclass(frozen=True)
class Stage:
    gitea: Gitea
    stack: LocalStack
    webhook_secret: str
    api: httpx.Client

    def serve(self, repository: str, files: Mapping[str, str], default_branch: str = "main") -> int:
        """Makes a repository that the actors work in, and gives its webhook's id."""
        self.gitea.create_repository(repository, files, [], default_branch)
        settings = self.stack.settings
        connector = settings.connectors[CONNECTOR].model_copy(update={"url": self.gitea.url})
        access = Access(CONNECTOR, connector, self.gitea.token(ADMIN), lambda _: self.webhook_secret)
        wanted = Wanted(access, f"{self.stack.url}/webhooks/{CONNECTOR}", [settings.workflow.plan_approved_label])
        for change in wanted.changes(repository):
            change.make()
        return int(self.gitea.call("GET", f"/repos/{repository}/hooks")[0]["id"])


def scripted(url: str) -> dict[str, Any]:
    """The `model` settings for a scripted server."""
    return {"base_url": url, "api_key": {"env": "MODEL_KEY"}}


def write_settings(gitea: Gitea, folder: Path, settings: dict[str, Any]) -> tuple[Path, dict[str, str]]:
    """Adds the connector for this Gitea, and gives the file and the secrets that it names."""
    connector = {
        "provider": "gitea",
        "url": gitea.url,
        "repositories": ["*"],
        "webhook_secret": {"env": "HOOK_SECRET"},
        "actors": {actor: {"username": actor, "token": {"env": f"{actor.upper()}_TOKEN"}} for actor in ACTORS},
    }
    connectors = {CONNECTOR: connector} | settings.get("connectors", {})
    (folder / "forgehand.yml").write_text(yaml.safe_dump(settings | {"connectors": connectors}, sort_keys=False))
    tokens = {f"{actor.upper()}_TOKEN": gitea.token(actor) for actor in ACTORS}
    return folder / "forgehand.yml", tokens | {"HOOK_SECRET": secrets.token_hex(16)}


@contextmanager
def running_stage(
    gitea: Gitea,
    folder: Path,
    settings: dict[str, Any],
    variables: Mapping[str, str],
    no_sandbox: bool = False,
    is_scripted: bool = True,
) -> Iterator[Stage]:
    config, own = write_settings(gitea, folder, settings)
    with running_stack(config, folder / "stack", 0, {**variables, **own}, no_sandbox, is_scripted) as stack:
        headers = {"Authorization": f"Bearer {stack.token}"}
        with httpx.Client(base_url=f"{stack.url}/api", headers=headers, trust_env=False, timeout=60) as api:
            yield Stage(gitea, stack, own["HOOK_SECRET"], api)
