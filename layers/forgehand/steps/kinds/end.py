"""The step that ends a run."""

from typing import NoReturn

from forgehand.runs.ending import end, settle
from forgehand.runs.store import Superseded
from forgehand.steps.visit import Visit


def advance(visit: Visit) -> NoReturn:
    ended = end(visit.instance, visit.run, visit.step.end or "done", visit.step.status, _interrupted_at(visit))
    settle(visit.instance, ended, from_within=True)
    raise Superseded


def _interrupted_at(visit: Visit) -> float | None:
    """The time of the event that led straight here. What was asked after it is for another attempt."""
    routes, cursor = visit.workflow.at_any_wait, visit.state.cursor
    if not cursor or visit.state.step not in routes.values():
        return None
    taken = visit.events_in(visit.instance.timeline.after(visit.run.id, cursor - 1, 1))
    return next((event.at for event in taken.values() if routes.get(event.kind) == visit.state.step), None)
