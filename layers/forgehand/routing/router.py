"""Turns a hint into events by reading the forge, then starts runs and fills their mailboxes."""

import time

from forgehand.aws import logger
from forgehand.conditions import conditions_hold
from forgehand.events import Event, order_of
from forgehand.forges.errors import NotFound
from forgehand.instance import Instance
from forgehand.receiving.hints import Hint
from forgehand.routing import triggers
from forgehand.routing.delivery import deliver
from forgehand.routing.signals import start_on_signal
from forgehand.routing.trust import Trust
from forgehand.runs import subscriptions, waits
from forgehand.runs.ending import end, settle
from forgehand.runs.run import Run
from forgehand.runs.starting import restarts, start
from forgehand.runs.subscriptions import Subscription
from forgehand.subjects import Subject
from forgehand.workflows.model import Workflow

# History is read from this long before it is needed, for clocks that differ and webhooks out of order.
OVERLAP_SECONDS = 60


def route(instance: Instance, hint: Hint) -> None:
    connector = instance.settings.connectors.get(hint.subject.connector)
    if not connector or not connector.serves(hint.subject.repository):
        return
    if hint.topic:
        _signal(instance, hint, hint.topic)
        return
    listening = subscriptions.listeners(instance, hint.subject.key)
    if _worth_reading(instance, hint, listening):
        _catch_up(instance, hint.subject, hint.at, listening, hint)


def catch_up(instance: Instance, subject: Subject, since: float) -> None:
    """Acts on whatever has happened to the subject, with no webhook to say so."""
    _catch_up(instance, subject, since, subscriptions.listeners(instance, subject.key), None)


def _worth_reading(instance: Instance, hint: Hint, listening: list[tuple[Subscription, Run]]) -> bool:
    sender = instance.settings.connectors[hint.subject.connector].actor_named(hint.sender)
    if sender and hint.kind.endswith((".commented", ".pushed")):
        return any(run.actor != sender and subscription.role == "own" for subscription, run in listening)
    return bool(listening) or any(triggers.may_start(hint.kind, w) for w in instance.catalog.workflows.values())


def _signal(instance: Instance, hint: Hint, name: str) -> None:
    topic = hint.subject.topic(name)
    fields = {"key": f"{topic}/{hint.delivery}", "kind": hint.kind, "subject": hint.subject}
    event = Event.model_validate(fields | {"at": hint.at, "order": order_of(hint.at)})
    for _, run in subscriptions.listeners(instance, topic):
        instance.timeline.receive(run, event)
        waits.wake(instance, run.id)
    start_on_signal(instance, event, name)


def _catch_up(
    instance: Instance, subject: Subject, since: float, listening: list[tuple[Subscription, Run]], hint: Hint | None
) -> None:
    now = time.time()
    since = min([since, *(subscription.heard for subscription, _ in listening)]) - OVERLAP_SECONDS
    try:
        events = instance.forge(subject.connector).history(subject, since)
    except NotFound:
        _gone(instance, listening)
        return
    logger.info("History read", subject=subject.key, events=len(events))
    trust = Trust(instance, subject)
    for event in events:
        event.by_person = event.author is not None and trust.is_person(event.author)
    if hint and (match := [e for e in events if e.kind == hint.kind and e.at <= hint.at + 1]):
        match[-1].kept = hint.kept
    # In this order, since an attempt must end before the next can start.
    _deliver_all(instance, listening, events, trust, now)
    if _start_runs(instance, subject, events, trust):
        # What happened while the run was starting found nobody listening, so the history is read again.
        _catch_up(instance, subject, since, subscriptions.listeners(instance, subject.key), hint)


def _deliver_all(
    instance: Instance, listening: list[tuple[Subscription, Run]], events: list[Event], trust: Trust, now: float
) -> None:
    for subscription, run in listening:
        deliver(instance, subscription, run, events, trust)
        if now - subscription.heard > OVERLAP_SECONDS:
            subscriptions.save(instance, subscription.model_copy(update={"heard": now}))


def _start_runs(instance: Instance, subject: Subject, events: list[Event], trust: Trust) -> bool:
    connector = instance.settings.connectors[subject.connector]
    started = False
    for workflow in instance.catalog.workflows.values():
        wanted = [e for n, e in enumerate(events) if triggers.starts(e, events[n + 1 :], workflow, connector)]
        run = instance.runs.find(Run.id_for(subject, workflow.name)) if wanted else None
        if run and run.open and run.launched:
            continue
        for event in wanted:
            if not _may_ask(instance, workflow, event, run, trust):
                continue
            if (run and run.open) or conditions_hold(instance, workflow, event):
                started = start(instance, workflow, event).open or started
                break
    return started


def _may_ask(instance: Instance, workflow: Workflow, event: Event, run: Run | None, trust: Trust) -> bool:
    if run and not run.open and not restarts(run, event):
        return False
    # Whoever merges or closes a pull request, be it its author or a merge queue, asks for nothing by that.
    if not event.author or event.kind in ("pull.merged", "pull.closed"):
        return True
    own = instance.settings.connectors[event.subject.connector].actor_named(event.author.username) == workflow.actor
    welcome = workflow.started_by == "anyone" and event.by_person
    return not own and (welcome or not trust.objection(event.author))


def _gone(instance: Instance, listening: list[tuple[Subscription, Run]]) -> None:
    for subscription, run in listening:
        if subscription.role == "own":
            settle(instance, end(instance, run, "cancelled", "Its issue or pull request is gone, or out of reach."))
