"""The forge's objects, in the terms that all forges share."""

from typing import Literal

from pydantic import BaseModel

from forgehand.events import Account
from forgehand.subjects import Subject

CheckState = Literal["pending", "passed", "failed", "cancelled"]

REJECTING_LABELS = {"wontfix", "invalid", "duplicate", "not planned", "reviewed/won't fix", "reviewed/invalid"}
"""On a closed issue, these say that it was not planned."""


class Visibility(BaseModel):
    private: bool
    internal: bool = False
    """Not private, yet shown only to those who have signed in."""

    def is_more_public_than(self, other: "Visibility") -> bool:
        return (self.private, self.internal) < (other.private, other.internal)


class Repository(Visibility):
    name: str
    url: str
    clone_url: str
    default_branch: str
    empty: bool = False


class Issue(BaseModel):
    subject: Subject
    url: str
    title: str
    body: str
    author: Account
    open: bool
    rejected: bool = False
    """Closed as not planned, as far as the forge can tell."""
    completed: bool = False
    """Closed as completed, on a forge that records it."""
    labels: list[str]
    assignees: list[str]


class Pull(BaseModel):
    subject: Subject
    url: str
    title: str
    """Without the mark of a draft."""
    body: str
    author: Account
    state: Literal["open", "merged", "closed"]
    draft: bool
    labels: list[str]
    branch: str
    head: str
    ref: str
    """The head as a ref of the base repository, which works for a fork too."""
    fork: bool
    base: str
    merge_base: str | None = None


class Check(BaseModel):
    name: str
    state: CheckState
    description: str = ""
    url: str = ""
    log_id: str | None = None
    part_of: str | None = None
    """The name of the check that stands for this job's pipeline when that cannot start."""


class Remark(BaseModel):
    """An inline comment to be posted, on a line of the new side of the diff."""

    path: str
    line: int
    text: str
    old_path: str | None = None
    old_line: int | None = None
    """Given for a line that the diff shows unchanged."""


class Attachment(BaseModel):
    name: str
    url: str


class Alert(BaseModel):
    """A finding of the forge's security scanning."""

    title: str
    severity: str
    state: str
    path: str = ""
    url: str = ""
