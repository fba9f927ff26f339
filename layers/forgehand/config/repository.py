"""A repository's own settings, read from its default branch only."""

from typing import Any, Literal

from pydantic import Field

from forgehand.config.limits import Limits
from forgehand.config.section import AnyCase, Section, Several

PATH = ".smithy/config.yml"


class Context(Section):
    repository: str | None = None
    quote_in_public: bool = False


class WorkflowChoice(Section):
    """Write `true` or `false`, or the workflow's options."""

    enabled: bool = True
    options: dict[str, Any] = {}

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"enabled": value}


class RepositorySettings(Section):
    setup: Several[str] = []
    verify: Several[str] = []
    repairs: int = Field(3, ge=0, le=10)
    allow_ci_changes: bool = False
    skip_gates: Several[AnyCase[str]] = []
    after_ready: AnyCase[Literal["attend", "stop"]] = "attend"
    limits: Limits = Limits()
    context: Context = Context()
    workflows: dict[AnyCase[str], WorkflowChoice] = {}
    """Turns workflows on or off for this repository, and sets their options."""
