"""CI on GitHub: commit statuses, check runs, and the logs of Actions."""

from contextlib import suppress
from typing import Any

from forgehand.forges.addresses import repo_path
from forgehand.forges.errors import ForgeError, NotFound
from forgehand.forges.github.addresses import PAGE
from forgehand.forges.http import Http
from forgehand.forges.values import Check, CheckState

_ACTIONS = "github-actions"
_UNSTARTED = "The workflow failed before any job began."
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
    # Read before the check runs, so that one which has ended is never seen without its jobs.
    workflows = _workflow_runs(http, repository, commit)
    statuses = _all(http, f"{repo_path(repository)}/commits/{commit}/status", "statuses")
    runs = _all(http, f"{repo_path(repository)}/commits/{commit}/check-runs", "check_runs")
    jobs = (_of_run(run, workflows.get(_suite(run))) for run in _latest(runs, workflows))
    return [*map(_of_status, statuses), *jobs, *_failures_to_start(runs, workflows)]


def log(http: Http, repository: str, check: Check) -> str:
    """A job's log, or what another App wrote on its check run."""
    kind, _, number = (check.log_id or "").partition("/")
    with suppress(NotFound):
        if kind == "job":
            return http.tail(f"{repo_path(repository)}/actions/jobs/{number}/logs")
        if kind == "output":
            output = http.get(f"{repo_path(repository)}/check-runs/{number}")["output"]
            return "\n\n".join(filter(None, (output["summary"], output["text"])))
    return ""


def _workflow_runs(http: Http, repository: str, commit: str) -> dict[int | None, Any]:
    """By their check suites, oldest first. A server or a repository that has Actions turned off refuses the list."""
    try:
        found = _all(http, f"{repo_path(repository)}/actions/runs", "workflow_runs", head_sha=commit)
    except ForgeError as error:
        if error.status not in (403, 404):
            raise
        return {}
    return {each.get("check_suite_id"): each for each in sorted(found, key=lambda each: each["id"])}


def _latest(runs: list[Any], workflows: dict[int | None, Any]) -> list[Any]:
    """A workflow that ran twice on the commit counts once, but two workflows may each have a job of one name."""
    latest = {}
    for run in sorted(runs, key=lambda run: run["id"]):
        workflow = workflows.get(_suite(run))
        # A job whose workflow is unknown must not hide another's failure.
        unknown = _suite(run) if _app(run) == _ACTIONS else None
        latest[run["name"], _app(run), _occasion(workflow) if workflow else unknown] = run
    return list(latest.values())


def _failures_to_start(runs: list[Any], workflows: dict[int | None, Any]) -> list[Check]:
    """A workflow that GitHub refuses to run, as for a mistake in its file, has no check run that could fail."""
    with_jobs = set(map(_suite, runs))
    return [
        Check(name=each["path"], state="failed", description=_UNSTARTED, url=each["html_url"])
        for each in {_occasion(each): each for each in workflows.values()}.values()
        if _STATES.get(each["conclusion"]) == "failed" and each.get("check_suite_id") not in with_jobs
    ]


def _of_status(status: Any) -> Check:
    return Check(
        name=status["context"],
        state=_STATES.get(status["state"], "pending"),
        description=status["description"] or "",
        url=status["target_url"] or "",
    )


def _of_run(run: Any, workflow: Any) -> Check:
    return Check(
        name=run["name"],
        state=_STATES.get(run["conclusion"], "pending"),
        description=run["output"]["title"] or "",
        url=run["html_url"] or "",
        log_id=f"{'job' if _app(run) == _ACTIONS else 'output'}/{run['id']}",
        part_of=workflow and workflow["path"],
    )


def _suite(run: Any) -> int | None:
    return (run["check_suite"] or {}).get("id")


def _occasion(workflow: Any) -> tuple[int, str]:
    return workflow["workflow_id"], workflow["event"]


def _app(run: Any) -> str | None:
    return (run["app"] or {}).get("slug")


def _all(http: Http, path: str, field: str, **query: Any) -> list[Any]:
    return [each for page in http.pages(path, per_page=PAGE, **query) for each in page[field]]
