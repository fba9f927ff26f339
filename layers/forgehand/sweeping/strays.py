"""Finds the places in the fleet and the tasks that no run accounts for."""

import re

from forgehand.instance import Instance
from forgehand.jobs import SPARE
from forgehand.workers import lifecycle, spares, tasks
from forgehand.workers.fleet import fleet_of
from forgehand.workers.slot import slot_of

_WORKER = re.compile(r"([0-9a-f]{16})-(\d+)")


def free_places(instance: Instance) -> None:
    fleet = fleet_of(instance)
    for place in (*fleet.placed, *fleet.queue):
        slot, run = slot_of(instance, place.run), instance.runs.get(place.run)
        if slot.generation != place.generation or not slot.occupied:
            lifecycle.release(instance, place.run, place.generation)
        elif not run.open or run.attempt != slot.attempt:
            lifecycle.dismiss(instance, run.set(attempt=slot.attempt))


def stop_orphans(instance: Instance) -> None:
    for task, worker in tasks.running(instance).items():
        if _is_orphan(instance, task, worker):
            tasks.stop_task(instance, task, "No run wants it")


def _is_orphan(instance: Instance, task: str, worker: str) -> bool:
    if named := _WORKER.fullmatch(worker):
        return not slot_of(instance, named[1]).wants(int(named[2]), task)
    if not worker.startswith(SPARE) or worker in spares.pool_of(instance).spares:
        return False
    return all(slot_of(instance, place.run).task != task for place in fleet_of(instance).placed)
