"""An account of what a review taught. The lesson itself is the agent's edits: no edits, no lesson."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field

from forgehand.events import Comment
from forgehand.jobs import Job, Turn
from forgehand.returns import Returns
from forgehand.steps.visit import Visit


class Lesson(BaseModel):
    summary: str = Field(pattern=r"\S", description="What you changed and why, or why there is nothing to keep.")
    title: str = Field("", description="The rule in one line, as the title of the pull request.")
    taught_by: list[str] = Field([], description="The ids of the comments that the edits rest on.")


class ReturnsLesson(Returns):
    model = Lesson

    def schema(self, visit: Visit, comments: list[Comment]) -> dict[str, Any]:
        schema = super().schema(visit, comments)
        ids = [comment["id"] for comment in visit.documents["feedback"]["comments"]]
        schema["properties"]["taught_by"]["items"]["enum"] = ids
        return schema

    def turns(self, visit: Visit, job: Job, turn: Turn, prompt: Callable[..., str]) -> list[Turn]:
        job.rules.markdown_only = True
        return super().turns(visit, job, turn, prompt)


RETURNS = ReturnsLesson()
