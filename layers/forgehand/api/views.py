"""What the API shows of a run, and what its routes share."""

from itertools import accumulate
from typing import Annotated, Any, Self, TypeVar

from aws_lambda_powertools.event_handler.openapi.params import Path
from pydantic import BaseModel, Field

from forgehand.errors import Problem
from forgehand.runs import steering, takeover
from forgehand.runs.run import Run, Status

RunId = Annotated[str, Path(max_length=64)]
# Lambda answers with at most 6 MB, in which the body is escaped twice.
_PAGE_BYTES = 1_000_000

ModelT = TypeVar("ModelT", bound=BaseModel)


class NotFound(Problem):
    pass


class GateView(BaseModel):
    id: str = Field(description="Differs each time that a gate opens.")
    name: str
    shows: str | None = Field(description="The document that is up for approval.")
    revision: int | None = Field(description="Of that document.")


class TakeoverView(BaseModel):
    holder: str
    until: float
    seconds: int = Field(description="How long a renewal lasts.")
    may_write: bool


class RunView(BaseModel):
    id: str
    workflow: str
    actor: str
    connector: str
    repository: str
    number: int = Field(description="Of the issue or pull request; 0 if the run is about the whole repository.")
    title: str
    url: str
    pull_url: str
    branch: str | None
    status: Status
    step: str
    stage: str = Field(description="What the run does or awaits, or why it ended.")
    attempt: int
    started_at: float
    ended_at: float | None
    cost_usd: float
    trail: list[str] = Field(description="The steps that this attempt has visited, the latest last.")
    revisions: dict[str, int] = Field(description="The latest revision of each of this attempt's documents.")
    gate: GateView | None
    takeover: TakeoverView | None

    @classmethod
    def of(cls, run: Run) -> Self:
        fields: dict[str, Any] = dict(takeover.as_shown(run)) | vars(run.subject)
        gate = run.gate and dict(run.gate) | {"id": steering.gate_id(run)}
        terms = {"seconds": run.limits.takeover_seconds, "may_write": run.may_write}
        lease = dict(run.takeover) | terms if run.takeover and run.held else None
        return cls.model_validate(fields | {"cost_usd": run.cost_usd, "gate": gate, "takeover": lease})


def fitting(items: list[ModelT]) -> list[ModelT]:
    """As many from the start as one answer can hold."""
    sizes = accumulate(len(item.model_dump_json().encode()) for item in items)
    return items[: max(1, sum(size <= _PAGE_BYTES for size in sizes))]
