"""Puts a subject's events into one run's mailbox."""

from forgehand.events import Event
from forgehand.instance import Instance
from forgehand.routing import triggers
from forgehand.routing.trust import Trust
from forgehand.runs import waits
from forgehand.runs.ending import end, settle
from forgehand.runs.run import Run
from forgehand.runs.subscriptions import Subscription

# These are facts, whoever brought them about; everything else is an instruction, and needs write access.
_FACTS = (".closed", ".merged", ".reopened", ".pushed", ".ready", ".unassigned")
_REASONS = {
    "issue.closed": "The issue was closed.",
    "issue.unassigned": "I was unassigned.",
    "pull.closed": "The pull request was closed without merging.",
    "pull.merged": "The pull request was merged.",
}


def deliver(instance: Instance, subscription: Subscription, run: Run, events: list[Event], trust: Trust) -> None:
    """Wakes the run even if it has had them all: whoever wrote them may have died before waking it."""
    if run.workflow not in instance.catalog.workflows:
        return
    seen = instance.timeline.seen(run.id)
    for event in events:
        if event.order <= subscription.after:
            continue
        # Even if it has been seen: `run` may be an attempt that this very event has ended, and what follows is not its.
        if subscription.role == "own" and (reason := _cancels(instance, run, event)):
            ended = end(instance, run, "cancelled", reason, event.at)
            instance.timeline.receive(run, event, spent=True)
            settle(instance, ended)
            return
        if event.key in seen:
            continue
        if subscription.role == "child":
            _tell_parent(instance, run, event)
        elif not _is_echo(instance, run, event):
            instance.timeline.receive(run, event, _why_ignored(instance, run, event, trust))
    waits.wake(instance, run.id)


def _why_ignored(instance: Instance, run: Run, event: Event, trust: Trust) -> str | None:
    if triggers.is_for_another(event, run.actor, instance.settings.connectors[event.subject.connector]):
        return "it calls on another actor"
    return trust.objection(event.author) if event.author and not event.kind.endswith(_FACTS) else None


def _tell_parent(instance: Instance, run: Run, event: Event) -> None:
    if event.kind.endswith(_FACTS):
        changed = {"kind": "child.changed", "target": str(event.subject), "by_person": False}
        instance.timeline.receive(run, event.model_copy(update=changed))


def _is_echo(instance: Instance, run: Run, event: Event) -> bool:
    if not event.author or event.kind.endswith((".closed", ".merged")):
        return False
    return event.author.id == instance.forge(event.subject.connector, run.actor).account().id


def _cancels(instance: Instance, run: Run, event: Event) -> str | None:
    workflow = instance.catalog.workflow(run.workflow)
    kinds = triggers.meaning(event, workflow, instance.settings.connectors[event.subject.connector])
    kind = next((kind for kind in workflow.cancels_when if kind in kinds), None)
    # A merge closes the issue too, and that event may be the first to arrive.
    if kind == "issue.closed" and run.pull and instance.forge(run.pull.connector).pull(run.pull).state == "merged":
        return None
    return kind and _REASONS.get(kind, f"The workflow is cancelled by {kind}.")
