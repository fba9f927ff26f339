"""CI on GitHub: commit statuses, check runs, and the logs of Actions."""

from contextlib import suppress
from typing import Any

from forgehand.forges.addresses import repo_path
from forgehand.forges.errors import NotFound
from forgehand.forges.github.addresses import PAGE
from forgehand.forges.http import Http
from forgehand.forges.values import Check, CheckState

_LOG_BYTES = 2 * 1024 * 1024
_STATES: dict[str | None, CheckState] = {
    "success": "passed",
    "neutral": "passed",
    "skipped": "passed",
    "failure": "failed",
    "error": "failed",
    "timed_out": "failed",
    "startup_failure": "failed",
    "cancelled": "cancelled",
    "stale": "cancelled",
}
"""Anything else is pending, also a check that waits for a person to approve it."""


def checks(http: Http, repository: str, commit: str) -> list[Check]:
    statuses = _all(http, f"{repo_path(repository)}/commits/{commit}/status", "statuses")
    runs = _all(http, f"{repo_path(repository)}/commits/{commit}/check-runs", "check_runs")
    return [*map(_of_status, statuses), *map(_of_run, _latest(http, repository, commit, runs))]


def log(http: Http, repository: str, check: Check) -> str:
    """A job's log, or what another App wrote on its check run."""
    kind, _, number = (check.log_id or "").partition("/")
    with suppress(NotFound):
        if kind == "job":
            return http.tail(f"{repo_path(repository)}/actions/jobs/{number}/logs", _LOG_BYTES).decode(errors="replace")
        if kind == "output":
            output = http.get(f"{repo_path(repository)}/check-runs/{number}")["output"]
            return "\n\n".join(filter(None, (output["summary"], output["text"])))
    return ""


def _latest(http: Http, repository: str, commit: str, runs: list[Any]) -> list[Any]:
    """A workflow that ran twice on the commit counts once, but two workflows may each have a job of one name."""
    if len({run["name"] for run in runs}) == len(runs):
        return runs
    started = _all(http, f"{repo_path(repository)}/actions/runs", "workflow_runs", head_sha=commit)
    workflows = {each.get("check_suite_id"): (each["workflow_id"], each["event"]) for each in started}
    latest = {}
    for run in sorted(runs, key=lambda run: run["id"]):
        latest[run["name"], _app(run), workflows.get((run["check_suite"] or {}).get("id"))] = run
    return list(latest.values())


def _of_status(status: Any) -> Check:
    return Check(
        name=status["context"],
        state=_STATES.get(status["state"], "pending"),
        description=status["description"] or "",
        url=status["target_url"] or "",
    )


def _of_run(run: Any) -> Check:
    return Check(
        name=run["name"],
        state=_STATES.get(run["conclusion"], "pending"),
        description=run["output"]["title"] or "",
        url=run["html_url"] or "",
        log_id=f"{'job' if _app(run) == 'github-actions' else 'output'}/{run['id']}",
    )


def _app(run: Any) -> str | None:
    return (run["app"] or {}).get("slug")


def _all(http: Http, path: str, field: str, **query: Any) -> list[Any]:
    return [each for page in http.pages(path, per_page=PAGE, **query) for each in page[field]]
