"""The whole state of an execution. It is small, has one shape, and holds no text by a person or an agent."""

from pydantic import BaseModel

from forgehand.runs.run import Run

VERSION = 1

# Outcomes that every step has.
ENTER = "_enter"
PAUSE = "_pause"
STOP = "_stop"


class State(BaseModel):
    version: int = VERSION
    run: str
    attempt: int
    epoch: int
    step: str
    visit: int
    cursor: int
    hops: int = 0
    """How many tasks this execution has run, as its history is limited."""
    outcome: str = ENTER

    @classmethod
    def of(cls, run: Run) -> "State":
        return cls(run=run.id, attempt=run.attempt, epoch=run.epoch, step=run.step, visit=run.visit, cursor=run.cursor)

    def but(self, **changes: object) -> "State":
        return self.model_copy(update=changes)
