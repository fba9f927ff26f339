"""An account of work done, and answers to comments."""

from typing import Any

from pydantic import BaseModel, Field

from forgehand.events import Comment
from forgehand.returns import Returns
from forgehand.steps.visit import Visit


class Reply(BaseModel):
    id: str = Field(description="The id of the comment that this answers.")
    text: str = Field(description="The answer, in Markdown.")


class Work(BaseModel):
    summary: str = Field(pattern=r"\S", description="What you did in this turn and why, in Markdown, for a reviewer.")
    replies: list[Reply] = Field([], description="One for each comment that you were given.")


class ReturnsWork(Returns):
    model = Work

    def schema(self, visit: Visit, comments: list[Comment]) -> dict[str, Any]:
        schema = super().schema(visit, comments)
        if comments:
            schema["properties"]["replies"]["items"]["properties"]["id"]["enum"] = [comment.id for comment in comments]
        return schema


RETURNS = ReturnsWork()
