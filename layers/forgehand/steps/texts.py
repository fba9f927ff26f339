"""Fills in a workflow's prompts and texts for one visit."""

from functools import cache
from typing import Any

from forgehand.instance import Instance
from forgehand.steps.visit import Visit
from forgehand.workflows.prompts import Prompts


@cache
def prompts_of(instance: Instance) -> Prompts:
    return Prompts(instance.catalog.prompts)


def options_of(visit: Visit) -> dict[str, Any]:
    """The workflow's, under the repository's, under the step's."""
    choice = visit.settings.workflows.get(visit.workflow.name) if "repository" in visit.documents else None
    return visit.workflow.options | (choice.options if choice else {}) | visit.step.options


def fill(visit: Visit, text: str) -> str:
    return prompts_of(visit.instance).render_text(text, visit.documents, run=visit.run, options=options_of(visit))
