"""Task tokens. Waking is a doorbell: it sends the machine back into the same step, which looks again."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from forgehand.instance import Instance
from forgehand.runs.state import State
from forgehand.runs.store import partition
from forgehand.storage.table import Item, Key

# Longer than any token lives. One that timed out, or was parked just as its run ended, is deleted by nobody.
_KEPT_SECONDS = 30 * 86400


class Wait(Item):
    """An item for each token, so that a slow, older try of a step cannot overwrite the live one."""

    token: str
    state: State
    seen: int
    """The last entry of the timeline that the step had read."""
    until: float | None = None

    @property
    def key(self) -> Key:
        return partition(self.state.run), f"wait#{hashlib.sha256(self.token.encode()).hexdigest()[:24]}"


def park(instance: Instance, wait: Wait) -> None:
    """Stores the token and then looks, while a sender stores its entry and then looks: one of them sees both."""
    instance.table.put(wait.key, wait, expires=time.time() + _KEPT_SECONDS)
    wake(instance, wait.state.run)


def wake(instance: Instance, run_id: str) -> None:
    for wait in parked(instance, run_id):
        due = wait.until is not None and wait.until <= time.time()
        if due or any(entry.wakes for entry in instance.timeline.after(run_id, wait.seen)):
            # Deleted only after the answer, or a crash between the two would lose the token.
            answer(instance, wait.token, wait.state)
            instance.table.delete(wait.key)


def answer(instance: Instance, token: str, state: State) -> None:
    with _stale_is_fine(instance):
        instance.aws.machines.send_task_success(taskToken=token, output=state.model_dump_json())


def keep_alive(instance: Instance, run_id: str) -> None:
    for wait in parked(instance, run_id):
        with _stale_is_fine(instance):
            instance.aws.machines.send_task_heartbeat(taskToken=wait.token)


def forget(instance: Instance, run_id: str, attempt: int) -> None:
    for wait in parked(instance, run_id):
        if wait.state.attempt <= attempt:
            instance.table.delete(wait.key)


def parked(instance: Instance, run_id: str) -> list[Wait]:
    return instance.table.query(partition(run_id), "wait#", Wait)


@contextmanager
def _stale_is_fine(instance: Instance) -> Iterator[None]:
    errors = instance.aws.machines.exceptions
    with suppress(errors.TaskTimedOut, errors.TaskDoesNotExist, errors.InvalidToken):
        yield
