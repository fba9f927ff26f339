"""Writes a first `forgehand.yml`, and the secrets that come about on the way."""

import base64
import os
import re
import secrets
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from forgehand.config.connectors import HOSTED
from forgehand.config.reading import read
from forgehand.config.settings import Settings
from forgehand.forges.gitlab.webhooks import SIGNING_PREFIX

VARIABLES_FILE = "forgehand.env"
WEBHOOK_VARIABLE = "FORGEHAND_WEBHOOK_SECRET"
MODEL_VARIABLE = "FORGEHAND_MODEL_KEY"
_HEADER = "# Forgehand's settings. Secrets are only named here, so this file can be committed.\n"


@dataclass
class Answers:
    provider: str
    url: str
    repositories: list[str]
    model: str
    actors: dict[str, dict[str, Any]] = field(default_factory=dict)

    def with_token(self, actor: str, username: str) -> None:
        self.actors[actor] = {"username": username, "token": {"env": token_variable(actor)}}

    def with_app(self, actor: str, slug: str, number: int) -> None:
        self.actors[actor] = {"username": slug, "app": {"id": number, "private_key": {"env": key_variable(actor)}}}

    def text(self) -> str:
        connector = {
            "provider": self.provider,
            "url": self.url,
            "repositories": self.repositories,
            "webhook_secret": {"env": WEBHOOK_VARIABLE},
            "actors": self.actors,
        }
        model = {"provider": self.model} | ({"api_key": {"env": MODEL_VARIABLE}} if self.model == "anthropic" else {})
        settings = {"connectors": {"main": connector}, "model": model}
        return _HEADER + yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, allow_unicode=True)

    def settings(self) -> Settings:
        return read("The settings", self.text().encode(), Settings)

    def new_webhook_secret(self) -> str:
        """gitlab.com can sign its webhooks. A GitLab of one's own may be too old to."""
        if self.url == HOSTED["gitlab"]:
            return SIGNING_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
        return secrets.token_hex(32)


def token_variable(actor: str) -> str:
    return f"FORGEHAND_{actor.upper()}_TOKEN"


def key_variable(actor: str) -> str:
    return f"FORGEHAND_{actor.upper()}_KEY"


class Variables:
    """A file for a shell to source. It is only ever added to, since an App's key cannot be had a second time."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / VARIABLES_FILE

    def has(self, name: str) -> bool:
        return self.path.exists() and bool(
            re.search(rf"^export {name}=".encode(), self.path.read_bytes(), re.MULTILINE)
        )

    def set(self, name: str, value: str, note: str) -> None:
        self._add(f"# {note}\nexport {name}={shlex.quote(value)}\n")

    def leave_open(self, name: str, note: str) -> None:
        """Commented out, so that it does not empty a variable that the shell already has."""
        self._add(f"# {note}\n# export {name}=\n")

    def _add(self, lines: str) -> None:
        ignored = self.path.with_name(".gitignore")
        if not ignored.exists() or VARIABLES_FILE.encode() not in ignored.read_bytes().split():
            with ignored.open("a") as file:
                file.write(f"{chr(10) if file.tell() else ''}{VARIABLES_FILE}\n")
        with os.fdopen(os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "a") as file:
            self.path.chmod(0o600)
            file.write(f"\n{lines}" if file.tell() else lines)
