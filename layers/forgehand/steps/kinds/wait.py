"""A step that waits for the first of some events."""

from forgehand.events import Event
from forgehand.steps.visit import Outcome, Visit, Waiting


def advance(visit: Visit) -> Outcome | Waiting:
    events = list(visit.mailbox.items())
    for place, (seq, event) in enumerate(events):
        if is_awaited(visit, seq, event):
            return Outcome(event.kind, _end_of_burst(events[place:]))
    return Waiting("waiting", visit.step.status or "Waiting for the next event.")


def is_awaited(visit: Visit, seq: int, event: Event) -> bool:
    """A comment that an earlier turn has answered is no news."""
    return not (event.comment and seq <= visit.run.answered) and visit.workflow.awaits(visit.state.step, event)


def _end_of_burst(events: list[tuple[int, Event]]) -> int:
    """Repeats of one signal, such as the checks of a commit finishing, count as one."""
    last, first = events[0]
    for seq, event in events[1:]:
        if first.comment or (event.kind, event.target) != (first.kind, first.target):
            break
        last = seq
    return last
