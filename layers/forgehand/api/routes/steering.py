"""Approving, cancelling and taking over."""

from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter
from pydantic import BaseModel, Field

from forgehand.api.views import RunId, RunView
from forgehand.instance import deployed
from forgehand.runs import steering, takeover
from forgehand.runs.run import Run

router = APIGatewayHttpRouter()


class Seen(BaseModel, extra="forbid"):
    """What the person had before them. If the run now asks for something else, nothing is approved."""

    revision: int | None = None
    gate: str | None = Field(None, description="The gate's id.")


class Taking(BaseModel, extra="forbid"):
    renew_only: bool = Field(False, description="Refuse, instead of taking over again, if control has been lost.")


class Message(BaseModel):
    text: str = Field(pattern=r"\S", max_length=20_000)


class Queued(BaseModel):
    job: str = Field(description="Names the answer's batches in the transcript, and its `job.finished` milestone.")


@router.post("/api/runs/<run_id>/approve", summary="Release the gate that the run holds at")
def approve(run_id: RunId, seen: Seen | None = None) -> RunView:
    run, seen = _run(run_id), seen or Seen()
    steering.approve(deployed(), run, _person(), seen.revision, seen.gate)
    return RunView.of(run)


@router.post("/api/runs/<run_id>/cancel", summary="Cancel the run")
def cancel(run_id: RunId) -> RunView:
    return RunView.of(steering.cancel(deployed(), _run(run_id), _person()))


@router.post("/api/runs/<run_id>/takeover", summary="Take the run over, or renew the hold")
def take(run_id: RunId, taking: Taking | None = None) -> RunView:
    return RunView.of(takeover.take(deployed(), _run(run_id), _person(), bool(taking and taking.renew_only)))


@router.delete("/api/runs/<run_id>/takeover", summary="Hand the run back")
def release(run_id: RunId) -> RunView:
    return RunView.of(takeover.release(deployed(), _run(run_id), _person()))


@router.post("/api/runs/<run_id>/messages", summary="Say something to the agent of a run that you have taken over")
def say(run_id: RunId, message: Message) -> Queued:
    return Queued(job=takeover.say(deployed(), _run(run_id), _person(), message.text))


def _run(run_id: str) -> Run:
    return deployed().runs.get(run_id)


def _person() -> str:
    return str(router.context["user"].name)
