"""A webhook is only a hint that something changed; the router reads the truth back from the forge."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from forgehand.subjects import Subject

HINT = "hint"

Headers = Mapping[str, str]
"""By lower-case name."""


@dataclass(frozen=True)
class Hint:
    kind: str
    """The kind of event that the payload suggests."""
    subject: Subject
    delivery: str
    at: float
    """A time no later than the change."""
    sender: str = ""
    topic: str | None = None
    """For changes that belong to no issue or pull request: `commit/<sha>` or `branch/<name>`."""
    kept: str | None = None

    def to_detail(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_detail(cls, detail: dict[str, Any]) -> "Hint":
        return replace(cls(**detail), subject=Subject(**detail["subject"]))


@dataclass(frozen=True)
class Delivery:
    """A hint, with the issue's title and body where the event may start work on it."""

    hint: Hint
    issue_text: tuple[str, str] | None = None


@dataclass(frozen=True)
class Ignored:
    reason: str


def of_change(
    kind: str, subject: Subject, delivery: str, at: float, sender: Any, about: Any, body: str = "body"
) -> Delivery:
    """`about` is the payload's issue or pull request, and `body` the name of its text."""
    hint = Hint(kind, subject, delivery, min(time.time(), at), str(sender))
    may_start = kind in ("issue.assigned", "issue.labeled", "issue.commented")
    return Delivery(hint, (str(about["title"]), str(about[body] or "")) if may_start else None)


def of_push(repository: Subject, delivery: str, ref: str) -> Delivery | Ignored:
    if not ref.startswith("refs/heads/"):
        return Ignored("the push is not to a branch")
    topic = f"branch/{ref.removeprefix('refs/heads/')}"
    return Delivery(Hint("branch.pushed", repository, delivery, time.time(), topic=topic))


def of_check(repository: Subject, delivery: str, topic: str) -> Delivery:
    return Delivery(Hint("ci.changed", repository, delivery, time.time(), topic=topic))


@dataclass(frozen=True)
class WebhookFormat:
    is_authentic: Callable[[Headers, bytes, str], bool]
    """Of the headers, the body and the secret."""
    parse: Callable[[str, Headers, Any], Delivery | Ignored]
    """Of the connector's name, the headers and the payload. Any lookup in it may fail on a malformed payload."""
