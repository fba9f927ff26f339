"""The language model, and what it costs."""

from typing import Literal, Self

from pydantic import Field, model_validator

from forgehand.config.connectors import WebAddress
from forgehand.config.secret import Secret
from forgehand.config.section import AnyCase, Section

_DEFAULT_NAMES = {"anthropic": "claude-opus-5-6", "bedrock": "global.anthropic.claude-opus-5-6"}


class Price(Section):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class Model(Section):
    provider: AnyCase[Literal["anthropic", "bedrock"]] = "anthropic"
    name: str = ""
    base_url: WebAddress = ""
    """Empty for the provider's own."""
    api_key: Secret | None = None
    region: AnyCase[str] | None = Field(None, pattern=r"^[a-z]{2}(-[a-z]+)+-\d+$")
    """Bedrock's, where it is not the stack's."""
    prices: dict[str, Price] = {}
    """By a part of the model's name; these come before the built-in prices."""

    @model_validator(mode="after")
    def _fits_the_provider(self) -> Self:
        if self.provider == "anthropic" and not self.api_key:
            raise ValueError("api_key is required. Add `api_key: {env: NAME}`, or use `provider: bedrock`")
        if self.provider == "anthropic" and self.region:
            raise ValueError("region is for Bedrock. Remove it, or add `provider: bedrock`")
        self.name = self.name or _DEFAULT_NAMES[self.provider]
        if self.provider == "bedrock" and self.name.startswith("claude-"):
            raise ValueError(f"Bedrock names a model by its inference profile. Write global.anthropic.{self.name}")
        return self

    def address(self, stack_region: str) -> str:
        if self.provider == "bedrock":
            return self.base_url or f"https://bedrock-runtime.{self.region or stack_region}.amazonaws.com"
        return self.base_url or "https://api.anthropic.com"

    def secrets(self) -> list[Secret]:
        return [self.api_key] if self.api_key else []
