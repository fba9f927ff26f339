"""The only thing that a worker can talk to. It gives each worker what its own run needs, for as long as it does."""

import hmac
import re
import time
from dataclasses import dataclass

from forgehand import jobs
from forgehand.errors import Refused
from forgehand.instance import Instance
from forgehand.runs import spending, transcript, waits
from forgehand.runs.run import Run
from forgehand.workers import lifecycle, results, spares, storage
from forgehand.workers.fleet import fleet_of
from forgehand.workers.model_access import model_access
from forgehand.workers.slot import CHAT, Slot, change_slot, digest, slot_of

_POLL_SECONDS = 10
_LOOK_SECONDS = 0.05
_LOOKS_BETWEEN_REVIEWS = 10
# Between two jobs of one run a worker stays this long, whatever its idle time.
_PATIENCE_SECONDS = 30
_BEARER = re.compile(r"Bearer ([0-9a-f]{16})-(\d{1,9})\.(\S{32,200})")


class Unknown(Exception):
    """The caller is not the current worker of an open run."""


class Unwanted(Exception):
    """The job has been called off, or a person has taken over."""


@dataclass
class Caller:
    instance: Instance
    run: Run
    slot: Slot


def hello(instance: Instance, authorization: str, request: jobs.Hello) -> None:
    """Trades the single-use ticket for the token that the worker chose, so a lost answer can be asked for again."""
    run_id, generation, token = _parse(authorization)

    def trade(slot: Slot) -> None:
        if (slot.generation, slot.state) == (generation, "starting") and hmac.compare_digest(
            slot.ticket, digest(request.ticket)
        ):
            slot.set(state="live", token=digest(token), seen_at=time.time())

    change_slot(instance, run_id, trade)
    caller = identify(instance, authorization)
    instance.timeline.milestone(caller.run, "worker.started", generation, wakes=caller.run.status == "queued")
    waits.wake(instance, run_id)


def spare(instance: Instance, authorization: str, request: jobs.Hello) -> jobs.Assignment:
    if not (assignment := spares.report(instance, authorization, request.ticket)):
        raise Unknown
    return assignment


def identify(instance: Instance, authorization: str) -> Caller:
    run_id, generation, token = _parse(authorization)
    slot = slot_of(instance, run_id)
    if (slot.generation, slot.state) != (generation, "live") or not hmac.compare_digest(slot.token, digest(token)):
        raise Unknown
    run = _fenced(instance.runs.get(run_id), slot)
    if time.time() - slot.seen_at > _POLL_SECONDS:
        # The caller keeps the slot that it was checked against: by now it may be another worker's.
        change_slot(instance, run_id, lambda s: s.generation == generation and s.set(seen_at=time.time()))
    return Caller(instance, run, slot)


def next_job(caller: Caller, idle: jobs.Idle) -> jobs.Next:
    """Waits a while for a job. A job stays queued until it is finished, so a lost answer loses nothing."""
    instance, generation, began = caller.instance, caller.slot.generation, time.time()
    for look in range(int(_POLL_SECONDS / _LOOK_SECONDS)):
        if caller.slot.generation != generation or not caller.slot.occupied:
            return jobs.Next(retire=True)
        if caller.slot.jobs and (job := _due_job(caller)):
            return jobs.Next(job=job, model=model_access(instance, caller.run.id) if job.turns else None)
        waited = time.time() - began
        reviews = look % _LOOKS_BETWEEN_REVIEWS == 0
        if (
            reviews
            and _should_retire(caller, idle.seconds + waited)
            and lifecycle.retire_if_idle(instance, caller.run.id, generation)
        ):
            return jobs.Next(retire=True)
        if waited > _POLL_SECONDS:
            break
        time.sleep(_LOOK_SECONDS)
        caller.slot = slot_of(instance, caller.run.id)
    return jobs.Next()


def progress(caller: Caller, report: jobs.Progress) -> jobs.Orders:
    left = _record(caller, report)
    return jobs.Orders(interrupt=not _is_wanted(caller, report.job), left_usd=left)


