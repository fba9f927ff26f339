"""A run's one place for a worker. Handing out a job and retiring are changes to this one item, so they cannot cross."""

import hashlib
from collections.abc import Callable
from typing import Literal

from forgehand.instance import Instance
from forgehand.runs.store import partition
from forgehand.storage.table import Item

CHAT = "chat."
"""Begins the id of a job that is a person's message during a takeover."""


class Slot(Item):
    generation: int = 0
    """Counts the run's workers, and fences all but the last."""
    state: Literal["empty", "queued", "starting", "live"] = "empty"
    attempt: int = 0
    ticket: str = ""
    token: str = ""
    """Both as digests."""
    task: str | None = None
    started_at: float = 0
    seen_at: float = 0
    jobs: list[str] = []
    finished: list[str] = []
    """The last few jobs, which a slow repeat of a step must not queue again."""
    losses: int = 0
    """Workers lost since a job was last finished."""

    @property
    def occupied(self) -> bool:
        return self.state != "empty"

    @property
    def launched(self) -> bool:
        return self.state in ("starting", "live")

    def wants(self, generation: int, task: str | None) -> bool:
        """Whoever started the task may have died before recording it."""
        return self.generation == generation and self.launched and self.task in (None, task)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def slot_of(instance: Instance, run_id: str) -> Slot:
    return instance.table.get((partition(run_id), "worker"), Slot) or Slot()


def change_slot(instance: Instance, run_id: str, edit: Callable[[Slot], object]) -> Slot:
    return instance.table.change((partition(run_id), "worker"), Slot, Slot, edit)
