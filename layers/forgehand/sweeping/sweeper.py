"""The sweep that runs every minute. Its cost grows with the open runs only."""

from forgehand.aws import logger
from forgehand.instance import Instance
from forgehand.sweeping.runs import repair

SWEEP = "sweep"


def sweep(instance: Instance, run_id: str | None = None) -> None:
    for each in [run_id] if run_id else [run.id for run in instance.runs.unsettled()]:
        try:
            repair(instance, each)
        except Exception:
            logger.exception("A run could not be repaired", run=each)
