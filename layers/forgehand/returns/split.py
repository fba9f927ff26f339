"""A feature's division into issues, for a person to approve."""

from collections.abc import Callable
from typing import Any

from forgehand.context import checkout_of
from forgehand.events import Comment
from forgehand.forges.values import Repository
from forgehand.jobs import Job, Result, Turn
from forgehand.returns import Returns
from forgehand.steps.visit import Visit
from forgehand.stories.split import Split, diagram


class ReturnsSplit(Returns):
    model = Split

    def schema(self, visit: Visit, comments: list[Comment]) -> dict[str, Any]:
        schema = super().schema(visit, comments)
        schema["properties"]["parts"]["items"]["properties"]["repository"]["enum"] = _names(visit)
        return schema

    def turns(self, visit: Visit, job: Job, turn: Turn, prompt: Callable[..., str]) -> list[Turn]:
        usable = visit.documents["repositories"]["usable"]
        listed = (checkout_of(each["connector"], Repository.model_validate(each)) for each in usable)
        job.beside += [checkout for checkout in listed if checkout.folder != job.checkout.folder]
        return super().turns(visit, job, turn, prompt)

    def objection(self, visit: Visit, answers: list[Split], result: Result) -> str | None:
        return "\n".join(answers[0].faults(_names(visit))) or None

    def document(self, visit: Visit, answers: list[Split]) -> dict[str, Any]:
        split = answers[0]
        split.parts = split.in_order()
        return split.model_dump() | {"diagram": diagram(split.parts)}


def _names(visit: Visit) -> list[str]:
    return [each["name"] for each in visit.documents["repositories"]["usable"]]


RETURNS = ReturnsSplit()
