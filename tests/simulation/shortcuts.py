"""Four simpler protocols, each of which looks right and loses events. Each is a patch of the real code."""

import time
from unittest.mock import patch

from forgehand.routing import router
from forgehand.runs import waits
from forgehand.runs.store import partition
from forgehand.runs.timeline import Timeline
from forgehand.storage.table import Item
from tests.simulation.world import START


def returning_early_on_a_duplicate():
    deliver = router.deliver

    def unless_seen(instance, subscription, run, events, trust):
        people = {event.key for event in events if event.by_person and event.order > subscription.after}
        if people - instance.timeline.seen(run.id):
            deliver(instance, subscription, run, events, trust)

    return patch.object(router, "deliver", unless_seen)


def checking_before_parking():
    def park(instance, wait):
        if any(entry.wakes for entry in instance.timeline.after(wait.state.run, wait.seen)):
            waits.answer(instance, wait.token, wait.state)
        else:
            instance.table.put(wait.key, wait)

    return patch.object(waits, "park", park)


def timestamp_keys():
    def append(self, run_id, once, entry, unsent=None):
        entry.seq = int((time.time() - START) * 100_000)
        if unsent:
            unsent.detail["seq"] = entry.seq
        return self._table.add_all(
            {(partition(run_id), once): Item(), (partition(run_id), f"entry#{entry.seq:09d}"): entry}
        )

    return patch.object(Timeline, "_append", append)


def a_single_token_field():
    return patch.object(waits.Wait, "key", property(lambda wait: (partition(wait.state.run), "wait#")))


SHORTCUTS = {
    returning_early_on_a_duplicate: {
        "faults": 0.15,
        "most_faults": 1000,
        "faults_in": ("router",),
        "sweep_seconds": 300,
    },
    checking_before_parking: {"stalls": 0.7, "stalls_in": "put wait"},
    timestamp_keys: {"stalls": 0.7, "stalls_in": "transact seen"},
    a_single_token_field: {"stalls": 0.7, "stalls_in": "delete wait"},
}
"""Each with the weather that shows it soonest."""
