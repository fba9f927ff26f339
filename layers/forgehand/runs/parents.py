"""Tells the runs that have handed out an issue that the run on it has moved."""

import time

from forgehand.events import Event, order_of
from forgehand.instance import Instance
from forgehand.runs import subscriptions, waits
from forgehand.runs.run import Run


def tell_parents(instance: Instance, run: Run) -> None:
    """Call it after the run is stored: a parent learns only that it should look."""
    if run.subject.kind != "issue":
        return
    now = time.time()
    key = f"child/{run.id}/{run.attempt}/{run.visit}/{run.status}/{run.errand.tries if run.errand else 0}"
    event = Event(
        key=key, kind="child.changed", subject=run.subject, at=now, order=order_of(now), target=str(run.subject)
    )
    for subscription, parent in subscriptions.listeners(instance, run.subject.key):
        if subscription.role == "child":
            instance.timeline.receive(parent, event)
            waits.wake(instance, parent.id)
