"""The lists that have no Link header. Asked for no page, Gitea 1.25 sends some whole, but Forgejo only their start."""

from itertools import count
from typing import Any

from forgehand.forges.http import Http

PAGE = 50


def counted(http: Http, path: str) -> list[Any]:
    """A list that says how long it is. The count may take in entries that the actor cannot see."""
    found: list[Any] = []
    for page in count(1):
        response = http.request("GET", path, {"page": page, "limit": PAGE})
        found += (more := response.json() or [])
        if not more or len(found) >= int(response.headers["x-total-count"]):
            break
    return found


def timeline(http: Http, issue: str, inline_comments: int, since: str | None = None) -> list[Any]:
    """Inline comments are taken out after the pages are cut, so a page may be short or empty before the end."""
    found: list[Any] = []
    for page in count(1):
        found += (more := http.get(f"{issue}/timeline", since=since, page=page, limit=PAGE) or [])
        if not more and len(found) + inline_comments < page * PAGE:
            break
    return found
