"""What an agent step `returns`. Each kind is a module of that name with a `RETURNS`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from pydantic import BaseModel

from forgehand.events import Comment
from forgehand.jobs import Job, Result, Turn
from forgehand.steps.visit import Visit
from forgehand.workflows.model import DONE, Step


class Returns:
    model: type[BaseModel]

    def schema(self, visit: Visit, comments: list[Comment]) -> dict[str, Any]:
        """Where a value must be one of a known set, the schema lists the set."""
        schema = self.model.model_json_schema()
        return dict(_written_out(schema, schema.pop("$defs", {})))

    def turns(self, visit: Visit, job: Job, turn: Turn, prompt: Callable[..., str]) -> list[Turn]:
        """The job's turns; `prompt` renders the step's own with any further values. May also change the job."""
        return [turn.model_copy(update={"prompt": prompt()})]

    def objection(self, visit: Visit, answers: list[Any], result: Result) -> str | None:
        """What the agent has to put right before its answer is accepted."""
        return None

    def document(self, visit: Visit, answers: list[Any]) -> dict[str, Any]:
        return dict(answers[0].model_dump())

    def outcomes(self, step: Step) -> tuple[str, ...]:
        """All that `outcome` may give."""
        return (DONE,)

    def outcome(self, result: Result) -> str:
        return DONE


def _written_out(part: Any, definitions: dict[str, Any]) -> Any:
    """Without references, so that a field's choices stand where the field does."""
    if isinstance(part, list):
        return [_written_out(each, definitions) for each in part]
    if not isinstance(part, dict):
        return part
    named = definitions[part["$ref"].rpartition("/")[2]] if "$ref" in part else {}
    return {key: _written_out(value, definitions) for key, value in (named | part).items() if key != "$ref"}


def find_returns(name: str) -> Returns:
    found: Returns = import_module(f"{__name__}.{name}").RETURNS
    return found
