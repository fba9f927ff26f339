"""Starts a project's workflow, and shows how its roles deliberated."""

import time

from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter
from pydantic import BaseModel, ConfigDict

from forgehand.api.views import NotFound, RunId
from forgehand.autonomy.report import Report, report_of
from forgehand.instance import deployed
from forgehand.runs.projects import NoSuchProject, start_project

router = APIGatewayHttpRouter()


class Start(BaseModel):
    """A misspelt `dry_run` must not start a real run."""

    model_config = ConfigDict(extra="forbid")

    project: str
    dry_run: bool = False


class Started(BaseModel):
    id: str


@router.post("/api/runs", summary="Start a project's workflow now")
def start(wanted: Start) -> Started:
    try:
        return Started(id=start_project(deployed(), wanted.project, time.time(), wanted.dry_run).id)
    except NoSuchProject as unknown:
        raise NotFound(str(unknown)) from None


@router.get("/api/runs/<run_id>/deliberation", summary="Read an autonomous run's roles, rounds, votes and tickets")
def deliberation(run_id: RunId) -> Report:
    instance = deployed()
    return report_of(instance, instance.runs.get(run_id))
