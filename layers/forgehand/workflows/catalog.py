"""All that is fixed at deploy time: the settings, the workflows and their prompts."""

from typing import Self

from pydantic import BaseModel, model_validator

from forgehand.config.reading import ConfigError
from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand.workflows.model import Workflow


class Catalog(BaseModel):
    settings: Settings
    workflows: dict[str, Workflow]
    prompts: dict[str, str]
    dormant: list[str] = []
    """The workflows that are not deployed, as no connector has their actor."""

    @model_validator(mode="after")
    def _projects_can_start(self) -> Self:
        for name, project in self.settings.projects.items():
            actors = self.settings.connectors[project.home(self.settings.connectors)].actors
            fitting = [w.name for w in self.workflows.values() if "schedule" in w.starts_when and w.actor in actors]
            if project.pipeline not in fitting:
                raise ConfigError(
                    f"projects.{name}.pipeline: {project.pipeline} is no workflow with `starts_when: schedule` whose "
                    f"actor the project's connector has. Those are: {', '.join(fitting) or 'none'}."
                )
        return self

    def workflow(self, name: str) -> Workflow:
        if name not in self.workflows:
            raise Problem(f"The workflow {name} is no longer deployed.")
        return self.workflows[name]

    def to_json(self) -> str:
        """Which keys were written matters to a repository's worker profile, so the others are left out."""
        return self.model_dump_json(exclude_unset=True)
