"""A plan, for a person to approve."""

from pydantic import BaseModel, Field

from forgehand.returns import Returns


class Plan(BaseModel):
    plan: str = Field(pattern=r"\S", description="The whole plan in Markdown. It replaces any earlier revision.")
    open_questions: list[str] = Field(
        [], description="What only a person can decide, each with the answer you assumed."
    )
    note: str = Field("", description="For a revision: what changed, and your answer to each comment.")


class ReturnsPlan(Returns):
    model = Plan


RETURNS = ReturnsPlan()
