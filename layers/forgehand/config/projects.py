"""A project is a repository on which a workflow runs by the clock, or when an operator asks."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field, field_validator

from forgehand.config.connectors import Connector
from forgehand.config.cron import to_eventbridge
from forgehand.config.section import AnyCase, Section, Several
from forgehand.config.time_zone import TimeZone

AUTO = "auto"
MAP_TOKENS = 4000
ProjectName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")]
RepositoryName = Annotated[str, Field(pattern=r"^[\w.-]+(/[\w.-]+)+$")]


def role_name(written: str) -> str:
    return "-".join(written.lower().replace("_", " ").split())


class Trigger(Section):
    schedule: str | None = None
    timezone: TimeZone = "UTC"

    @field_validator("schedule")
    @classmethod
    def _translatable(cls, schedule: str | None) -> str | None:
        if schedule:
            to_eventbridge(schedule)
        return schedule


class Autonomous(Section):
    max_tickets: int = Field(3, ge=1, le=100)
    min_confidence: float = Field(7, ge=1, le=10)
    lookback_runs: int = Field(10, ge=0, le=100)
    max_rounds: int = Field(3, ge=1, le=10)
    roles: Several[Annotated[str, AfterValidator(role_name)]] = Field([AUTO], min_length=1, max_length=8)
    ticket_provider: str | None = None
    """A connector or a provider."""
    ticket_repository: RepositoryName | None = None
    sarif: Several[str] = ["*.sarif", "*.sarif.json"]
    """Patterns for the repository's files of security findings."""
    map_tokens: int = Field(MAP_TOKENS, ge=500, le=50_000)

    @field_validator("roles")
    @classmethod
    def _auto_or_named(cls, roles: list[str]) -> list[str]:
        if AUTO in roles and len(roles) > 1:
            raise ValueError("write `auto` or a list of roles, not both")
        return list(dict.fromkeys(roles))


class Project(Section):
    repository: RepositoryName
    connector: str | None = None
    pipeline: AnyCase[str] = "autonomous"
    trigger: Trigger = Trigger()
    autonomous: Autonomous = Autonomous()

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return {"repository": value} if isinstance(value, str) else value

    def home(self, connectors: Mapping[str, Connector]) -> str:
        """The connector of the repository."""
        named = [name for name in connectors if self.connector in (None, name)]
        return _serving(self.repository, named, connectors, "connector")

    def tracker(self, connectors: Mapping[str, Connector]) -> tuple[str, str]:
        """The connector and the repository that get its tickets."""
        home = self.home(connectors)
        wanted = (self.autonomous.ticket_provider or home).lower()
        named = [name for name in connectors if name.lower() == wanted] or [
            name for name, connector in connectors.items() if connector.provider == wanted
        ]
        repository = self.autonomous.ticket_repository or self.repository
        return _serving(repository, [home] if home in named else named, connectors, "ticket_provider"), repository


def _serving(repository: str, named: list[str], connectors: Mapping[str, Connector], key: str) -> str:
    if not named:
        known = ", ".join(f"{name} ({connector.provider})" for name, connector in connectors.items())
        raise ValueError(f"`{key}` fits no connector. Choose from: {known}")
    serving = [name for name in named if connectors[name].serves(repository)]
    if not serving:
        raise ValueError(f"{repository} is not served. Add it to the `repositories` of {' or '.join(named)}")
    if len(serving) > 1:
        raise ValueError(f"{' and '.join(serving)} serve {repository}. Name one of them with `{key}`")
    return serving[0]
