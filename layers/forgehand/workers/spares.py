"""Spare workers: tasks that have started and wait to be told which run is theirs. Each serves one run only."""

import hmac
import secrets
import time
from collections.abc import Callable

from pydantic import BaseModel

from forgehand.instance import Instance
from forgehand.jobs import SPARE, Assignment
from forgehand.storage.table import Item
from forgehand.workers import tasks
from forgehand.workers.slot import digest, slot_of

_KEY = ("fleet", "spares")
# So that a spare is never long behind a deploy.
_OLDEST_SECONDS = 4 * 3600
_LAUNCH_SECONDS = 60


class Spare(BaseModel):
    ticket: str
    token: str = ""
    """Both as digests."""
    task: str | None = None
    since: float
    assignment: Assignment | None = None


class Pool(Item):
    """A task keeps the name that it was started by, so a spare stays here for as long as its run wants it."""

    spares: dict[str, Spare] = {}


def pool_of(instance: Instance) -> Pool:
    return instance.table.get(_KEY, Pool) or Pool()


def take(instance: Instance, assignment: Assignment) -> str | None:
    """The task of a spare, which now belongs to the run. Spares are of the default profile."""
    if not instance.settings.worker.spare_workers.count:
        return None

    def given(pool: Pool) -> str | None:
        return next((spare.task for spare in pool.spares.values() if spare.assignment == assignment), None)

    def assign(pool: Pool) -> None:
        free = [spare for spare in pool.spares.values() if spare.task and not spare.assignment]
        # A write whose answer was lost is made again.
        if free and not given(pool):
            min(free, key=lambda spare: spare.since).assignment = assignment

    return given(_change(instance, assign))


def report(instance: Instance, authorization: str, ticket: str) -> Assignment | None:
    """What a spare is to do, or None if it is no spare of ours. Its first call binds its ticket to its token."""
    name = authorization.removeprefix("Bearer ").partition(".")[0]

    def bind(pool: Pool) -> None:
        if (spare := pool.spares.get(name)) and not spare.token and hmac.compare_digest(spare.ticket, digest(ticket)):
            spare.token = digest(authorization)

    spare = _change(instance, bind).spares.get(name)
    if spare and hmac.compare_digest(spare.token, digest(authorization)):
        return spare.assignment or Assignment()
    return None


def replenish(instance: Instance) -> None:
    """A spare that is dropped from the pool exits by itself at its next call, or else is stopped as an orphan."""
    wanted = instance.settings.worker.spare_workers.wanted_at(now := time.time())
    known = pool_of(instance).spares
    spent = {name for name, spare in known.items() if _is_spent(instance, spare, now)}
    tickets = {f"{SPARE}{secrets.token_hex(8)}": secrets.token_urlsafe(32) for _ in range(wanted)}

    def restock(pool: Pool) -> None:
        pool.spares = {name: spare for name, spare in pool.spares.items() if name not in spent or spare != known[name]}
        free = [name for name, spare in pool.spares.items() if not spare.assignment]
        for name in free[wanted:]:
            del pool.spares[name]
        for name in list(tickets)[len(free) :]:
            pool.spares[name] = Spare(ticket=digest(tickets[name]), since=now)

    if known or wanted:
        for name in _change(instance, restock).spares:
            if name in tickets:
                _launch(instance, name, tickets[name])


def _is_spent(instance: Instance, spare: Spare, now: float) -> bool:
    if spare.assignment:
        run_id, _, generation = spare.assignment.worker.partition("-")
        return not slot_of(instance, run_id).wants(int(generation), spare.task)
    if not spare.task:
        return now - spare.since > _LAUNCH_SECONDS
    return now - spare.since > _OLDEST_SECONDS or tasks.why_stopped(instance, spare.task) is not None


def _launch(instance: Instance, name: str, ticket: str) -> None:
    task = tasks.run_task(instance, 0, name, ticket)

    def record(pool: Pool) -> None:
        if name in pool.spares:
            pool.spares[name].task = task

    _change(instance, record)


def _change(instance: Instance, edit: Callable[[Pool], object]) -> Pool:
    return instance.table.change(_KEY, Pool, Pool, edit)
