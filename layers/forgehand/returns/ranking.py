"""A role's order of the pooled candidates."""

from typing import Any

from pydantic import BaseModel, Field

from forgehand.autonomy.consensus import Tally, Vote
from forgehand.autonomy.papers import Papers
from forgehand.autonomy.turns import ReturnsFromPanel
from forgehand.events import Comment
from forgehand.steps.visit import Visit


class Ranking(BaseModel):
    ranking: list[Vote] = Field(description="Every candidate once, best first.")


class ReturnsRanking(ReturnsFromPanel):
    model = Ranking

    def schema(self, visit: Visit, comments: list[Comment]) -> dict[str, Any]:
        schema = super().schema(visit, comments)
        fields = schema["properties"]["ranking"]["items"]["properties"]
        ids = [candidate.id for candidate in Tally.model_validate(visit.documents["tally"]).candidates]
        fields["id"]["enum"] = ids
        fields["same_as"]["enum"] = [None, *ids]
        fields["repeats"]["enum"] = [None, *(t.number for t in Papers(visit.documents).tickets if not t.fixed)]
        return schema

    def document(self, visit: Visit, answers: list[Any]) -> dict[str, Any]:
        ballots = self.by_role(visit, answers)
        return {"ballots": {role: answer.model_dump()["ranking"] for role, answer in ballots.items()}}


RETURNS = ReturnsRanking()
