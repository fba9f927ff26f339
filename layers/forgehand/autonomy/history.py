"""What has happened in a repository lately, cut down to what a role can use."""

import time
from itertools import islice
from typing import Any

from forgehand.autonomy.papers import Papers
from forgehand.forges.forge import Forge
from forgehand.instance import Instance
from forgehand.runs.documents import Documents
from forgehand.runs.run import Run

_PULLS = 20
_ISSUES = 50
_REOPENED_WITHIN = 90 * 86400
_EXCERPT = 600
# Makes up for the runs that are passed over.
_SPARE_RUNS = 50


def earlier_runs(instance: Instance, run: Run, most: int) -> list[dict[str, Any]]:
    """Without dry runs, which teach nothing, and those that worked in a more private place, which tickets may quote."""
    runs = instance.runs.newest(run.subject.repository, limit=most + _SPARE_RUNS)
    others = (other for other in runs if other.id != run.id and other.subject.connector == run.subject.connector)
    telling = (other for other in others if not other.memo.get("dry_run") and not other.memo.get("discreet"))
    return [_told(instance, other) for other in islice(telling, most)]


def recent_pulls(forge: Forge, repository: str) -> list[dict[str, Any]]:
    return [
        {"number": pull.subject.number, "title": pull.title, "state": pull.state, "body": pull.body[:_EXCERPT]}
        for pull in forge.pulls(repository, open_only=False, limit=_PULLS)
    ]


def reopened_issues(forge: Forge, repository: str) -> list[dict[str, Any]]:
    since = time.time() - _REOPENED_WITHIN
    return [
        {"number": issue.subject.number, "title": issue.title, "times": times}
        for issue in forge.issues(repository, limit=_ISSUES)
        if (times := sum(event.kind == "issue.reopened" for event in forge.history(issue.subject, since)))
    ]


def _told(instance: Instance, run: Run) -> dict[str, Any]:
    documents = Documents(instance, run)
    decisions = [f"{approval.by} approved the {gate}" for gate, approval in run.approvals.items()]
    if "plan" in documents:
        decisions.append(f"Plan, revision {run.revisions['plan']}: {documents['plan']['plan'][:_EXCERPT]}")
    findings = [documents[name]["summary"][:_EXCERPT] for name in ("work", "review") if name in documents]
    findings += [verdict.title for verdict in Papers(documents).verdicts if not verdict.security]
    return run.model_dump(include={"workflow", "title", "status"}) | {
        "result": run.stage[:_EXCERPT],
        "cost_usd": run.cost_usd,
        "decisions": decisions,
        "findings": findings,
    }
