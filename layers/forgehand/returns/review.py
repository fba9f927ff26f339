"""A review of the changes that the action `review.read` chose. Each part of them has a turn, and a new session."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field

from forgehand.jobs import Job, Turn
from forgehand.returns import Returns
from forgehand.reviewing.findings import Finding
from forgehand.steps.visit import Visit


class Review(BaseModel):
    summary: str = Field(pattern=r"\S", description="Your judgement of the change in a few sentences of Markdown.")
    comments: list[Finding] = []


class ReturnsReview(Returns):
    model = Review

    def turns(self, visit: Visit, job: Job, turn: Turn, prompt: Callable[..., str]) -> list[Turn]:
        session, parts = f"review-{visit.state.visit}", enumerate(visit.documents["changes"]["parts"], 1)
        return [
            turn.model_copy(update={"session": f"{session}-{n}", "prompt": prompt(part=part, number=n)})
            for n, part in parts
        ]

    def document(self, visit: Visit, answers: list[Any]) -> dict[str, Any]:
        """Every step's document has `comments` already: those that the turn was given."""
        return {
            "summary": "\n\n".join(dict.fromkeys(answer.summary for answer in answers)),
            "findings": [finding.model_dump() for answer in answers for finding in answer.comments],
        }


RETURNS = ReturnsReview()
