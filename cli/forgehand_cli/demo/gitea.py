"""A throwaway Gitea on loopback."""

import base64
import secrets
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from string import Template
from typing import Any

import httpx

from forgehand.errors import Problem
from forgehand_cli import children, programs
from forgehand_cli.connecting.gitea import Setup

ADMIN = "maintainer"
EVENTS = Setup.events


class Gitea:
    def __init__(self, url: str, password: str) -> None:
        self.url = url
        self.password = password
        """Every account's."""
        self._http = httpx.Client(base_url=f"{url}/api/v1", trust_env=False, timeout=60)
        self._tokens: dict[str, str] = {}

    def token(self, username: str) -> str:
        """Makes the account if it is new."""
        if username not in self._tokens:
            if username != ADMIN:
                user = {"username": username, "email": f"{username}@example.invalid", "password": self.password}
                self.call("POST", "/admin/users", user | {"must_change_password": False})
            wanted = {"name": "demo", "scopes": ["all"]}
            made = self._http.post(f"/users/{username}/tokens", json=wanted, auth=(username, self.password))
            self._tokens[username] = made.raise_for_status().json()["sha1"]
        return self._tokens[username]

    def call(self, method: str, path: str, body: Any = None, user: str = ADMIN, **request: Any) -> Any:
        headers = {"Authorization": f"token {self.token(user)}"}
        response = self._http.request(method, path, json=body, headers=headers, **request)
        if response.is_error:
            raise Problem(f"Gitea answered {response.status_code} to {method} {path}: {response.text[:300]}")
        return response.json() if response.content and "json" in response.headers["content-type"] else response.text

    def create_repository(
        self, name: str, files: Mapping[str, str], writers: list[str], default_branch: str = "main"
    ) -> None:
        owner, _, short = name.partition("/")
        if owner not in (org["username"] for org in self.call("GET", "/orgs")):
            self.call("POST", "/orgs", {"username": owner})
        self.call("POST", f"/orgs/{owner}/repos", {"name": short, "default_branch": default_branch})
        if files:
            encoded = {path: base64.b64encode(text.encode()).decode() for path, text in files.items()}
            changes = [{"operation": "create", "path": path, "content": content} for path, content in encoded.items()]
            self.call("POST", f"/repos/{name}/contents", {"message": "Start", "files": changes})
        for writer in writers:
            self.token(writer)
            self.call("PUT", f"/repos/{name}/collaborators/{writer}", {"permission": "write"})

    def add_webhook(self, repository: str, url: str, secret: str) -> int:
        config = {"url": url, "content_type": "json", "secret": secret}
        hook = {"type": "gitea", "active": True, "events": EVENTS, "config": config}
        return int(self.call("POST", f"/repos/{repository}/hooks", hook)["id"])


@contextmanager
def running_gitea(folder: Path) -> Iterator[Gitea]:
    port, password = children.free_port(), secrets.token_urlsafe(9)
    (folder / "custom/conf").mkdir(parents=True)
    settings = Template(Path(__file__).with_name("app.ini").read_text())
    (folder / "custom/conf/app.ini").write_text(settings.substitute(port=port))
    gitea, variables = [str(programs.program("gitea")), "-w", str(folder)], children.environment(HOME=str(folder))
    account = [f"--username={ADMIN}", f"--email={ADMIN}@example.invalid", f"--password={password}", "--admin"]
    for command in (["migrate"], ["admin", "user", "create", *account, "--must-change-password=false"]):
        subprocess.run([*gitea, *command], env=variables, check=True, capture_output=True)
    url = f"http://127.0.0.1:{port}"
    with children.server([*gitea, "web"], variables, folder / "gitea.log", f"{url}/api/healthz"):
        yield Gitea(url, password)
