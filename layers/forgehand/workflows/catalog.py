"""All that is fixed at deploy time: the settings, the workflows and their prompts."""

from pydantic import BaseModel

from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand.workflows.model import Workflow


class Catalog(BaseModel):
    settings: Settings
    workflows: dict[str, Workflow]
    prompts: dict[str, str]

    def workflow(self, name: str) -> Workflow:
        if name not in self.workflows:
            raise Problem(f"The workflow {name} is no longer deployed.")
        return self.workflows[name]

    def to_json(self) -> str:
        """Which keys were written matters to a repository's worker profile, so the others are left out."""
        return self.model_dump_json(exclude_unset=True)
