"""Reads a repository and its settings."""

from forgehand.actions import action
from forgehand.errors import Problem
from forgehand.steps.visit import Visit
from forgehand.workflows.choosing import repository_settings


@action()
def read(visit: Visit) -> None:
    """Keeps the document `repository`, which every step with a worker needs."""
    repository = visit.forge.repository(visit.run.subject.repository)
    if repository.empty:
        raise Problem(f"{repository.name} has no commits. Push a first one, such as a README.")
    settings = repository_settings(visit.instance.catalog, visit.forge, repository)
    visit.keep("repository", repository.model_dump() | {"settings": settings.model_dump()})
    visit.set(limits=visit.instance.settings.limits.lowered_to(settings.limits), url=visit.run.url or repository.url)
