"""What a run has received, said and written."""

from typing import Annotated, Any, Literal

from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter
from pydantic import BaseModel, Field

from forgehand.api.views import NotFound, RunId, fitting
from forgehand.instance import deployed
from forgehand.runs import transcript
from forgehand.runs.documents import Documents

router = APIGatewayHttpRouter()

_BATCHES = 200


class EntryView(BaseModel):
    seq: int
    at: float
    attempt: int
    kind: Literal["event", "milestone"]
    name: str
    text: str
    by: str | None
    note: str | None = Field(description="Why an event was ignored or held.")
    data: dict[str, Any]


class Timeline(BaseModel):
    entries: list[EntryView]
    next: str | None = Field(description="Pass it back for later entries. To follow a run, pass the last `seq`.")


class Transcript(BaseModel):
    batches: list[transcript.Batch]
    next: str | None = Field(description="Pass it back for later batches. To follow a run, pass the last `place`.")


class Document(BaseModel):
    name: str
    revision: int
    document: Any


@router.get("/api/runs/<run_id>/timeline", summary="Read a run's events and milestones, oldest first")
def timeline(
    run_id: RunId,
    after: Annotated[int, Query(alias="next", ge=0, lt=999_999_999)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Timeline:
    instance = deployed()
    if not (read := instance.timeline.after(run_id, after, limit)):
        instance.runs.get(run_id)
    entries = fitting([EntryView.model_validate(dict(entry)) for entry in read])
    more = len(read) == limit or len(entries) < len(read)
    return Timeline(entries=entries, next=str(entries[-1].seq) if more else None)


@router.get("/api/runs/<run_id>/transcript", summary="Read what the agent said and did, oldest first")
def read_transcript(
    run_id: RunId, after: Annotated[str, Query(alias="next", pattern=r"^[0-9.]{0,20}$")] = ""
) -> Transcript:
    instance = deployed()
    if not (read := transcript.after(instance, run_id, after, _BATCHES)):
        instance.runs.get(run_id)
    batches = fitting(read)
    more = len(read) == _BATCHES or len(batches) < len(read)
    return Transcript(batches=batches, next=batches[-1].place if more else None)


@router.get("/api/runs/<run_id>/documents/<name>", summary="Read a document of the current attempt, such as `plan`")
def document(run_id: RunId, name: str, revision: Annotated[int | None, Query(ge=0, lt=10**9)] = None) -> Document:
    instance = deployed()
    run = instance.runs.get(run_id)
    if name not in run.revisions:
        raise NotFound(f"The run has no document `{name}`.")
    revision = run.revisions[name] if revision is None else revision
    if (found := Documents(instance, run).revision(name, revision)) is None:
        raise NotFound(f"The document `{name}` has no revision {revision}.")
    return Document(name=name, revision=revision, document=found)
