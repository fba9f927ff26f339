"""Finds CI results and pushes to a base branch, which change no issue or pull request and so are in no history."""

import hashlib
import time

from forgehand.events import Event, EventKind, order_of
from forgehand.instance import Instance
from forgehand.runs import waits
from forgehand.runs.run import Run


def is_watching(instance: Instance, run: Run) -> bool:
    workflow = instance.catalog.workflows.get(run.workflow)
    step = workflow.steps.get(run.step) if workflow else None
    return bool(run.open and run.pull and step and {"ci.changed", "branch.pushed"} & step.listens_for.keys())


def look(instance: Instance, run: Run) -> None:
    subject = run.conversation
    forge = instance.forge(subject.connector, run.actor)
    pull = forge.pull(subject)
    checks = forge.checks(subject.repository, pull.head)
    if finished := sorted((check.name, check.state, check.url) for check in checks if check.state != "pending"):
        _tell(instance, run, "ci.changed", (pull.head, finished))
    if (base_head := forge.branch_head(subject.repository, pull.base)) and base_head != pull.merge_base:
        _tell(instance, run, "branch.pushed", base_head)


def _tell(instance: Instance, run: Run, kind: EventKind, seen: object) -> None:
    """The event is named for what was seen, so a run hears of one state once however often we look."""
    at, key = time.time(), f"{kind}/{hashlib.sha256(repr(seen).encode()).hexdigest()[:16]}"
    instance.timeline.receive(run, Event(key=key, kind=kind, subject=run.conversation, at=at, order=order_of(at)))
    waits.wake(instance, run.id)
