"""HTTP to a forge: timeouts, retries that never repeat a write, rate limits, paging and conditional requests."""

import base64
import re
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from typing import Any

import httpx

from forgehand.forges import patience
from forgehand.forges.errors import Conflict, ForgeError, ForgeUnavailable, NotFound

_READ_TRIES = 3
_LONGEST_PAUSE = 5
_LOG_BYTES = 2 * 1024 * 1024
_REMEMBERED = 256
_LARGEST_REMEMBERED = 256 * 1024
_TOO_QUICK = re.compile(r'"code": ?"abuse"|was submitted too quickly')
"""GitHub reports some of its limits on new content as a failed validation."""

# Reading the certificates takes longer than a request, so all actors share them.
_trusted = cache(httpx.create_ssl_context)


class Http:
    def __init__(
        self,
        connector: str,
        username: str,
        api_url: str,
        authorize: Callable[[str], dict[str, str]],
        renew: Callable[[], None] | None = None,
    ) -> None:
        """`authorize` gives the headers for a request to a path. httpx drops Authorization on leaving the host.

        `renew` makes it give a new credential, for one more try after the forge has refused the last.
        """
        self._connector = connector
        self._username = username
        self._authorize = authorize
        self._renew = renew
        self._client = httpx.Client(base_url=api_url, timeout=httpx.Timeout(20, connect=5), verify=_trusted())
        self._blocked_until = 0.0
        self._remembered: OrderedDict[str, httpx.Response] = OrderedDict()

    def get(self, path: str, **query: Any) -> Any:
        return self._json(self.request("GET", path, query))

    def find(self, path: str, **query: Any) -> Any:
        """As `get`, but None for what does not exist."""
        try:
            return self.get(path, **query)
        except NotFound:
            return None

    def send(self, method: str, path: str, body: Any = None) -> Any:
        response = self.request(method, path, body=body)
        return self._json(response) if response.content else None

    def pages(self, path: str, **query: Any) -> Iterator[Any]:
        """The body of each page. Only the query of a `next` link is used, since a proxy may get its host wrong."""
        while True:
            response = self.request("GET", path, query)
            page, last = self._json(response), "next" not in response.links
            if last and isinstance(page, list) and len(page) >= int(query.get("per_page") or query.get("limit") or 1):
                # A full page keeps its ETag when another comes after it.
                self._remembered.pop(_identity(response.request), None)
            yield page
            if last:
                return
            query = dict(httpx.URL(response.links["next"]["url"]).params)

    def items(self, path: str, **query: Any) -> Iterator[Any]:
        return (item for page in self.pages(path, **query) for item in page or [])

    def download(self, path: str, limit: int) -> bytes | None:
        """The body, or None if it is longer than `limit`."""
        content = bytearray()
        for chunk in self._chunks(path):
            content += chunk
            if len(content) > limit:
                return None
        return bytes(content)

    def tail(self, path: str, limit: int = _LOG_BYTES) -> str:
        """The end of a log."""
        chunks: deque[bytes] = deque()
        size = 0
        for chunk in self._chunks(path):
            chunks.append(chunk)
            size += len(chunk)
            while size - len(chunks[0]) >= limit:
                size -= len(chunks.popleft())
        return b"".join(chunks)[-limit:].decode(errors="replace")

    def request(
        self, method: str, path: str, query: dict[str, Any] | None = None, body: Any = None, accept: str | None = None
    ) -> httpx.Response:
        given = {name: value for name, value in (query or {}).items() if value is not None}
        headers = self._authorize(path) | ({"Accept": accept} if accept else {})
        request = self._client.build_request(method, path, params=given or None, json=body, headers=headers)
        if method != "GET":
            return self._authorized(path, request)
        known = self._remembered.pop(_identity(request), None)
        if known:
            request.headers["If-None-Match"] = known.headers["etag"]
        response = self._authorized(path, request)
        if known and response.status_code == 304:
            response = known
        if "etag" in response.headers and not response.history and len(response.content) <= _LARGEST_REMEMBERED:
            self._remembered[_identity(request)] = response
            if len(self._remembered) > _REMEMBERED:
                self._remembered.popitem(last=False)
        return response

    def _json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise ForgeError(
                f"The forge of the connector {self._connector} did not answer {response.url.path} with JSON. "
                "Check its url and its provider, and that no sign-in page stands before its API."
            ) from None

    def _authorized(self, path: str, request: httpx.Request, stream: bool = False) -> httpx.Response:
        try:
            return self._exchange(request, stream)
        except ForgeError as error:
            if error.status != 401 or not self._renew:
                raise
        self._renew()
        request.headers.update(self._authorize(path) | {"Accept": request.headers["accept"]})
        return self._exchange(request, stream)

    def _chunks(self, path: str) -> Iterator[bytes]:
        request = self._client.build_request("GET", path, headers=self._authorize(path))
        with closing(self._authorized(path, request, stream=True)) as response:
            try:
                yield from response.iter_bytes()
            except httpx.RequestError as error:
                raise self._unavailable("broke off a download") from error

    def _exchange(self, request: httpx.Request, stream: bool) -> httpx.Response:
        """A failed write may have been carried out, so only one that a rate limit refused is sent again."""
        host = request.url.netloc.decode()
        if patience.has_run_out(host):
            raise self._unavailable("has stopped answering")
        for attempt in range(_READ_TRIES):
            self._respect_the_limit()
            try:
                response = self._client.send(request, stream=stream, follow_redirects=request.method == "GET")
                if response.is_success or response.status_code == 304:
                    return response
                response.read()
            except httpx.RequestError as error:
                failure = self._unavailable(
                    f"cannot be reached ({type(error).__name__}). Check its url, and that it takes calls from here"
                )
                if isinstance(error, httpx.TimeoutException) and patience.count_timeout(host):
                    break
            else:
                if (pause := _pause_asked(response)) is not None:
                    self._blocked_until = time.time() + pause
                if response.is_server_error:
                    what = f"answered {response.status_code} to {request.method} {request.url.path}"
                    failure = self._unavailable(what)
                elif pause is None:
                    raise self._refusal(request, response)
                else:
                    failure = self._unavailable(f"is limiting the rate of {self._username}'s requests")
                    continue
            if request.method != "GET":
                break
            time.sleep(0.2 * attempt)
        raise failure

    def _respect_the_limit(self) -> None:
        pause = self._blocked_until - time.time()
        if pause > _LONGEST_PAUSE:
            raise self._unavailable(f"is limiting the rate of {self._username}'s requests for {pause:.0f} more seconds")
        if pause > 0:
            time.sleep(pause)

    def _unavailable(self, what: str) -> ForgeUnavailable:
        return ForgeUnavailable(f"The forge of the connector {self._connector} {what}.")

    def _refusal(self, request: httpx.Request, response: httpx.Response) -> ForgeError:
        who = f"{self._username} on the connector {self._connector}"
        what = f"{request.method} {request.url.path}"
        status = response.status_code
        match status:
            case 301 | 302 | 307 | 308:
                message = f"{who} was sent elsewhere for {what}. Check the url, and the name of the repository."
                return ForgeError(message, status)
            case 401:
                message = f"The forge refuses the key or token of {who}. Replace it and run `forgehand secrets push`."
                return ForgeError(message, status)
            case 403:
                needed = response.headers.get("x-accepted-github-permissions")
                fix = f"Grant it the permission {needed}" if needed else "Give it write access, and its token the scope"
                return ForgeError(f"{who} may not {what}. {fix}. The forge said: {response.text[:200]}", status)
            case 404 | 410:
                return NotFound(
                    f"{who} cannot find {what}. Check that it exists and that the account has access.", status
                )
        kind = Conflict if status in (405, 409, 412, 422) else ForgeError
        return kind(f"The forge answered {status} when {who} tried {what}: {response.text[:300]}", status)


def basic(username: str, password: str) -> str:
    """The value of an Authorization header."""
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


def _identity(request: httpx.Request) -> str:
    return f"{request.url} {request.headers['accept']}"


def _pause_asked(response: httpx.Response) -> float | None:
    if response.status_code == 422 and _TOO_QUICK.search(response.text):
        return 60
    if response.status_code not in (403, 429, 503):
        return None
    if (after := response.headers.get("retry-after", "")).isdigit():
        return float(after)
    for prefix in ("x-ratelimit", "ratelimit"):
        reset = response.headers.get(f"{prefix}-reset", "")
        if response.headers.get(f"{prefix}-remaining") == "0" and reset.isdigit():
            return max(float(reset) - time.time(), 1)
    return 60 if response.status_code == 429 or "rate limit" in response.text.lower() else None
