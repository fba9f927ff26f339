"""The fields of `work`, for only those comments that the action `threads.attend` found to be for the reviewer."""

from typing import Any

from forgehand.events import Comment
from forgehand.returns.work import ReturnsWork
from forgehand.steps.visit import Visit


class ReturnsReplies(ReturnsWork):
    def schema(self, visit: Visit, comments: list[Comment]) -> dict[str, Any]:
        return super().schema(visit, [Comment.model_validate(c) for c in visit.documents["questions"]["comments"]])


RETURNS = ReturnsReplies()
