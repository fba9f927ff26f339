"""Where a secret comes from. Its value is never part of the settings."""

from typing import Any, Self

from pydantic import model_validator

from forgehand.config.section import Section

_HOW = "write {env: NAME} or {secret: NAME}, never the secret itself"


class Secret(Section):
    env: str | None = None
    secret: str | None = None

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError(_HOW)
        return value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.env) == bool(self.secret):
            raise ValueError(_HOW)
        return self
