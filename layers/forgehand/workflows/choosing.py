"""Which workflows run in a repository. It chooses among the operator's, and can supply none."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from forgehand.config.reading import ConfigError, Source, suggest
from forgehand.config.repository import PATH, RepositorySettings
from forgehand.errors import Problem
from forgehand.events import Event
from forgehand.forges.forge import Forge
from forgehand.forges.values import Repository
from forgehand.instance import Instance
from forgehand.runs.run import Run
from forgehand.subjects import is_listed
from forgehand.workflows.catalog import Catalog
from forgehand.workflows.model import Workflow


def repository_settings(catalog: Catalog, forge: Forge, repository: Repository) -> RepositorySettings:
    content = None if repository.empty else forge.read_file(repository.name, repository.default_branch, PATH)
    return parse_settings(catalog.workflows, catalog.dormant, content or b"")


def parse_settings(workflows: Mapping[str, Workflow], dormant: list[str], content: bytes) -> RepositorySettings:
    source = Source.parse(PATH, content)
    settings = source.to(RepositorySettings)
    if faults := list(_unknown_names(workflows, dormant, source, settings)):
        raise ConfigError("\n".join(faults[:10]))
    return settings


def is_chosen(instance: Instance, workflow: Workflow, event: Event) -> bool:
    subject = event.subject
    if not is_listed(subject.repository, workflow.repositories) or _is_taken(instance, workflow, event):
        return False
    forge, settings = instance.forge(subject.connector), RepositorySettings()
    # A run that starts by default reads the file again, and says what is wrong with it.
    with suppress(Problem):
        settings = repository_settings(instance.catalog, forge, forge.repository(subject.repository))
    return workflow.name in chosen(instance.catalog, subject.repository, settings)


def chosen(catalog: Catalog, repository: str, settings: RepositorySettings) -> set[str]:
    enabled = [
        workflow
        for name, workflow in catalog.workflows.items()
        if is_listed(repository, workflow.repositories) and settings.workflows.get(name, workflow).enabled
    ]
    replaced = {workflow.extends for workflow in enabled if workflow.extends != workflow.name}
    return {workflow.name for workflow in enabled} - replaced


def _is_taken(instance: Instance, workflow: Workflow, event: Event) -> bool:
    """A repository that changes over to a stand-in, or back, gets no second run for the same request."""
    family = workflow.extends or workflow.name
    kin = (w for w in instance.catalog.workflows.values() if w is not workflow and family in (w.name, w.extends))
    runs = (instance.runs.find(Run.id_for(event.subject, other.name)) for other in kin)
    return any(run.open or run.trigger.order >= event.order for run in runs if run)


def _unknown_names(
    workflows: Mapping[str, Workflow], dormant: list[str], source: Source, settings: RepositorySettings
) -> Iterator[str]:
    for name, choice in settings.workflows.items():
        if workflow := workflows.get(name):
            for option in (option for option in choice.options if option not in workflow.options):
                advice = suggest(option, workflow.options) if workflow.options else "It has none to set."
                yield source.at(("workflows", name, "options", option), f"the workflow has no such option. {advice}")
        elif name not in dormant:
            yield source.at(("workflows", name), f"there is no such workflow. {suggest(name, workflows)}")
