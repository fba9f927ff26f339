"""The two ways to be an actor on GitHub: as a machine user, or as an App."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from forgehand.forges.github.addresses import PAGE, api_url
from forgehand.forges.http import Http
from forgehand.forges.times import iso


class Access(Protocol):
    http: Http

    def user(self) -> Any: ...

    def git_token(self, repository: str, write: bool) -> str: ...

    def updated(self, repositories: list[str], since: float) -> Iterator[Any]:
        """The issues and pull requests that changed, in these repositories at least."""

    def repositories(self, patterns: list[str]) -> Iterator[Any]:
        """Those that fit, at least."""

    def redeliver(self) -> int: ...


def headers(token: str) -> dict[str, str]:
    return {
        "Authorization": f"Bearer {token}",
        "Accept": "application/vnd.github+json",
        "X-GitHub-Api-Version": "2022-11-28",
    }


class MachineUser:
    def __init__(self, connector: str, url: str, username: str, token: Callable[[], str]) -> None:
        self._token = token

        def authorize(path: str) -> dict[str, str]:
            return headers(token()) if path.startswith(("/", f"{url}/")) else {}

        self.http = Http(connector, username, api_url(url), authorize)

    def user(self) -> Any:
        return self.http.get("/user")

    def git_token(self, repository: str, write: bool) -> str:
        return self._token()

    def updated(self, repositories: list[str], since: float) -> Iterator[Any]:
        return self.http.items("/issues", filter="all", state="all", since=iso(since), per_page=PAGE)

    def repositories(self, patterns: list[str]) -> Iterator[Any]:
        return self.http.items("/user/repos", per_page=PAGE)

    def redeliver(self) -> int:
        """Only a repository's admin may, which an actor should not be."""
        return 0
