"""What happened on a forge, as read back from it."""

from typing import Any, Literal

from pydantic import BaseModel, field_validator

from forgehand.subjects import Subject

EventKind = Literal[
    "issue.opened",
    "issue.assigned",
    "issue.unassigned",
    "issue.labeled",
    "issue.unlabeled",
    "issue.commented",
    "issue.closed",
    "issue.reopened",
    "pull.opened",
    "pull.labeled",
    "pull.unlabeled",
    "pull.commented",
    "pull.review_requested",
    "pull.pushed",
    "pull.ready",
    "pull.merged",
    "pull.closed",
    "pull.reopened",
    "ci.changed",
    "branch.pushed",
    "gate.approved",
    "child.changed",
    "schedule",
]

# A comment must fit one DynamoDB item of 400 KB at four bytes a character.
COMMENT_LIMIT = 65_536


def order_of(at: float, tiebreak: int = 0) -> str:
    """A sortable place in a subject's history. Forges keep whole seconds, so each adapter breaks the ties."""
    return f"{int(at):011d}.{tiebreak:015d}"


class Account(BaseModel):
    id: str
    username: str
    bot: bool = False


class Comment(BaseModel):
    """A remark in a conversation, the body of a review, or a remark on a line (then it has a path)."""

    id: str
    subject: Subject
    author: Account
    text: str
    url: str
    at: float
    order: str
    path: str | None = None
    line: int | None = None
    hunk: str | None = None
    thread: str | None = None

    @field_validator("hunk")
    @classmethod
    def _end_of_hunk(cls, hunk: str | None) -> str | None:
        return hunk and hunk[-2000:]

    def but(self, **changes: object) -> "Comment":
        return Comment.model_validate(dict(self) | changes)

    def clipped(self) -> "Comment":
        if len(self.text) <= COMMENT_LIMIT:
            return self
        return self.model_copy(update={"text": self.text[:COMMENT_LIMIT] + "\n[cut: the comment is longer]"})


class Event(BaseModel):
    """`key` names the forge's own object, so the event is the same however often it is delivered."""

    key: str
    kind: EventKind
    subject: Subject
    at: float
    order: str
    author: Account | None = None
    target: str = ""
    """The label, the assignee's or reviewer's username, the gate, or the scheduled project."""
    comment: Comment | None = None
    by_person: bool = False
    kept: str | None = None
    """Where the webhook kept the issue's text as it stood at this event."""

    @classmethod
    def of_change(cls, subject: Subject, key: str, change: str, at: float, order: str, **more: Any) -> "Event":
        """`change` is the kind without its subject, such as `labeled`."""
        fields = {"key": f"{subject.key}/{key}", "kind": f"{subject.kind}.{change}", "subject": subject}
        return cls.model_validate(fields | more | {"at": at, "order": order})

    @classmethod
    def of_comment(cls, comment: Comment) -> "Event":
        return cls(
            key=f"{comment.subject.key}/comment/{comment.id}",
            kind="pull.commented" if comment.subject.kind == "pull" else "issue.commented",
            subject=comment.subject,
            at=comment.at,
            order=comment.order,
            author=comment.author,
            comment=comment.clipped(),
        )
