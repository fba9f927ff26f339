"""An answer whose fields the workflow names."""

from typing import Any

from pydantic import RootModel

from forgehand.events import Comment
from forgehand.jobs import Result
from forgehand.returns import Returns
from forgehand.steps.visit import Visit
from forgehand.workflows.model import DONE, Step

OUTCOME = "outcome"


class Answer(RootModel[dict[str, str]]):
    pass


class ReturnsAnswer(Returns):
    model = Answer

    def schema(self, visit: Visit, comments: list[Comment]) -> dict[str, Any]:
        properties = {
            name: {"type": "string", "description": field.description or name}
            | ({"enum": field.choices} if field.choices else {})
            for name, field in visit.step.fields.items()
        }
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    def objection(self, visit: Visit, answers: list[Any], result: Result) -> str | None:
        given = answers[0].root
        if given.keys() != visit.step.fields.keys():
            return f"Give these fields and no others: {', '.join(visit.step.fields)}."
        for name, field in visit.step.fields.items():
            if field.choices and given[name] not in field.choices:
                return f"`{name}` must be one of: {', '.join(field.choices)}."
        return None

    def outcomes(self, step: Step) -> tuple[str, ...]:
        return tuple(step.fields[OUTCOME].choices) if OUTCOME in step.fields else (DONE,)

    def outcome(self, result: Result) -> str:
        return str(result.outputs[0].get(OUTCOME, DONE))


RETURNS = ReturnsAnswer()
