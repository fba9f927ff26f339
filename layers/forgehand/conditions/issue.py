"""Conditions on an issue."""

from forgehand.events import Event
from forgehand.instance import Instance
from forgehand.workflows.model import Workflow


def is_open(instance: Instance, workflow: Workflow, event: Event) -> bool:
    """Thanking an actor under a closed issue, or assigning one for the record, asks for no work."""
    return instance.forge(event.subject.connector, workflow.actor).issue(event.subject).open
