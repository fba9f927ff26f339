"""Finds CI results and pushes to a base branch, which change no issue or pull request and so are in no history."""

import hashlib
import time

from forgehand.instance import Instance
from forgehand.receiving.hints import Hint
from forgehand.routing.router import route
from forgehand.runs.run import Run

# A look takes four requests, which are mostly answered with 304.
_LOOKS_A_MINUTE = 5


def is_watching(instance: Instance, run: Run) -> bool:
    workflow = instance.catalog.workflows.get(run.workflow)
    step = workflow.steps.get(run.step) if workflow else None
    return bool(run.open and run.pull and step and {"ci.changed", "branch.pushed"} & step.listens_for.keys())


def whose_turn(runs: list[Run], at: float) -> list[Run]:
    first = int(at // 60) * _LOOKS_A_MINUTE
    return [runs[(first + n) % len(runs)] for n in range(min(len(runs), _LOOKS_A_MINUTE))]


def look(instance: Instance, run: Run) -> None:
    """Each hint is named for what was seen, so a run hears of one state once however often we look."""
    subject = run.conversation
    forge = instance.forge(subject.connector, run.actor)
    pull = forge.pull(subject)
    checks = forge.checks(subject.repository, pull.head)
    if finished := sorted((check.name, check.state, check.url) for check in checks if check.state != "pending"):
        seen = hashlib.sha256(repr(finished).encode()).hexdigest()[:16]
        route(instance, Hint("ci.changed", subject, seen, time.time(), topic=f"commit/{pull.head}"))
    if (base_head := forge.branch_head(subject.repository, pull.base)) and base_head != pull.merge_base:
        route(instance, Hint("branch.pushed", subject, base_head, time.time(), topic=f"branch/{pull.base}"))
