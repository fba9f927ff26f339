"""CI on GitLab: jobs, the statuses of other systems, and traces."""

import re
from collections.abc import Iterator
from contextlib import suppress

from forgehand.forges.errors import ForgeError
from forgehand.forges.gitlab import reading
from forgehand.forges.gitlab.addresses import PAGE, project
from forgehand.forges.http import Http
from forgehand.forges.values import Check

_LOG_SECTION = re.compile(r"section_(?:start|end):\d+:\S+\r")


def checks(http: Http, repository: str, commit: str, jobs_url: str) -> list[Check]:
    commits = [commit, *_merged_results(http, repository, commit)]
    statuses = [
        status
        for tested in commits
        for status in http.items(f"{project(repository)}/repository/commits/{tested}/statuses", per_page=PAGE)
    ]
    latest = {status["name"]: status for status in sorted(statuses, key=lambda status: status["id"])}
    found = [reading.check(status, jobs_url) for status in latest.values()]
    if not any(check.state == "failed" for check in found):
        found += _failure_to_start(http, repository, commits)
    return found


def _failure_to_start(http: Http, repository: str, commits: list[str]) -> list[Check]:
    """A pipeline that GitLab refuses to run, as for a mistake in its definition, has no job that could fail."""
    path = f"{project(repository)}/pipelines"
    # A project that has turned GitLab's own CI off refuses this list.
    with suppress(ForgeError):
        pipelines = [found for commit in commits for found in http.get(path, sha=commit, per_page=1)]
        newest = max(pipelines, key=lambda found: found["id"], default=None)
        if newest and newest["status"] == "failed":
            pipeline = http.get(f"{path}/{newest['id']}")
            return [] if pipeline["started_at"] else [reading.unstarted(pipeline)]
    return []


def _merged_results(http: Http, repository: str, commit: str) -> Iterator[str]:
    """The commits on which merge requests' pipelines test this head as merged into its base."""
    commits = f"{project(repository)}/repository/commits"
    for found in http.items(f"{commits}/{commit}/merge_requests", per_page=PAGE):
        if found["state"] != "opened" or found["sha"] != commit:
            continue
        pipelines = http.get(f"{project(repository)}/merge_requests/{found['iid']}/pipelines")
        merged = next((p["sha"] for p in pipelines if p["ref"] == f"refs/merge-requests/{found['iid']}/merge"), None)
        if merged and commit in (http.find(f"{commits}/{merged}") or {}).get("parent_ids", []):
            yield merged


def log(http: Http, repository: str, check: Check) -> str:
    if not check.log_id:
        return ""
    # A job that only triggers another pipeline has no log.
    with suppress(ForgeError):
        trace = http.tail(f"{project(repository)}/jobs/{check.log_id}/trace")
        return _LOG_SECTION.sub("", trace)
    return ""
