"""Reads a repository and its settings."""

from forgehand.actions import action
from forgehand.config import reading
from forgehand.config.repository import PATH, RepositorySettings
from forgehand.errors import Problem
from forgehand.steps.visit import Visit


@action()
def read(visit: Visit) -> None:
    """Keeps the document `repository`, which every step with a worker needs."""
    repository = visit.forge.repository(visit.run.subject.repository)
    if repository.empty:
        raise Problem(f"{repository.name} has no commits. Push a first one, such as a README.")
    content = visit.forge.read_file(repository.name, repository.default_branch, PATH)
    settings = reading.read(PATH, content or b"", RepositorySettings)
    visit.keep("repository", repository.model_dump() | {"settings": settings.model_dump()})
    visit.set(limits=visit.instance.settings.limits.lowered_to(settings.limits), url=visit.run.url or repository.url)
