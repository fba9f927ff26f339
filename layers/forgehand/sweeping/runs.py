"""Repairs one run, whatever a crash or a lost event left undone."""

import time

from forgehand.instance import Instance
from forgehand.runs import executions, waits
from forgehand.runs.ending import end, settle
from forgehand.runs.run import Run
from forgehand.runs.starting import finish_start
from forgehand.sweeping.changes import reread
from forgehand.workers import lifecycle, tasks
from forgehand.workers.slot import slot_of

_SILENCE_SECONDS = {"starting": 600, "live": 120}
_LAUNCH_SECONDS = 30


def repair(instance: Instance, run_id: str, check_execution: bool = True) -> None:
    run = instance.runs.get(run_id)
    if run.open and run.workflow not in instance.catalog.workflows:
        run = end(instance, run, "failed", f"The workflow {run.workflow} is no longer deployed.")
    if not run.open:
        settle(instance, run)
        return
    step_is_gone = run.step not in instance.catalog.workflow(run.workflow).steps
    if not run.launched:
        finish_start(instance, run)
        # What happened since the start was begun found nobody listening.
        reread(instance, run)
        run = instance.runs.get(run_id)
    elif step_is_gone or (check_execution and not executions.is_running(instance, run)):
        executions.replace(instance, run)
    _repair_worker(instance, run)
    waits.wake(instance, run.id)


def _repair_worker(instance: Instance, run: Run) -> None:
    slot = slot_of(instance, run.id)
    silence = time.time() - slot.seen_at
    if slot.state == "queued" or (slot.jobs and not slot.occupied):
        lifecycle.summon(instance, run)
    elif slot.occupied:
        reason = tasks.why_stopped(instance, slot.task) if slot.task else None
        if silence > (_SILENCE_SECONDS[slot.state] if slot.task or slot.state == "live" else _LAUNCH_SECONDS):
            reason = reason or f"it was silent for {silence:.0f} seconds"
        if reason:
            lifecycle.lose(instance, run, slot, reason)
