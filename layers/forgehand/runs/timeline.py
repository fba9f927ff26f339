"""A run's timeline: every event and milestone, numbered without gaps. Its events are also the run's mailbox."""

import time
from typing import Any, Literal

from pydantic import Field

from forgehand.aws import Aws
from forgehand.errors import Transient
from forgehand.events import Event
from forgehand.runs.outbox import Outbox, Unsent
from forgehand.runs.run import Run
from forgehand.runs.store import partition
from forgehand.storage.table import Item, Table, contended

TEXT_LIMIT = 4000


class Entry(Item):
    seq: int = 0
    at: float = Field(default_factory=time.time)
    attempt: int
    kind: Literal["event", "milestone"]
    name: str
    text: str = ""
    by: str | None = None
    note: str | None = None
    """Why an event was ignored or held."""
    data: dict[str, Any] = {}
    """Names, numbers and addresses; never what a person or an agent wrote."""
    event: Event | None = None
    """Present if the run is to act on it."""
    wakes: bool = False


class Timeline:
    def __init__(self, table: Table, aws: Aws) -> None:
        self._table = table
        self.outbox = Outbox(table, aws)

    def after(self, run_id: str, seq: int, limit: int | None = None) -> list[Entry]:
        return self._table.query(partition(run_id), "entry#", Entry, f"{seq + 1:09d}", limit=limit)

    def last(self, run_id: str) -> int:
        newest = self._table.query(partition(run_id), "entry#", Entry, backwards=True, limit=1)
        return newest[0].seq if newest else 0

    def seen(self, run_id: str) -> set[str]:
        """The keys of the events that the run has had."""
        return self._table.names(partition(run_id), "seen#")

    def receive(self, run: Run, event: Event, ignored: str | None = None, spent: bool = False) -> None:
        """A `spent` event has had its effect already. An ignored one leaves no text, so none can enter a prompt."""
        acts = not (ignored or spent)
        entry = Entry(
            attempt=run.attempt,
            kind="event",
            name=event.kind,
            text=event.comment.text[:TEXT_LIMIT] if event.comment and not ignored else event.target,
            by=event.author.username if event.author else None,
            note=f"Ignored: {ignored}" if ignored else "Held: a person has taken over" if run.held else None,
            data={"url": event.comment.url} if event.comment else {},
            event=event if acts else None,
            wakes=acts,
        )
        self._append(run.id, f"seen#{event.key}", entry)

    def milestone(
        self, run: Run, name: str, key: object, text: str = "", by: str | None = None, wakes: bool = False, **data: Any
    ) -> None:
        """Records the milestone once for this attempt, name and key, and publishes it without its text."""
        entry = Entry(
            attempt=run.attempt, kind="milestone", name=name, text=text[:TEXT_LIMIT], by=by, data=data, wakes=wakes
        )
        unsent = Unsent(at=entry.at, detail={"version": 1, "name": name, **run.about, "data": data})
        if self._append(run.id, _mark(run, name, key), entry, unsent):
            self.outbox.send(unsent)

    def has_milestone(self, run: Run, name: str, key: object) -> bool:
        return self._table.get((partition(run.id), _mark(run, name, key)), Item) is not None

    def _append(self, run_id: str, once: str, entry: Entry, unsent: Unsent | None = None) -> bool:
        marker = (partition(run_id), once)
        for _ in contended():
            entry.seq = self.last(run_id) + 1
            items = {marker: Item(), (partition(run_id), f"entry#{entry.seq:09d}"): entry}
            if unsent:
                unsent.detail["seq"] = entry.seq
                items[unsent.key] = unsent
            if self._table.add_all(items):
                return True
            if self._table.get(marker, Item):
                return False
        raise Transient(f"Too many writers on the timeline of {run_id}")


def events_for(run: Run, entries: list[Entry]) -> dict[int, Event]:
    """Those that this attempt is to act on, by their place."""
    return {entry.seq: entry.event for entry in entries if entry.event and _concerns(run, entry, entry.event)}


def _concerns(run: Run, entry: Entry, event: Event) -> bool:
    """A slow writer may add an earlier attempt's entry at any time."""
    own = entry.attempt == run.attempt
    if event.kind == "gate.approved":
        # Each attempt's gates have the same ids.
        return own
    has_left = run.memo.get("left_subject") and event.subject.key == run.subject.key
    return not has_left and (own or event.order > run.trigger.order)


def _mark(run: Run, name: str, key: object) -> str:
    return f"marked#{run.attempt}/{name}/{key}"
