"""Makes the catalog from the settings file and the folder that it names."""

from pathlib import Path

from forgehand.autonomy.roles import check_listed, roles_in
from forgehand.config.reading import ConfigError
from forgehand.config.settings import Settings
from forgehand.workflows.catalog import Catalog
from forgehand.workflows.checking import check
from forgehand.workflows.library import Library
from forgehand.workflows.model import Workflow

PLAN_APPROVED_LABEL = "$plan-approved-label"


def load_catalog(config: Path) -> Catalog:
    settings = Settings.load(config)
    return catalog_of(settings, checked_library(own_folder(config, settings), config))


def catalog_of(settings: Settings, library: Library) -> Catalog:
    roles = roles_in(library.prompts)
    for name, project in settings.projects.items():
        check_listed(project.autonomous.roles, roles, f"projects.{name}.autonomous.roles")
    actors = {actor for connector in settings.connectors.values() for actor in connector.actors}
    workflows = {name: _with_label(each.workflow, settings) for name, each in library.definitions.items()}
    return Catalog(
        settings=settings,
        workflows={name: workflow for name, workflow in workflows.items() if workflow.actor in actors},
        dormant=[name for name, workflow in workflows.items() if workflow.actor not in actors],
        prompts=library.prompts,
    )


def checked_library(own: Path | None, config: Path | None) -> Library:
    library = Library.read(own, config)
    check(library)
    return library


def own_folder(config: Path, settings: Settings) -> Path | None:
    if not settings.workflow.folder:
        return None
    folder = config.parent / settings.workflow.folder.replace("\\", "/")
    if not folder.is_dir():
        raise ConfigError(f"{config}: workflow.folder: there is no folder {folder}. Name one relative to this file.")
    return folder


def _with_label(workflow: Workflow, settings: Settings) -> Workflow:
    for way in (workflow.approved_by, *(step.approved_by for step in workflow.steps.values())):
        if way and way.label == PLAN_APPROVED_LABEL:
            way.label = settings.workflow.plan_approved_label
    return workflow
