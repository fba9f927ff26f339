"""A run: one workflow at work on one subject, through any number of attempts."""

import hashlib
import time
from typing import Any, Literal

from pydantic import BaseModel, Field

from forgehand.config.connectors import ActorName
from forgehand.config.limits import Limits
from forgehand.errors import Refused
from forgehand.events import Event
from forgehand.storage.table import INDEX_ORDER, Item
from forgehand.subjects import Subject

Ending = Literal["done", "failed", "cancelled"]
Status = Literal["queued", "working", "waiting", "paused"] | Ending
EVERY_RUN = "runs"


class Gate(BaseModel):
    id: str
    """Differs each time that a gate opens."""
    name: str
    shows: str | None = None
    """The document that is up for approval."""
    revision: int | None = None
    after: str
    """The place in the forge's history of the comment that asked. Nothing earlier approves."""
    subject: Subject


class Unanswered(BaseModel):
    """A gate that the run has left to look at a check or a push, and the cursor with which it left."""

    gate: Gate
    cursor: int


class Approval(BaseModel):
    by: str
    revision: int | None = None
    on_forge: bool = True


class Lease(BaseModel):
    holder: str
    since: float = Field(default_factory=time.time)
    until: float


class Errand(BaseModel):
    """The job of the step in hand. One that was cut short is followed by another try."""

    visit: int
    tries: int = 0
    job: str | None = None
    revision: int
    """Of the document that it makes."""
    comments: tuple[int, int] = (0, 0)
    """The part of the mailbox that it answers: after the first number, up to the second."""
    unattended: int = 0
    """The run's count of turns with no person, once this one has been taken."""
    objections: list[str] = []
    not_before: float = 0


class Run(Item):
    id: str
    workflow: str
    actor: ActorName
    subject: Subject
    title: str = ""
    url: str = ""
    created_at: float = Field(default_factory=time.time)
    spent: dict[int, float] = {}
    """US dollars, by the worker's generation."""

    attempt: int = 0
    trigger: Event
    started_at: float = Field(default_factory=time.time)
    status: Status = "queued"
    stage: str = ""
    """What the run does or awaits, or why it ended, in words for people."""
    ended_at: float | None = None
    settled: bool = False
    """Ended, with nothing left to stop or to say."""

    epoch: int = 0
    epoch_at: float = Field(default_factory=time.time)
    launched: bool = False
    step: str
    visit: int = 0
    entered: bool = False
    cursor: int = 0
    trail: list[str] = []
    """The steps visited, the latest last."""

    answered: int = 0
    """Comments up to this place in the mailbox have been through a turn."""
    errand: Errand | None = None
    gate: Gate | None = None
    unanswered: Unanswered | None = None
    approvals: dict[str, Approval] = {}
    revisions: dict[str, int] = {}
    takeover: Lease | None = None
    last_turn: str | None = None
    """The latest job with an agent in it. A person who takes over carries on in its session."""
    may_write: bool = False
    """Whether that job could push."""

    limits: Limits
    spent_before: float = 0
    allowed_usd: float = 0
    """The total up to which a person has let the run spend, whatever the limits."""
    unattended: int = 0

    branch: str | None = None
    pull: Subject | None = None
    pull_url: str = ""
    status_comment: str | None = None
    status_shown: str = ""
    memo: dict[str, Any] = {}
    """Small facts that actions keep between visits."""

    @staticmethod
    def id_for(subject: Subject, workflow: str, occasion: str = "") -> str:
        return hashlib.sha256(f"{subject.key} {workflow} {occasion}".encode()).hexdigest()[:16]

    @property
    def open(self) -> bool:
        return self.ended_at is None

    @property
    def held(self) -> bool:
        return self.open and self.takeover is not None and self.takeover.until > time.time()

    @property
    def cost_usd(self) -> float:
        return sum(self.spent.values())

    @property
    def conversation(self) -> Subject:
        """Where people are now following the run."""
        return self.pull or self.subject

    @property
    def about(self) -> dict[str, Any]:
        """What names the run to programs outside Forgehand."""
        return {"run": self.id, "attempt": self.attempt, "workflow": self.workflow, **vars(self.subject)}

    @property
    def listed(self) -> str:
        return f"{self.started_at:017.6f}/{self.id}"

    def must_be_open(self) -> None:
        if not self.open:
            raise Refused(f"The run has already ended: its status is {self.status}.")

    def index_keys(self) -> dict[str, str]:
        keys = {INDEX_ORDER: self.listed, "by_time": EVERY_RUN, "by_repository": self.subject.repository.lower()}
        return keys if self.settled else keys | {"by_open": EVERY_RUN}
