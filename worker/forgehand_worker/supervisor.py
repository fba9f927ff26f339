"""Takes jobs from the broker until told to retire."""

import asyncio
import logging
import time
from contextlib import suppress

from forgehand.jobs import Finished, Job, ModelAccess, Result
from forgehand_worker.failures import CutShort, Dismissed, Failed
from forgehand_worker.performance import Performance
from forgehand_worker.worker import Worker

logger = logging.getLogger("forgehand")


class Supervisor:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._interrupt = asyncio.Event()
        self._leaving = asyncio.Event()

    def leave(self) -> None:
        """Saves the job in hand, and takes no other."""
        self._leaving.set()
        self._interrupt.set()

    async def serve(self) -> None:
        idle_since = time.monotonic()
        while not self._leaving.is_set():
            asking = asyncio.create_task(self._worker.broker.next(time.monotonic() - idle_since))
            if not await _finishes(asking, self._leaving) or (offer := asking.result()).retire:
                return
            if offer.job:
                await self._do(offer.job, offer.model)
                idle_since = time.monotonic()

    async def _do(self, job: Job, access: ModelAccess | None) -> None:
        worker, done = self._worker, asyncio.Event()
        logger.info("Job %s begins", job.id)
        self._interrupt = asyncio.Event()
        worker.proxy.admit(job, access)
        worker.reporter.secrets |= {
            value for value in (access.credentials.values() if access else ()) if len(value) > 8
        }
        async with asyncio.TaskGroup() as group:
            reporting = group.create_task(worker.reporter.report_until(done, job.id, self._interrupt))
            result = await self._result_of(job)
            worker.proxy.close()
            done.set()
        safe = Result.model_validate(worker.reporter.redact(result.model_dump()))
        await worker.broker.finish(Finished(progress=reporting.result(), result=safe))
        logger.info("Job %s ends: %s %s", job.id, safe.status, safe.problem)

    async def _result_of(self, job: Job) -> Result:
        performance = Performance(self._worker, job)
        result = performance.result
        try:
            async with asyncio.timeout(job.seconds):
                if not await _finishes(asyncio.create_task(performance.perform()), self._interrupt):
                    result.status = "interrupted"
        except Exception as error:
            _explain(result, job, error)
        try:
            await performance.wind_up()
        except Failed as failure:
            result.status, result.problem = "failed", result.problem or str(failure)
        return result


async def _finishes(task: asyncio.Task[object], stop: asyncio.Event) -> bool:
    """Awaits the task, or cancels it on `stop` and lets it clean up."""
    stopping = asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([task, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopping.cancel()
        if task.cancel():
            with suppress(asyncio.CancelledError):
                await task
    if not task.cancelled():
        task.result()
    return not task.cancelled()


def _explain(result: Result, job: Job, error: Exception) -> None:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    result.status, result.problem = "failed", str(error)
    if isinstance(error, Dismissed):
        raise error
    if isinstance(error, CutShort):
        result.status = error.status
    elif isinstance(error, TimeoutError):
        result.problem = (
            f"The turn took longer than its limit of {job.seconds:,} seconds. "
            "Split the issue, or raise `limits.turn_seconds` in forgehand.yml."
        )
    elif not isinstance(error, Failed):
        logger.error("Job %s broke down", job.id, exc_info=error)
        result.problem = f"The worker broke down ({type(error).__name__}). An operator finds the error in its log."
