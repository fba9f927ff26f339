"""Reads and changes runs."""

from collections.abc import Callable
from typing import NoReturn

from forgehand.errors import Problem
from forgehand.runs.run import EVERY_RUN, Run
from forgehand.storage.table import Table


class NoSuchRun(Problem):
    pass


class Superseded(Exception):
    """The run has ended or started over, so whoever was working on it must stop."""


def partition(run_id: str) -> str:
    return f"run#{run_id}"


class Runs:
    def __init__(self, table: Table) -> None:
        self._table = table

    def find(self, run_id: str) -> Run | None:
        return self._table.get((partition(run_id), "run"), Run)

    def get(self, run_id: str) -> Run:
        return self.find(run_id) or _missing(run_id)

    def change(self, run_id: str, edit: Callable[[Run], object], blank: Callable[[], Run] | None = None) -> Run:
        return self._table.change((partition(run_id), "run"), blank or (lambda: _missing(run_id)), Run, edit)

    def set(self, run: Run, **fields: object) -> Run:
        """Sets fields, unless the run has begun another attempt."""
        return self.change(run.id, lambda stored: stored.attempt == run.attempt and stored.set(**fields))

    def newest(self, repository: str | None = None, before: str = "~", limit: int = 50) -> list[Run]:
        if repository:
            return self._table.listing("by_repository", repository.lower(), Run, before, limit)
        return self._table.listing("by_time", EVERY_RUN, Run, before, limit)

    def unsettled(self, before: str = "~", limit: int | None = None) -> list[Run]:
        return self._table.listing("by_open", EVERY_RUN, Run, before, limit)


def _missing(run_id: str) -> NoReturn:
    raise NoSuchRun(f"There is no run {run_id}.")
