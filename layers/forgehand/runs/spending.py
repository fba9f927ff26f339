"""What runs have cost, and what they may still spend."""

import time

from forgehand import metrics
from forgehand.instance import Instance
from forgehand.runs.run import Run
from forgehand.storage.table import Item


class Spending(Item):
    """One worker's total, counted on the day (in UTC) that it started."""

    day: str
    connector: str
    repository: str
    run: str
    usd: float


def record(instance: Instance, run: Run, generation: int, started_at: float, usd: float) -> Run:
    if usd <= run.spent.get(generation, 0):
        return run
    day = time.strftime("%Y-%m-%d", time.gmtime(started_at))
    item = Spending(day=day, connector=run.subject.connector, repository=run.subject.repository, run=run.id, usd=usd)
    instance.table.put((f"spending#{day[:7]}", f"{_repository(run)}{run.id}#{generation}"), item)
    after = instance.runs.change(run.id, lambda r: r.spent.update({generation: max(usd, r.spent.get(generation, 0))}))
    metrics.emit(instance, metrics.SPENT_USD, usd - run.spent.get(generation, 0))
    return after


def in_month(instance: Instance, month: str, prefix: str = "") -> list[Spending]:
    return instance.table.query(f"spending#{month}", prefix, Spending)


def month_usd(instance: Instance, run: Run) -> float:
    return sum(item.usd for item in in_month(instance, time.strftime("%Y-%m", time.gmtime()), _repository(run)))


def left_usd(instance: Instance, run: Run) -> float:
    of_run = run.limits.run_usd - (run.cost_usd - run.spent_before)
    of_month = run.limits.repository_month_usd - month_usd(instance, run)
    return max(min(of_run, of_month), run.allowed_usd - run.cost_usd)


def runs_low(run: Run, left: float) -> bool:
    return left <= min(run.limits.run_usd, run.limits.repository_month_usd) / 5


def _repository(run: Run) -> str:
    return run.subject.topic("#")
