"""The cap on workers, and the queue for a place."""

from collections import Counter
from collections.abc import Callable

from pydantic import BaseModel

from forgehand.instance import Instance
from forgehand.storage.table import Item

_KEY = ("fleet", "fleet")


class Place(BaseModel):
    run: str
    generation: int
    repository: str


class Fleet(Item):
    placed: list[Place] = []
    queue: list[Place] = []

    def join(self, place: Place) -> None:
        self.leave(place.run, place.generation - 1)
        if place not in self.placed and place not in self.queue:
            self.queue.append(place)

    def leave(self, run_id: str, generation: int) -> None:
        for places in (self.placed, self.queue):
            places[:] = [place for place in places if place.run != run_id or place.generation > generation]

    def admit(self, cap: int) -> None:
        """A free place goes to the repository with the fewest workers, and among equals to who came first."""
        while self.queue and len(self.placed) < cap:
            held = Counter(place.repository for place in self.placed)
            chosen = min(self.queue, key=lambda place: held[place.repository])
            self.queue.remove(chosen)
            self.placed.append(chosen)


def fleet_of(instance: Instance) -> Fleet:
    return instance.table.get(_KEY, Fleet) or Fleet()


def change_fleet(instance: Instance, edit: Callable[[Fleet], object]) -> tuple[Fleet, list[Place]]:
    """The fleet after the change, and those whom it admitted."""
    admitted: list[Place] = []

    def then_admit(fleet: Fleet) -> None:
        edit(fleet)
        before = len(fleet.placed)
        fleet.admit(instance.settings.worker.max_workers)
        admitted[:] = fleet.placed[before:]

    return instance.table.change(_KEY, Fleet, Fleet, then_admit), admitted
