"""Finding runs."""

from dataclasses import dataclass
from typing import Annotated, Literal

from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter
from pydantic import BaseModel, Field

from forgehand.api.views import RunId, RunView, fitting
from forgehand.instance import deployed
from forgehand.runs.run import Status

router = APIGatewayHttpRouter()

_OPEN = ("open", "queued", "working", "waiting", "paused")
# A filter that no index serves reads this many runs for one page, however many there are.
_MOST_READ = 500


class Runs(BaseModel):
    runs: list[RunView]
    next: str | None = Field(description="Pass it back for older runs. A filtered page may be short, or empty.")


@dataclass(frozen=True)
class _Filter:
    status: str | None
    workflow: str | None
    words: list[str]

    def passes(self, run: RunView) -> bool:
        text = f"{run.repository}#{run.number} {run.title} {run.workflow} {run.id}".casefold()
        return (
            (self.status in (None, run.status) or (self.status == "open" and run.ended_at is None))
            and self.workflow in (None, run.workflow)
            and all(word in text for word in self.words)
        )


@router.get("/api/runs", summary="List runs, newest first")
def runs(
    repository: Annotated[str | None, Query(max_length=400)] = None,
    status: Annotated[Status | Literal["open"] | None, Query()] = None,
    workflow: Annotated[str | None, Query()] = None,
    q: Annotated[str, Query(max_length=200, description="Words of the title, repository, number or id.")] = "",
    limit: Annotated[int, Query(ge=1, le=_MOST_READ)] = 100,
    before: Annotated[str, Query(alias="next", max_length=64)] = "",
) -> Runs:
    store, wanted = deployed().runs, _Filter(status, workflow, q.casefold().split())
    most = _MOST_READ if status or workflow or q else limit
    if status in _OPEN and not repository:
        read = store.unsettled(before or "~", most)
    else:
        read = store.newest(repository, before or "~", most)
    passing = [view for view in map(RunView.of, read) if wanted.passes(view)]
    shown = fitting(passing[:limit])
    if len(shown) < len(passing):
        return Runs(runs=shown, next=next(run.listed for run in read if run.id == shown[-1].id))
    return Runs(runs=shown, next=read[-1].listed if len(read) == most else None)


@router.get("/api/runs/<run_id>", summary="Read a run")
def run(run_id: RunId) -> RunView:
    return RunView.of(deployed().runs.get(run_id))
