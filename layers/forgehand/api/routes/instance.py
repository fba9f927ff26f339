"""The instance as a whole: its caller, its workflows, its spending and its sweep."""

import time
from collections import defaultdict
from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter
from pydantic import BaseModel, Field

from forgehand.api.views import NotFound
from forgehand.instance import deployed
from forgehand.runs import spending
from forgehand.sweeping import SWEEP

router = APIGatewayHttpRouter()


class Session(BaseModel):
    instance: str
    user: str
    operator: bool
    workflows: list[str]


class StepView(BaseModel):
    name: str
    kind: str
    routes: dict[str, str] = Field(description="The step that each outcome leads to, but for `at_any_wait`.")


class WorkflowView(BaseModel):
    name: str
    steps: list[StepView]


class Spent(BaseModel):
    day: str
    repository: str
    usd: float


class Month(BaseModel):
    month: str
    repository_limit_usd: float
    spent: list[Spent]


class Sweeping(BaseModel):
    started: bool = True


@router.get("/api/session", summary="Who the caller is")
def session() -> Session:
    user, catalog = router.context["user"], deployed().catalog
    return Session(
        instance=catalog.settings.name, user=user.name, operator=user.operator, workflows=sorted(catalog.workflows)
    )


@router.get("/api/workflows/<name>", summary="Read a workflow's steps, and where each leads")
def workflow(name: str) -> WorkflowView:
    if not (found := deployed().catalog.workflows.get(name)):
        raise NotFound(f"The workflow {name} is not deployed.")
    own = found.model_copy(update={"at_any_wait": {}})
    steps = [StepView(name=each, kind=step.kind, routes=own.routes(each)) for each, step in found.steps.items()]
    return WorkflowView(name=name, steps=steps)


@router.get("/api/spending", summary="Read a month's spending on the model, by day (UTC) and repository")
def read_spending(month: Annotated[str | None, Query(pattern=r"^[0-9]{4}-(0[1-9]|1[0-2])$")] = None) -> Month:
    instance, month = deployed(), month or time.strftime("%Y-%m", time.gmtime())
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for item in spending.in_month(instance, month):
        totals[item.day, item.repository] += item.usd
    spent = [Spent(day=day, repository=repository, usd=usd) for (day, repository), usd in sorted(totals.items())]
    return Month(month=month, repository_limit_usd=instance.settings.limits.repository_month_usd, spent=spent)


@router.post("/api/sweep", summary="Start the sweep now, instead of at the next minute")
def sweep() -> Sweeping:
    deployed().aws.publish(SWEEP, {})
    return Sweeping()
