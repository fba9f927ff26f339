"""Starts the workflows that a push or a check asks for. Such a run is about a repository, at one commit."""

from forgehand.conditions import conditions_hold
from forgehand.events import Event, EventKind
from forgehand.instance import Instance
from forgehand.routing.triggers import matches
from forgehand.runs.run import Run
from forgehand.runs.starting import start
from forgehand.workflows.model import Workflow


def started_by(instance: Instance, connector: str, kind: EventKind) -> list[Workflow]:
    actors = instance.settings.connectors[connector].actors
    return [w for w in instance.catalog.workflows.values() if kind in w.starts_when and w.actor in actors]


def start_on_signal(instance: Instance, event: Event, topic: str) -> None:
    """Of checks, only those of the default branch's head count. An actor's own branches start nothing."""
    subject, (about, _, name) = event.subject, topic.partition("/")
    workflows = started_by(instance, subject.connector, event.kind)
    if not workflows or name.partition("/")[0] in instance.settings.connectors[subject.connector].actors:
        return
    forge = instance.forge(subject.connector)
    default = forge.repository(subject.repository).default_branch
    branch = name if about == "branch" else default
    head = forge.branch_head(subject.repository, branch)
    if not head or (about == "commit" and name != head):
        return
    event, occasion = event.model_copy(update={"target": branch}), f"{branch}/{head}"
    for workflow in workflows:
        earlier = instance.runs.find(Run.id_for(subject, workflow.name, occasion))
        wanted = matches(event, workflow) if workflow.matching else branch == default
        if wanted and not earlier and conditions_hold(instance, workflow, event):
            start(instance, workflow, event, occasion, base=branch, commit=head)
