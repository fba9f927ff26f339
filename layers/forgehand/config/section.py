"""The base of every model that is written by hand."""

from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import InitErrorDetails, PydanticCustomError

T = TypeVar("T")


def field_name(key: str) -> str:
    return key.strip().lower().replace("-", "_")


Several = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])]
"""A list, or its only item."""

AnyCase = Annotated[T, BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)]
"""One of a set of lower-case words, however it was typed."""


class Section(BaseModel):
    """Takes keys in any letter case, with `-` or `_`, and refuses those it does not know."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False, defer_build=True)
    implied: ClassVar[tuple[str, ...]] = ()
    """The required keys that `shorthand` may fill in."""

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        """Lets a section be written as a single value."""
        return value

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, written: Any) -> Any:
        written = cls.shorthand(written)
        if not isinstance(written, dict):
            return written
        values = {field_name(key): value for key, value in written.items()}
        if len(values) < len(written):
            raise ValueError("one key is given in two spellings. Keep one")
        if unknown := [key for key in values if key not in cls.model_fields]:
            error = PydanticCustomError("unknown_key", "unknown key", {"known": list(cls.model_fields)})
            details = [InitErrorDetails(type=error, loc=(key,), input=None) for key in unknown]
            raise ValidationError.from_exception_data(cls.__name__, details)
        return values
