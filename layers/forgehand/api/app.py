"""The operators' API."""

from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.exceptions import NotFoundError
from aws_lambda_powertools.event_handler.middlewares import NextMiddleware

from forgehand.api.sign_in import user_of
from forgehand.instance import deployed
from forgehand.runs.run import Run

app = APIGatewayHttpResolver()
_PAGE = 200


def signed_in(app: APIGatewayHttpResolver, proceed: NextMiddleware) -> Response[Any]:
    app.context["user"] = user_of(app.current_event.headers.get("authorization", ""))
    return proceed(app)


app.use([signed_in])


@app.get("/api/runs")
def runs() -> dict[str, Any]:
    found = deployed().runs.newest(before=app.current_event.query_string_parameters.get("next", "~"), limit=_PAGE)
    return {"runs": [_view(run) for run in found], "next": found[-1].listed if len(found) == _PAGE else None}


@app.get("/api/runs/<run_id>")
def run(run_id: str) -> dict[str, Any]:
    if not (found := deployed().runs.find(run_id)):
        raise NotFoundError(f"There is no run {run_id}.")
    return _view(found)


@app.get("/api/runs/<run_id>/timeline")
def timeline(run_id: str) -> dict[str, Any]:
    entries = deployed().timeline.after(run_id, int(app.current_event.query_string_parameters.get("next", 0)), _PAGE)
    shown = [entry.model_dump(exclude={"event", "wakes"}) for entry in entries]
    return {"entries": shown, "next": str(entries[-1].seq) if len(entries) == _PAGE else None}


def _view(run: Run) -> dict[str, Any]:
    shown = run.model_dump(include={"id", "workflow", "status", "step", "stage", "attempt", "title", "url", "pull_url"})
    return shown | {"repository": run.subject.repository, "number": run.subject.number, "cost_usd": run.cost_usd}
