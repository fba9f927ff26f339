"""Finds an instance and calls its API."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from forgehand.errors import Problem, Refused

SETTINGS_FILE = Path("forgehand.yml")
LOCAL_FOLDER = Path(".forgehand")
INSTANCE_FILE = "instance.json"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Unreachable(Problem):
    """The instance did not answer, or could not just now."""


@contextmanager
def reaching(address: str, advice: str = "Is the instance up?") -> Iterator[None]:
    try:
        yield
    except httpx.TransportError as error:
        raise Unreachable(f"{address} does not answer ({type(error).__name__}). {advice}") from None


class Client:
    def __init__(self, url: str, token: Callable[[], str]) -> None:
        self.url = url
        self._token = token
        self._http = httpx.Client(base_url=f"{url}/api", timeout=35, trust_env=not is_local(url))

    def call(self, method: str, path: str, body: object = None, **query: Any) -> Any:
        """`path` is below /api. A refusal raises a Problem in the API's own words."""
        params = {name: value for name, value in query.items() if value is not None}
        headers = {"Authorization": f"Bearer {self._token()}"}
        with reaching(self.url):
            answer = self._http.request(method, path, json=body, params=params, headers=headers)
        if answer.status_code >= 500 or answer.status_code == 429:
            raise Unreachable(f"{self.url} answered {answer.status_code}. Try again.")
        if "json" not in answer.headers.get("content-type", ""):
            raise Problem(f"{self.url} answered {answer.status_code}, and not as Forgehand does. Check the address.")
        if not answer.is_success:
            raise (Refused if answer.status_code == 409 else Problem)(answer.json().get("message", answer.text))
        return answer.json()

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, **query)

    def each(self, path: str, field: str, **query: Any) -> Iterator[Any]:
        """The items of every page."""
        while True:
            page = self.get(path, **query)
            yield from page[field]
            if not page["next"]:
                return
            query["next"] = page["next"]


def named_instance() -> tuple[str, str]:
    """The address and the token of FORGEHAND_URL, or else of the local stack in this folder. Either may be empty."""
    url, token = (os.environ.get(f"FORGEHAND_{name}", "").strip() for name in ("URL", "TOKEN"))
    local = Path(os.environ.get("FORGEHAND_DIR", LOCAL_FOLDER), INSTANCE_FILE)
    if not url and local.exists():
        running = json.loads(local.read_bytes())
        url, token = running["url"], token or running["token"]
    elif not url and "FORGEHAND_DIR" in os.environ:
        raise Problem(f"No stack runs in {local.parent}. Start one with `forgehand up`, or unset FORGEHAND_DIR.")
    return url, token


def safe_address(url: str, given_as: str) -> str:
    url = url.strip().partition("#")[0].rstrip("/")
    if not (url.startswith("https://") or (url.startswith("http://") and is_local(url))):
        raise Problem(f"{given_as} is {url}. It must begin with https://, or with http:// for this machine.")
    return url


def connect() -> Client:
    """The instance of FORGEHAND_URL; else the local one that runs in this folder; else the deployed one."""
    url, token = named_instance()
    url = safe_address(url or _deployed_url(), "FORGEHAND_URL")
    if token:
        return Client(url, lambda: token)
    from forgehand_cli.login import Login

    return Client(url, Login(url).token)


def _deployed_url() -> str:
    from forgehand.config.settings import Settings
    from forgehand_cli.account import Account

    ways = "Run `forgehand up` in this folder, or set FORGEHAND_URL to the dashboard's address."
    if not SETTINGS_FILE.exists():
        raise Problem(f"No instance was found: no stack runs here, and there is no forgehand.yml. {ways}")
    name = Settings.load(SETTINGS_FILE).name
    try:
        return Account(name).outputs["Dashboard"]
    except Problem as problem:
        raise Problem(f"No stack runs here, and no deployed one was found. {problem}\n{ways}") from None


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in _LOOPBACK
