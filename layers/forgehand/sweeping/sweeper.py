"""The sweep that runs every minute. Its cost grows with the open runs only, and two may run at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from forgehand import metrics
from forgehand.aws import logger
from forgehand.errors import Problem, Transient
from forgehand.forges.patience import limited_patience
from forgehand.instance import Instance
from forgehand.sweeping import changes, checks, heads, strays
from forgehand.sweeping.runs import repair
from forgehand.sweeping.stuck import is_stuck
from forgehand.workers import spares

# A look takes about five requests to the forge, which are mostly answered with 304.
_CHECKS_A_MINUTE = 5
# In most regions Step Functions describes 250 executions at once, and then only ten a second.
_EXECUTIONS_A_MINUTE = 200
# About four requests each, so 500 an hour.
_HEADS_A_ROUND = 10
_ROUND_MINUTES = 5

T = TypeVar("T")


@limited_patience()
def sweep(instance: Instance, at: float, asked: bool = False) -> None:
    """A sweep that was `asked` for leaves nothing to a later one, whatever that costs of the forge's rate limit."""
    runs = instance.runs.unsettled()
    with _carrying_on("the count of stuck runs"):
        metrics.emit(instance, metrics.STUCK_RUNS, sum(is_stuck(instance, run, at) for run in runs))
    described = {run.id for run in (runs if asked else _whose_turn(runs, at, _EXECUTIONS_A_MINUTE))}
    for run in runs:
        with _carrying_on(f"the run {run.id}"):
            repair(instance, run.id, check_execution=run.id in described)
    with _carrying_on("the fleet"):
        strays.free_places(instance)
    with _carrying_on("the spare workers"):
        spares.replenish(instance)
    with _carrying_on("the tasks"):
        strays.stop_orphans(instance)
    with _carrying_on("the unpublished milestones"):
        instance.timeline.outbox.resend()
    for connector in instance.settings.connectors:
        with _carrying_on(f"the connector {connector}"):
            changes.catch_up_with(instance, connector, at, asked)
        with _carrying_on(f"the failed webhooks of the connector {connector}"):
            instance.forge(connector).redeliver()
        if asked or at // 60 % _ROUND_MINUTES == 0:
            with _carrying_on(f"the repositories of the connector {connector}"):
                _look_at_heads(instance, connector, at, asked)
    for run in runs if asked else []:
        with _carrying_on(f"the subjects of the run {run.id}"):
            changes.reread(instance, run)
    watching = [run for run in runs if checks.is_watching(instance, run)]
    for run in watching if asked else _whose_turn(watching, at, _CHECKS_A_MINUTE):
        with _carrying_on(f"the checks of the run {run.id}"):
            checks.look(instance, run)


def _look_at_heads(instance: Instance, connector: str, at: float, asked: bool) -> None:
    watched = heads.watched(instance, connector)
    for subject in watched if asked else _whose_turn(watched, at / _ROUND_MINUTES, _HEADS_A_ROUND):
        with _carrying_on(f"the branches of {subject}"):
            heads.look(instance, subject)


def _whose_turn(waiting: list[T], at: float, a_minute: int) -> list[T]:
    first = int(at // 60) * a_minute
    return [waiting[(first + n) % len(waiting)] for n in range(min(len(waiting), a_minute))]


@contextmanager
def _carrying_on(part: str) -> Iterator[None]:
    try:
        yield
    except (Problem, Transient) as error:
        logger.warning("Left to the next sweep", part=part, reason=str(error))
    except Exception:
        logger.exception("Left to the next sweep", part=part)
