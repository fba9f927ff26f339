"""Reads the workflows and prompts from their folder."""

from importlib.resources import files
from pathlib import Path

from forgehand.config.reading import read
from forgehand.config.settings import Settings
from forgehand.workflows.catalog import Catalog
from forgehand.workflows.model import Workflow

PLAN_APPROVED_LABEL = "$plan-approved-label"


def shipped_folder() -> Path:
    return Path(str(files("forgehand_workflows")))


def load_catalog(config: Path) -> Catalog:
    settings = Settings.load(config)
    folder = shipped_folder()
    actors = {actor for connector in settings.connectors.values() for actor in connector.actors}
    workflows = [
        _with_label(read(path.name, path.read_bytes(), Workflow), settings) for path in sorted(folder.glob("*.yml"))
    ]
    prompts = {
        path.relative_to(folder).as_posix(): path.read_text("utf-8-sig") for path in sorted(folder.rglob("*.md"))
    }
    return Catalog(settings=settings, workflows={w.name: w for w in workflows if w.actor in actors}, prompts=prompts)


def _with_label(workflow: Workflow, settings: Settings) -> Workflow:
    for way in (workflow.approved_by, *(step.approved_by for step in workflow.steps.values())):
        if way and way.label == PLAN_APPROVED_LABEL:
            way.label = settings.workflow.plan_approved_label
    return workflow
