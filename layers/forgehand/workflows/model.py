"""A workflow definition, as people write it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from forgehand.config.connectors import ActorName
from forgehand.config.section import AnyCase, Section, Several
from forgehand.events import EventKind
from forgehand.runs.run import Ending

StepName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,59}$")]
Routes = dict[AnyCase[EventKind], StepName]
KINDS = ("action", "agent", "command", "survey", "wait", "gate", "end")
DONE = "done"


class ApprovedBy(Section):
    """The dashboard can always approve."""

    label: str | None = None
    comment: str | None = None

    def is_command(self, text: str) -> bool:
        return self.comment is not None and text.strip().lower() == self.comment.lower()


class Step(Section):
    action: str | None = None
    agent: str | None = None
    """The prompt's file."""
    command: str | None = None
    survey: str | None = None
    wait: Routes | None = None
    gate: AnyCase[str] | None = None
    end: AnyCase[Ending] | None = None

    then: StepName | None = None
    """Where the outcome `done` leads; by default, to the step below."""
    outcomes: dict[str, StepName] = {}
    status: str = ""
    """What the status comment says meanwhile; for an end, the reason."""
    wake_worker: bool = False
    options: dict[str, Any] = {}

    access: AnyCase[Literal["read", "write"]] = "read"
    returns: str = "work"
    session: StepName = "main"
    model: str | None = None
    tools: Several[str] | None = None
    mcp_servers: dict[str, Any] = {}
    budget_usd: float | None = Field(None, gt=0)
    briefings: Several[str] | None = None
    merge_base: bool = False

    approved_by: ApprovedBy | None = None
    events: Routes = {}
    shows: str | None = None
    """The document that a gate puts up for approval."""
    says: str = ""
    optional: bool = False
    """A repository may turn this gate off."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(f"a step has exactly one of these keys: {', '.join(KINDS)}")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @property
    def waits(self) -> bool:
        return self.kind not in ("action", "end")

    @property
    def listens_for(self) -> Routes:
        return self.wait or self.events


class Workflow(Section):
    name: str = Field(pattern=r"^[a-z][a-z0-9-]{0,39}$")
    actor: ActorName
    starts_when: Several[AnyCase[EventKind]] = Field(min_length=1)
    only_if: Several[str] = []
    cancels_when: Several[AnyCase[EventKind]] = []
    at_any_wait: Routes = {}
    role: str | None = None
    """The file that tells the agent who it is."""
    opening: str | None = None
    """The file that begins each of its sessions."""
    briefings: Several[str] = []
    approved_by: ApprovedBy = ApprovedBy()
    """For gates that name no way of their own, and for those that a limit opens."""
    steps: dict[StepName, Step] = Field(min_length=1, max_length=100)

    def routes(self, name: str) -> dict[str, str]:
        """Where each outcome of a step leads."""
        step = self.steps[name]
        if step.end:
            return {}
        below = next(iter(list(self.steps)[list(self.steps).index(name) + 1 :]), None)
        onward = None if step.wait else step.then or below
        events = {**step.listens_for, **(self.at_any_wait if step.waits else {})}
        return ({DONE: onward} if onward else {}) | step.outcomes | {str(kind): to for kind, to in events.items()}

    def is_command(self, text: str) -> bool:
        ways = [self.approved_by, *(step.approved_by for step in self.steps.values() if step.approved_by)]
        return any(way.is_command(text) for way in ways)
