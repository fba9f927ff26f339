"""What `only_if` can ask before a run is made. `pull.has_feedback` is the function `has_feedback` in `pull.py`."""

from importlib import import_module

from forgehand.events import Event
from forgehand.instance import Instance
from forgehand.workflows.choosing import is_chosen
from forgehand.workflows.model import Workflow


def conditions_hold(instance: Instance, workflow: Workflow, event: Event) -> bool:
    if not is_chosen(instance, workflow, event):
        return False
    for name in workflow.only_if:
        module, function = name.split(".")
        if not getattr(import_module(f"{__name__}.{module}"), function)(instance, workflow, event):
            return False
    return True
