"""Finds the runs that should be moving and are not."""

from forgehand.aws import logger
from forgehand.instance import Instance
from forgehand.runs.run import Run

_GRACE_SECONDS = 1800


def is_stuck(instance: Instance, run: Run, at: float) -> bool:
    """Of an unsettled run. Waiting for a person is not being stuck. Being silent for longer than a turn may last is."""
    since = at - run.limits.turn_seconds - _GRACE_SECONDS
    if run.ended_at is not None:
        stuck = run.ended_at < at - _GRACE_SECONDS
    elif run.status in ("queued", "working") and not run.held and run.started_at < since:
        last = instance.timeline.after(run.id, max(instance.timeline.last(run.id) - 1, 0))
        stuck = all(entry.at < since for entry in last)
    else:
        stuck = False
    if stuck:
        logger.warning("Stuck", run=run.id, status=run.status, step=run.step)
    return stuck
