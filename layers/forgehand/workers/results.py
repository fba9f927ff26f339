"""Takes a job's result in."""

import time

from forgehand.events import Event, order_of
from forgehand.instance import Instance
from forgehand.jobs import Result
from forgehand.runs import waits
from forgehand.runs.run import Run
from forgehand.workers import storage
from forgehand.workers.slot import Slot, change_slot


def finish(instance: Instance, run: Run, job_id: str, result: Result) -> None:
    """The job leaves the queue only once the run can learn of its result."""
    storage.write_result(instance, run, job_id, result)
    job = storage.read_job(instance, run, job_id)
    kind = "survey" if job.survey else "command" if job.command else "turn"
    data = {"job": job_id, "kind": kind, "status": result.status, "head": result.head}
    instance.timeline.milestone(run, "job.finished", job_id, _remarks(result), wakes=True, **data)
    if run.pull and result.head != result.start and job_id != (run.errand and run.errand.job):
        # No step awaits a person's message, and the forge's word of our own push is dropped as an echo.
        at = time.time()
        pushed = Event(key=job_id, kind="pull.pushed", subject=run.pull, at=at, order=order_of(at))
        instance.timeline.receive(run, pushed)
    drop(instance, run, job_id)
    waits.wake(instance, run.id)


def drop(instance: Instance, run: Run, job_id: str) -> None:
    """A worker that is at the job learns of this with its next report."""

    def remove(slot: Slot) -> None:
        if job_id not in slot.finished:
            slot.set(jobs=[j for j in slot.jobs if j != job_id], finished=[*slot.finished[-19:], job_id], losses=0)

    change_slot(instance, run.id, remove)


def _remarks(result: Result) -> str:
    """For the timeline, which is the only report of a job that was interrupted or was a person's message."""
    remarks = [
        result.problem,
        *(f"`{ran.command}` fails." for ran in result.ran if not ran.passed),
        *(f"A test was weakened: {test}" for test in result.weakened_tests),
        "Changes that the step may not make, such as to CI definitions, were kept out of the push."
        if result.refused_patch
        else "",
    ]
    return "\n".join(filter(None, remarks))
