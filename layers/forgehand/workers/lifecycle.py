"""Summons, launches and retires workers. Each part can be repeated."""

import secrets
import time

from forgehand.errors import Problem
from forgehand.instance import Instance
from forgehand.jobs import Assignment, Result
from forgehand.runs.run import Run
from forgehand.workers import results, spares, tasks
from forgehand.workers.fleet import Place, change_fleet
from forgehand.workers.slot import Slot, change_slot, digest, slot_of

_MOST_LOSSES = 3


def summon(instance: Instance, run: Run, job_id: str | None = None) -> Slot:
    """Sees that the run has a worker, or is in the queue for one, and queues the job for it."""

    def want(slot: Slot) -> None:
        if slot.attempt > run.attempt or job_id in slot.finished:
            return
        if slot.attempt < run.attempt:
            slot.set(attempt=run.attempt, state="empty", jobs=[], losses=0)
        if job_id and job_id not in slot.jobs:
            slot.jobs.append(job_id)
        if not slot.occupied:
            slot.set(generation=slot.generation + 1, state="queued", ticket="", token="", task=None)

    slot = change_slot(instance, run.id, want)
    if slot.state != "queued":
        return slot
    place = Place(run=run.id, generation=slot.generation, repository=run.subject.repository.lower())
    fleet, admitted = change_fleet(instance, lambda fleet: fleet.join(place))
    for other in admitted:
        if other != place:
            launch(instance, other)
    return launch(instance, place) if place in fleet.placed else slot


def launch(instance: Instance, place: Place) -> Slot:
    ticket = secrets.token_urlsafe(32)

    def claim(slot: Slot) -> None:
        if slot.generation == place.generation and slot.state == "queued":
            slot.set(state="starting", ticket=digest(ticket), started_at=time.time(), seen_at=time.time())

    slot = change_slot(instance, place.run, claim)
    if slot.generation != place.generation or not slot.occupied:
        release(instance, place.run, place.generation)
    if slot.ticket != digest(ticket):
        return slot
    try:
        task = _start_task(instance, place, ticket)
    except Problem as problem:
        lose(instance, instance.runs.get(place.run), slot, str(problem))
        return slot_of(instance, place.run)

    def record(slot: Slot) -> None:
        if slot.ticket == digest(ticket) and slot.occupied:
            slot.set(task=task) if task else slot.set(state="queued", ticket="")

    slot = change_slot(instance, place.run, record)
    if task and slot.task != task:
        tasks.stop_task(instance, task, "No longer wanted")
    return slot


def _start_task(instance: Instance, place: Place, ticket: str) -> str | None:
    worker, profile = f"{place.run}-{place.generation}", instance.settings.worker.profile_number(place.repository)
    spare = spares.take(instance, Assignment(worker=worker, ticket=ticket)) if profile == 0 else None
    return spare or tasks.run_task(instance, profile, worker, ticket)


def retire_if_idle(instance: Instance, run_id: str, generation: int) -> bool:
    """For a worker that then exits by itself."""
    slot = change_slot(instance, run_id, lambda s: s.generation == generation and not s.jobs and s.set(state="empty"))
    if slot.generation == generation and slot.occupied:
        return False
    release(instance, run_id, generation)
    return True


def dismiss(instance: Instance, run: Run) -> None:
    """Stops the attempt's worker, and drops its jobs."""
    slot = change_slot(instance, run.id, lambda s: s.attempt <= run.attempt and s.set(state="empty", jobs=[]))
    if slot.generation and not slot.occupied:
        _stop(instance, run.id, slot, "The run needs no worker")


def lose(instance: Instance, run: Run, lost: Slot, reason: str) -> None:
    """Replaces a worker that has died, unless too many have."""

    def vacate(slot: Slot) -> None:
        if slot.generation == lost.generation and slot.occupied:
            slot.set(state="empty", losses=slot.losses + 1)

    slot = change_slot(instance, run.id, vacate)
    instance.timeline.milestone(run, "worker.lost", lost.generation, reason)
    _stop(instance, run.id, lost, "Given up")
    if slot.losses >= _MOST_LOSSES:
        problem = (
            f"{slot.losses} workers in a row were lost; the last because: {reason}. An operator should read its log."
        )
        for job_id in slot.jobs:
            results.finish(instance, run, job_id, Result(status="failed", problem=problem))
    elif slot.jobs and run.open:
        summon(instance, run)


def _stop(instance: Instance, run_id: str, slot: Slot, reason: str) -> None:
    if slot.task:
        tasks.stop_task(instance, slot.task, reason)
    release(instance, run_id, slot.generation)


def release(instance: Instance, run_id: str, generation: int) -> None:
    _, admitted = change_fleet(instance, lambda fleet: fleet.leave(run_id, generation))
    for place in admitted:
        launch(instance, place)
