"""The step that ends a run."""

from typing import NoReturn

from forgehand.runs.ending import end, settle
from forgehand.runs.store import Superseded
from forgehand.steps.visit import Visit


def advance(visit: Visit) -> NoReturn:
    ended = end(visit.instance, visit.run, visit.step.end or "done", visit.step.status)
    settle(visit.instance, ended, from_within=True)
    raise Superseded
