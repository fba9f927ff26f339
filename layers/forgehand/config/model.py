"""The language model, and what it costs."""

from typing import Literal, Self

from pydantic import model_validator

from forgehand.config.connectors import WebAddress
from forgehand.config.secret import Secret
from forgehand.config.section import AnyCase, Section


class Price(Section):
    """US dollars for a million tokens."""

    input: float
    output: float


class Model(Section):
    provider: AnyCase[Literal["anthropic"]] = "anthropic"
    name: str = "claude-opus-5-6"
    base_url: WebAddress = "https://api.anthropic.com"
    api_key: Secret | None = None
    prices: dict[str, Price] = {}
    """By a part of the model's name; these come before the built-in prices."""

    @model_validator(mode="after")
    def _has_a_key(self) -> Self:
        if not self.api_key:
            raise ValueError("api_key is required. Add `api_key: {env: NAME}`")
        return self

    def secrets(self) -> list[Secret]:
        return [self.api_key] if self.api_key else []
