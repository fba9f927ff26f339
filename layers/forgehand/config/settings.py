"""The instance's settings: `forgehand.yml`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from forgehand.config.connectors import Connector
from forgehand.config.coordinator import Coordinator
from forgehand.config.deployment import Alarms, Network
from forgehand.config.limits import Limits
from forgehand.config.model import Model
from forgehand.config.projects import Project, ProjectName
from forgehand.config.reading import ConfigError, read
from forgehand.config.secret import Secret
from forgehand.config.section import Section
from forgehand.config.worker import Workers
from forgehand.storage.secrets import MODEL_BUNDLE, connector_bundle


class WorkflowSettings(Section):
    plan_approved_label: str = Field("Plan Approved", min_length=1)
    folder: str | None = None
    """The operator's own workflows and prompts, relative to `forgehand.yml`."""


class Settings(Section):
    name: str = Field("forgehand", pattern=r"^[a-z][a-z0-9-]{0,29}$")
    connectors: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")], Connector] = Field(
        min_length=1
    )
    model: Model
    workflow: WorkflowSettings = WorkflowSettings()
    worker: Workers = Workers()
    limits: Limits = Limits()
    coordinator: Coordinator = Coordinator()
    projects: dict[ProjectName, Project] = {}
    network: Network | None = None
    alarms: Alarms = Alarms()
    retention_days: int = Field(90, ge=1)
    """How long transcripts and saved sessions are kept."""

    @field_validator("name")
    @classmethod
    def _free(cls, name: str) -> str:
        if name == "default":
            raise ValueError("every account already has an event bus of this name. Choose another")
        return name

    @field_validator("projects")
    @classmethod
    def _served(cls, projects: dict[str, Project], info: ValidationInfo) -> dict[str, Project]:
        for name, project in projects.items() if "connectors" in info.data else ():
            try:
                project.tracker(info.data["connectors"])
            except ValueError as error:
                raise ValueError(f"in {name}, {error}") from None
        return projects

    @field_validator("coordinator")
    @classmethod
    def _at_home(cls, coordinator: Coordinator, info: ValidationInfo) -> Coordinator:
        for entry in coordinator.repositories if "connectors" in info.data else ():
            entry.home(info.data["connectors"])
        return coordinator

    @classmethod
    def load(cls, path: Path) -> "Settings":
        return read(str(path), settings_bytes(path), cls)

    def secrets(self) -> dict[str, list[Secret]]:
        """Every secret, by the bundle that holds it if it comes from the environment."""
        bundles = {connector_bundle(name): connector.secrets() for name, connector in self.connectors.items()}
        return bundles | {MODEL_BUNDLE: self.model.secrets()}


def settings_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise ConfigError(f"{path} does not exist. Name the settings file with --config.")
    return path.read_bytes()
