"""A person's hold on a run: a lease that lapses unless it is renewed, and their messages to the agent meanwhile."""

import time
import uuid

from forgehand.errors import Refused
from forgehand.instance import Instance
from forgehand.runs import spending, waits
from forgehand.runs.documents import Documents
from forgehand.runs.run import Lease, Run
from forgehand.workers import lifecycle, storage
from forgehand.workers.slot import CHAT, slot_of

_MOST_UNANSWERED = 5


def take(instance: Instance, run: Run, person: str, renew_only: bool = False) -> Run:
    """Takes the lease or renews it. With `renew_only`, a laptop that wakes up does not pause the run again."""
    now = time.time()

    def lease(stored: Run) -> None:
        until = now + stored.limits.takeover_seconds
        if stored.held or renew_only or not stored.open:
            _lease_of(stored, person).until = until
        else:
            stored.takeover = Lease(holder=person, since=now, until=until)

    record_lapse(instance, run)
    run = instance.runs.change(run.id, lease)
    since = _lease_of(run, person).since
    instance.timeline.milestone(run, "takeover.taken", since, by=person, wakes=True)
    waits.wake(instance, run.id)
    waits.keep_alive(instance, run.id)
    if since == now and run.last_turn:
        # A worker starts while the person types.
        lifecycle.summon(instance, run)
    return run


def release(instance: Instance, run: Run, person: str) -> Run:
    since = _lease_of(run, person).since
    run = instance.runs.change(run.id, lambda stored: _lease_of(stored, person) and stored.set(takeover=None))
    instance.timeline.milestone(run, "takeover.released", since, by=person, wakes=True)
    waits.wake(instance, run.id)
    return run


def record_lapse(instance: Instance, run: Run) -> None:
    if run.takeover and not run.held:
        instance.timeline.milestone(run, "takeover.lapsed", run.takeover.since, by=run.takeover.holder)


def say(instance: Instance, run: Run, person: str, text: str) -> str:
    """Queues the message as one more turn of the agent's latest job, with its session and its access. Gives its id."""
    # Jinja is slow to import, and no other call to the API needs it.
    from forgehand.workflows.prompts import Prompts

    _lease_of(run, person)
    if not run.last_turn:
        raise Refused("The agent has no session yet. Hand back, and take over once it has begun its first turn.")
    if (left := spending.left_usd(instance, run)) <= 0:
        raise Refused("The run's budget is used up. Hand back, and approve more when the run asks for it.")
    if sum(job.startswith(CHAT) for job in slot_of(instance, run.id).jobs) >= _MOST_UNANSWERED:
        raise Refused(f"{_MOST_UNANSWERED} messages are not answered yet. Wait for the agent.")
    job = storage.read_job(instance, run, run.last_turn)
    prompt = Prompts(instance.catalog.prompts).render(
        "prompts/takeover.md", Documents(instance, run), person=person, text=text, may_write=job.checkout.push
    )
    job.id, job.budget_usd, job.rules.merge_base = f"{CHAT}{uuid.uuid4().hex[:12]}", left, False
    job.turns = [job.turns[0].model_copy(update={"prompt": prompt, "output_schema": None})]
    storage.write_job(instance, run, job)
    instance.timeline.milestone(run, "takeover.message", job.id, text, person, job=job.id)
    lifecycle.summon(instance, run, job.id)
    return job.id


def as_shown(run: Run) -> Run:
    """Being paused is never stored, since it ends by the clock."""
    if not (run.held and run.takeover):
        return run
    stage = f"{run.takeover.holder} has taken over. Whatever arrives meanwhile is acted on afterwards."
    return run.model_copy(update={"status": "paused", "stage": stage})


def _lease_of(run: Run, person: str) -> Lease:
    run.must_be_open()
    if not (run.held and run.takeover):
        raise Refused("You are not in control of this run: it was handed back, has lapsed, or was never taken over.")
    if run.takeover.holder != person:
        raise Refused(f"{run.takeover.holder} has taken this run over, and only one person can at a time.")
    return run.takeover
