"""Acts as a GitHub App, with tokens that each reach one repository."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any
from urllib.parse import quote, unquote

import jwt

from forgehand.forges.addresses import repo_path
from forgehand.forges.errors import Conflict, ForgeError, NotFound
from forgehand.forges.github import redelivery
from forgehand.forges.github.access import headers
from forgehand.forges.github.addresses import PAGE, api_url
from forgehand.forges.http import Http
from forgehand.forges.times import iso, seconds
from forgehand.subjects import is_listed

PERMISSIONS = dict.fromkeys(["contents", "issues", "pull_requests"], "write") | dict.fromkeys(
    ["metadata", "checks", "statuses", "actions", "security_events", "vulnerability_alerts"], "read"
)
"""All that the adapter uses."""

_RENEW_BEFORE_SECONDS = 600
_SEARCH_LAG_SECONDS = 120
_REPOSITORY = re.compile(r"/repos/([^/]+/[^/]+)")
_TO_SEARCH = {"metadata": "read", "issues": "read", "pull_requests": "read"}


class App:
    def __init__(self, connector: str, url: str, username: str, app_id: str, key: Callable[[], str]) -> None:
        self._who = f"{username} on the connector {connector}"
        self._id, self._key = app_id, key
        self._tokens: dict[tuple[str, str], tuple[str, float]] = {}
        self._connect = partial(Http, connector, username, api_url(url))
        self.as_app = self._connect(lambda _: headers(self._jwt()))
        """For the calls about the App itself, such as where it is installed."""
        self._installations: dict[int, Http] = {}
        self.http = self._connect(self._authorize, self._tokens.clear)

    def user(self) -> Any:
        slug = self.as_app.get("/app")["slug"]
        installation = next(self._active_installations(), None)
        if not installation:
            raise ForgeError(f"The App {self._who} is installed nowhere. Install it on the repositories.")
        return self._across(installation).get(f"/users/{quote(f'{slug}[bot]')}")

    def git_token(self, repository: str, write: bool) -> str:
        return self._token(repository, "write" if write else "read")

    def updated(self, repositories: list[str], since: float) -> Iterator[Any]:
        # An App has no list across repositories, so it searches. The index is a little behind.
        for installation in self._installations_on(repositories):
            owner = installation["account"].get("login", "")
            for kind in ("issue", "pr"):
                query = f"user:{owner} is:{kind} updated:>={iso(since - _SEARCH_LAG_SECONDS)}"
                for page in self._across(installation).pages("/search/issues", q=query, sort="updated", per_page=PAGE):
                    yield from page["items"]

    def repositories(self, patterns: list[str]) -> Iterator[Any]:
        for installation in self._installations_on(patterns):
            for page in self._across(installation).pages("/installation/repositories", per_page=PAGE):
                yield from page["repositories"]

    def redeliver(self) -> int:
        # An App need not have a webhook of its own.
        with suppress(NotFound):
            return redelivery.redeliver(self.as_app)
        return 0

    def _active_installations(self) -> Iterator[Any]:
        return (each for each in self.as_app.items("/app/installations", per_page=PAGE) if not each["suspended_at"])

    def _installations_on(self, patterns: list[str]) -> Iterator[Any]:
        owners = [pattern.partition("/")[0] for pattern in patterns]
        return (each for each in self._active_installations() if is_listed(each["account"].get("login", ""), owners))

    def _across(self, installation: Any) -> Http:
        """Reads issues, and nothing else, in all the repositories of one owner."""
        number = installation["id"]

        def authorize(_: str) -> dict[str, str]:
            return headers(self._kept((str(number), "search"), lambda: self._issue(number, permissions=_TO_SEARCH)))

        if number not in self._installations:
            self._installations[number] = self._connect(authorize, self._tokens.clear)
        return self._installations[number]

    def _authorize(self, path: str) -> dict[str, str]:
        found = _REPOSITORY.match(path)
        return headers(self._token(unquote(found[1]), "api")) if found else {}

    def _token(self, repository: str, purpose: str) -> str:
        return self._kept((repository.lower(), purpose), lambda: self._issue_for(repository, purpose))

    def _kept(self, key: tuple[str, str], issue: Callable[[], Any]) -> str:
        token, expires = self._tokens.get(key, ("", 0))
        if expires - time.time() < _RENEW_BEFORE_SECONDS:
            issued = issue()
            token, _ = self._tokens[key] = issued["token"], seconds(issued["expires_at"])
        return token

    def _issue_for(self, repository: str, purpose: str) -> Any:
        """A token for git can do nothing else, since it leaves for a worker."""
        installation = self.as_app.find(f"{repo_path(repository)}/installation")
        if not installation:
            raise NotFound(f"The App {self._who} is not installed on {repository}. Check the name, or install it.", 404)
        scope: dict[str, Any] = {"repositories": [repository.partition("/")[2]]}
        if purpose != "api":
            scope["permissions"] = {"contents": purpose}
        if purpose == "write" and "workflows" in installation["permissions"]:
            scope["permissions"]["workflows"] = "write"
        return self._issue(installation["id"], **scope)

    def _issue(self, installation: int, **scope: Any) -> Any:
        try:
            return self.as_app.send("POST", f"/app/installations/{installation}/access_tokens", scope)
        except Conflict as error:
            wanted = ", ".join(f"{name}={level}" for name, level in scope.get("permissions", {}).items())
            fix = f"Grant it the permission {wanted}" if wanted else "Install it on the repository"
            raise ForgeError(f"The App {self._who} was refused a token. {fix}.", 403) from error

    def _jwt(self) -> str:
        # GitHub takes ten minutes at most, by a clock that may differ from ours.
        now = int(time.time())
        try:
            return jwt.encode({"iss": self._id, "iat": now - 60, "exp": now + 480}, _loaded(self._key()), "RS256")
        except jwt.InvalidKeyError:
            raise ForgeError(
                f"The private key of {self._who} is not the text of a .pem file. "
                "Set it to the whole file and run `forgehand secrets push`.",
                401,
            ) from None


@cache
def _loaded(pem: str) -> jwt.Key:
    """Also takes a key whose line breaks became `\\n` on the way through a file of variables."""
    return jwt.Key.load(pem.replace("\\n", "\n"), "RS256")
