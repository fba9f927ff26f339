"""Finds the pushes and checks that should have started a workflow. It asks the forge nothing unless one would."""

import hashlib
import time

from forgehand.events import Event, EventKind, order_of
from forgehand.instance import Instance
from forgehand.routing.signals import start_on_signal, started_by
from forgehand.storage.table import Item
from forgehand.subjects import Subject, is_listed
from forgehand.workflows.model import Workflow

_KINDS: tuple[EventKind, ...] = ("branch.pushed", "ci.changed")


class Sighting(Item):
    """A repository at the last look. Only what is new since starts a run, so a deploy starts none for old commits."""

    sought: list[str] = []
    """The kinds of event and the patterns for branches. A look for others has nothing to compare with."""
    seen: list[str] = []


def watched(instance: Instance, connector: str) -> list[Subject]:
    workflows = [workflow for kind in _KINDS for workflow in started_by(instance, connector, kind)]
    if not workflows:
        return []
    names = instance.forge(connector).repositories(list(instance.settings.connectors[connector].repositories))
    return [Subject(connector, name) for name in sorted(names) if _among(workflows, name)]


def look(instance: Instance, subject: Subject) -> None:
    key = ("sweep", f"heads#{subject.key}")
    pushes, checks = (_among(started_by(instance, subject.connector, kind), subject.repository) for kind in _KINDS)
    patterns = sorted({pattern for workflow in pushes for pattern in workflow.matching})
    sought = [kind for kind, workflows in zip(_KINDS, (pushes, checks), strict=True) if workflows] + patterns
    signals = _signals(instance, subject, patterns, bool(checks))
    last, now = instance.table.get(key, Sighting), Sighting(sought=sought, seen=sorted(signals))
    if last and last.sought == sought:
        for kind, topic in (signals[new] for new in sorted(signals.keys() - set(last.seen))):
            at = time.time()
            event = Event(key=f"{subject.topic(topic)}/{at}", kind=kind, subject=subject, at=at, order=order_of(at))
            start_on_signal(instance, event, topic)
    if now != last:
        instance.table.put(key, now)


def _signals(
    instance: Instance, subject: Subject, patterns: list[str], with_checks: bool
) -> dict[str, tuple[EventKind, str]]:
    """What the webhooks said of the heads as they are now, each under a name so short that thousands fit one item."""
    forge = instance.forge(subject.connector)
    repository = forge.repository(subject.repository)
    if repository.empty or not (head := forge.branch_head(repository.name, repository.default_branch)):
        return {}
    branches = forge.branches(repository.name) if patterns else {}
    heads = {name: at for name, at in branches.items() if is_listed(name, patterns)} | {repository.default_branch: head}
    signals: dict[str, tuple[EventKind, str]] = {
        hashlib.sha256(f"{name} {at}".encode()).hexdigest()[:12]: ("branch.pushed", f"branch/{name}")
        for name, at in heads.items()
    }
    if with_checks and any(check.state != "pending" for check in forge.checks(repository.name, head)):
        signals[head] = "ci.changed", f"commit/{head}"
    return signals


def _among(workflows: list[Workflow], repository: str) -> list[Workflow]:
    return [workflow for workflow in workflows if is_listed(repository, workflow.repositories)]
