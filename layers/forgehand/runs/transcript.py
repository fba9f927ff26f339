"""What the agent said and did, in the batches that its worker reported."""

import time

from forgehand.instance import Instance
from forgehand.jobs import Line
from forgehand.storage.table import Item


class Batch(Item):
    place: str
    job: str
    lines: list[Line]


def append(instance: Instance, run_id: str, generation: int, number: int, job: str, lines: list[Line]) -> None:
    batch = Batch(place=f"{generation:06d}.{number:09d}", job=job, lines=lines)
    expires = time.time() + instance.settings.retention_days * 86400
    instance.table.put((f"transcript#{run_id}", batch.place), batch, expires)


def after(instance: Instance, run_id: str, place: str = "", limit: int | None = None) -> list[Batch]:
    return instance.table.query(f"transcript#{run_id}", "", Batch, f"{place}!", limit=limit)
