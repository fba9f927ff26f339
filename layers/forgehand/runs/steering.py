"""An operator's approval and cancellation."""

import time

from forgehand.errors import Refused
from forgehand.events import Account, Event, order_of
from forgehand.instance import Instance
from forgehand.runs import waits
from forgehand.runs.ending import end
from forgehand.runs.run import Run
from forgehand.runs.timeline import events_for
from forgehand.sweeping import SWEEP


def gate_id(run: Run) -> str | None:
    """Names the open gate among all attempts, whose revisions are each counted from one."""
    return f"{run.attempt}/{run.gate.id}" if run.gate else None


def approve(instance: Instance, run: Run, person: str, revision: int | None = None, seen: str | None = None) -> None:
    """`revision` and `seen`, a `gate_id`, say what the person had before them."""
    run.must_be_open()
    if not (gate := run.gate):
        raise Refused(f"The run holds at no gate: it is at the step `{run.step}`.")
    if revision not in (None, gate.revision):
        now = f"revision {gate.revision} of the {gate.name}" if gate.revision else f"the gate `{gate.name}`"
        raise Refused(f"You saw revision {revision}, and it is {now} that awaits approval. Look at that first.")
    if seen not in (None, gate_id(run)):
        raise Refused("The run has moved on, and asks for another approval than you saw. Look at that first.")
    if person_ahead := _commenter_ahead(instance, run):
        raise Refused(f"{person_ahead} has commented, and the run answers that first. Approve what it asks then.")
    at, key = time.time(), f"approval/{gate_id(run)}"
    repeated = key in instance.timeline.seen(run.id)
    approval = Event(
        key=key,
        kind="gate.approved",
        subject=gate.subject,
        at=at,
        order=order_of(at),
        author=Account(id=f"operator/{person}", username=person),
        target=gate.id,
        by_person=True,
    )
    instance.timeline.receive(run, approval)
    waits.wake(instance, run.id)
    if repeated:
        raise Refused("This gate has already been approved.")


def _commenter_ahead(instance: Instance, run: Run) -> str | None:
    """Whose comment will lead the run away from its gate before an approval is read."""
    workflow = instance.catalog.workflows.get(run.workflow)
    if not workflow or run.step not in workflow.steps:
        return None
    unread = events_for(run, instance.timeline.after(run.id, max(run.cursor, run.answered)))
    ahead = (event.comment for event in unread.values() if workflow.awaits(run.step, event))
    return next((comment.author.username for comment in ahead if comment), None)


def cancel(instance: Instance, run: Run, person: str) -> Run:
    """The sweeper stops the execution and the worker, so the API needs neither those rights nor the forge's tokens."""
    run.must_be_open()
    reason = f"Cancelled by {person}."
    ended = end(instance, run, "cancelled", reason)
    if ended.stage != reason:
        ended.must_be_open()
        raise Refused("The run has started over meanwhile. Look at it again.")
    instance.timeline.milestone(ended, "run.cancelled", "", reason, person)
    instance.aws.publish(SWEEP, {"run": run.id})
    return ended
