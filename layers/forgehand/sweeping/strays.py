"""Finds the places in the fleet and the tasks that no run accounts for."""

import re

from forgehand.instance import Instance
from forgehand.workers import lifecycle, tasks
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
        if named := _WORKER.fullmatch(worker):
            slot = slot_of(instance, named[1])
            if slot.generation != int(named[2]) or not slot.launched or slot.task not in (None, task):
                tasks.stop_task(instance, task, "No run wants it")