def finish(caller: Caller, report: jobs.Finished) -> None:
    _record(caller, report.progress)
    if report.progress.job in caller.slot.jobs:
        results.finish(caller.instance, caller.run, report.progress.job, report.result)
    else:
        waits.wake(caller.instance, caller.run.id)


def git(caller: Caller, request: jobs.GitRequest) -> jobs.Grant:
    """A credential for one of the job's repositories; to push, only while the job is wanted."""
    if request.job not in (*caller.slot.jobs, *caller.slot.finished):
        raise Refused("The job is not this worker's.")
    job = storage.read_job(caller.instance, caller.run, request.job)
    checkout = next((c for c in (job.checkout, *job.beside) if c.folder == request.folder), None)
    if not checkout or (request.write and not checkout.push):
        raise Refused("The job may not do that to this repository.")
    if request.write and not _is_wanted(caller, job.id):
        raise Unwanted
    connector = caller.instance.settings.connectors[checkout.connector]
    forge = caller.instance.forge(
        checkout.connector, caller.run.actor if caller.run.actor in connector.actors else None
    )
    return jobs.Grant(value=forge.git_authorization(checkout.repository, request.write))


def model(caller: Caller, request: jobs.ModelRequest) -> jobs.ModelAccess:
    """A fresh credential, for a turn that outlasts the one that came with its job."""
    if request.job not in caller.slot.jobs:
        raise Unwanted
    return model_access(caller.instance, caller.run.id)


def link(caller: Caller, request: jobs.LinkRequest) -> jobs.Grant:
    known_jobs = [*caller.slot.jobs, *caller.slot.finished[-1:]]
    return jobs.Grant(value=storage.link(caller.instance, caller.run, known_jobs, request.name, request.write))


def _parse(authorization: str) -> tuple[str, int, str]:
    if not (found := _BEARER.fullmatch(authorization)):
        raise Unknown
    return found[1], int(found[2]), found[3]


def _fenced(run: Run, slot: Slot) -> Run:
    """For each reading of the run: during one call it may end, and its next attempt may begin."""
    if not run.open or run.attempt != slot.attempt:
        raise Unknown
    return run


def _is_wanted(caller: Caller, job_id: str) -> bool:
    return job_id in caller.slot.jobs and (job_id.startswith(CHAT) or not caller.run.held)


def _due_job(caller: Caller) -> jobs.Job | None:
    caller.run = _fenced(caller.instance.runs.get(caller.run.id), caller.slot)
    wanted = [job_id for job_id in caller.slot.jobs if _is_wanted(caller, job_id)]
    # What a person said before handing back is heard before the step goes on.
    for job_id in sorted(wanted, key=lambda job_id: not job_id.startswith(CHAT)):
        # The worker before this one may have died between storing the result and leaving the queue.
        if result := storage.read_result(caller.instance, caller.run, job_id):
            results.finish(caller.instance, caller.run, job_id, result)
        else:
            return storage.read_job(caller.instance, caller.run, job_id)
    return None


def _should_retire(caller: Caller, idle_seconds: float) -> bool:
    instance = caller.instance
    run = instance.runs.get(caller.run.id)
    if run.status in ("working", "queued") and not run.held and idle_seconds < _PATIENCE_SECONDS:
        return False
    allowed = instance.settings.worker.profile(run.subject.repository).idle_seconds
    return idle_seconds >= allowed or bool(fleet_of(instance).queue)


def _record(caller: Caller, report: jobs.Progress) -> float | None:
    """What the run may still spend, if it has spent more."""
    instance, slot = caller.instance, caller.slot
    if report.lines:
        transcript.append(instance, caller.run.id, slot.generation, report.batch, report.job, report.lines)
    if report.cost_usd <= caller.run.spent.get(slot.generation, 0):
        return None
    charged = spending.record(instance, caller.run, slot.generation, slot.started_at, report.cost_usd)
    run = caller.run = _fenced(charged, slot)
    left = spending.left_usd(instance, run)
    if spending.runs_low(run, left) and run.memo.get("warned_at") != run.allowed_usd:
        instance.timeline.milestone(run, "budget.low", run.allowed_usd, wakes=True, left_usd=round(left, 2))
        waits.wake(instance, run.id)
    return left
