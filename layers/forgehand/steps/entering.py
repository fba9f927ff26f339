"""What happens around every step: fencing, recording the position, pausing, parking and failing."""

import time
from importlib import import_module

from pydantic import BaseModel

from forgehand.aws import logger
from forgehand.errors import Problem, Transient
from forgehand.forges.errors import ForgeUnavailable
from forgehand.instance import Instance
from forgehand.posting.voice import Voice
from forgehand.runs import executions, takeover, waits
from forgehand.runs.ending import end, settle
from forgehand.runs.parents import tell_parents
from forgehand.runs.run import Run
from forgehand.runs.state import ENTER, PAUSE, STOP, State
from forgehand.runs.store import Superseded
from forgehand.runs.timeline import Entry
from forgehand.steps.visit import Held, Outcome, Visit, Waiting, is_current
from forgehand.workers import lifecycle, results
from forgehand.workflows.compiler import FAILED, shape_of

# An execution fails at 25,000 events of history, of which a task takes about ten, or at one year.
MOST_HOPS = 1500
_OLDEST_SECONDS = 300 * 86400
_DEPLOY_SECONDS = 20
_UNEXPECTED = (
    "The step kept failing: the forge or AWS was unavailable for over an hour, or Forgehand has a fault. "
    "An operator finds the error in the step function's log, under the run {run}."
)


class Call(BaseModel):
    step: str
    shape: str
    state: State
    token: str | None = None


def handle(instance: Instance, call: Call) -> State | None:
    """The next state, or None while the step waits."""
    state = call.state.but(hops=call.state.hops + 1)
    if call.step not in (PAUSE, FAILED):
        state = state.but(step=call.step)
    # Read before anything else: whatever happens later has a later entry, which wakes the step.
    mailbox = instance.timeline.after(state.run, state.cursor) if call.token else []
    try:
        after = _enter(instance, call, state, mailbox)
    except Superseded:
        after = state.but(outcome=STOP)
    except Held:
        after = state.but(outcome=PAUSE)
    except Problem as problem:
        after = _fail(instance, state, str(problem))
    except ForgeUnavailable as passing:
        # The machine tries again for over an hour, and meanwhile nothing can be said on the forge.
        instance.timeline.milestone(instance.runs.get(state.run), "forge.unavailable", state.visit, str(passing))
        raise
    if call.token and isinstance(after, Waiting):
        seen = mailbox[-1].seq if mailbox else state.cursor
        waits.park(instance, waits.Wait(token=call.token, state=state.but(outcome=ENTER), seen=seen, until=after.until))
    elif call.token and isinstance(after, State):
        waits.answer(instance, call.token, after)
    return after if isinstance(after, State) else None


def _enter(instance: Instance, call: Call, state: State, mailbox: list[Entry]) -> State | Waiting:
    # A machine that a deploy has yet to update also ends here, when asked for a step that it lacks.
    if call.step == FAILED and _fits(instance, instance.runs.get(state.run), call):
        return _fail(instance, state, _UNEXPECTED.format(run=state.run))
    run, first_try = _arrive(instance, state, call.step == PAUSE)
    if _outgrown(instance, run, call):
        executions.replace(instance, run)
        raise Superseded
    if call.step == PAUSE:
        return _pause(instance, run, state)
    if run.held:
        raise Held
    return _advance(Visit(instance, run, state, mailbox, first_try))


def _arrive(instance: Instance, state: State, pausing: bool) -> tuple[Run, bool]:
    """A step that a takeover keeps from beginning still has its first try before it."""
    first_try = False

    def record(run: Run) -> None:
        nonlocal first_try
        if not is_current(run, state):
            raise Superseded
        first_try = run.visit < state.visit or not run.entered
        if first_try:
            trail = [*(step for step in run.trail if step != state.step), state.step]
            run.set(step=state.step, visit=state.visit, cursor=state.cursor, trail=trail)
            run.set(entered=not (pausing or run.held), status="working", gate=None)

    return instance.runs.change(state.run, record), first_try


def _fits(instance: Instance, run: Run, call: Call) -> bool:
    return call.shape == shape_of(instance.catalog.workflow(run.workflow))


def _outgrown(instance: Instance, run: Run, call: Call) -> bool:
    age = time.time() - run.epoch_at
    if _fits(instance, run, call):
        return call.state.hops >= MOST_HOPS or age > _OLDEST_SECONDS
    if run.epoch and age < _DEPLOY_SECONDS:
        raise Transient("A deploy has updated the function, and not yet the state machine")
    return True


def _pause(instance: Instance, run: Run, state: State) -> State | Waiting:
    if run.held and run.takeover:
        Voice(instance, takeover.as_shown(run)).show_status()
        return Waiting("paused", "", run.takeover.until)
    if run.takeover:
        takeover.record_lapse(instance, run)
        instance.runs.change(run.id, lambda stored: stored.held or stored.set(takeover=None))
    return state.but(outcome=ENTER)


def _advance(visit: Visit) -> State | Waiting:
    instance, state, step = visit.instance, visit.state, visit.step
    if step.wake_worker and visit.first_try:
        lifecycle.summon(instance, visit.run)
    if visit.first_try:
        visit.milestone("step.entered", step=state.step)
    answer: Outcome | Waiting = _urgent(visit) or import_module(f"forgehand.steps.kinds.{step.kind}").advance(visit)
    if isinstance(answer, Waiting):
        visit.set(status=answer.status, stage=answer.stage)
        Voice(instance, visit.run).show_status()
        tell_parents(instance, visit.run)
        return answer
    if answer.name not in visit.workflow.routes(state.step):
        raise Problem(f"The step ended with the outcome `{answer.name}`, which the workflow leads nowhere.")
    logger.info("Step ended", outcome=answer.name)
    return state.but(outcome=answer.name, visit=state.visit + 1, cursor=answer.cursor or state.cursor)


def _urgent(visit: Visit) -> Outcome | None:
    """An event that applies at every wait goes before all others, and calls off the step's job."""
    for seq, event in visit.mailbox.items():
        if event.kind in visit.workflow.at_any_wait:
            if visit.run.errand and visit.run.errand.job:
                results.drop(visit.instance, visit.run, visit.run.errand.job)
            return Outcome(event.kind, seq)
    return None


def _fail(instance: Instance, state: State, reason: str) -> State:
    run = instance.runs.get(state.run)
    if is_current(run, state):
        settle(instance, end(instance, run, "failed", reason), from_within=True)
    return state.but(outcome=STOP)
