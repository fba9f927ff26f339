"""The repositories that the coordinator may split a feature across."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from forgehand.config.connectors import Connector
from forgehand.config.projects import Project, RepositoryName
from forgehand.config.section import AnyCase, Section, Several


class CoordinatedRepository(Section):
    repository: RepositoryName
    connector: str | None = None
    """Needed where several connectors serve the name."""
    description: str = ""
    """What belongs there, for the agent."""
    approvers: Several[Annotated[str, Field(pattern=r"^[^/\s]+/[^/\s]+$")]] = []
    """Who may approve work here from a story on another forge, each as `connector/username`."""

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {"repository" if key.lower() == "name" else key: each for key, each in value.items()}
        return {"repository": value}

    def home(self, connectors: Mapping[str, Connector]) -> str:
        """The repository's connector."""
        home = Project(repository=self.repository, connector=self.connector).home(connectors)
        if missing := sorted({"coordinator", "smithy"} - connectors[home].actors.keys()):
            raise ValueError(f"work on {self.repository} needs the actor {missing[0]}. Add it to the connector {home}")
        return home


class Coordinator(Section):
    repositories: Several[CoordinatedRepository] = Field([], max_length=100)
    release_on: AnyCase[Literal["merged", "ready"]] = "merged"
    """When a part's pull request lets its dependants begin."""
    quote_in_public: bool = False
    """Lets a story in a public repository read the private ones."""

    @field_validator("repositories")
    @classmethod
    def _each_once(cls, entries: list[CoordinatedRepository]) -> list[CoordinatedRepository]:
        for name, count in Counter(entry.repository.lower() for entry in entries).items():
            if count > 1:
                raise ValueError(f"{name} is listed twice, and a split tells repositories by name. Keep one")
        return entries
