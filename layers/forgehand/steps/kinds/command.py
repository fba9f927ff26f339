"""A step that runs a shell command in the worker, as the agent's user."""

from forgehand.errors import Problem
from forgehand.posting.templates import fenced
from forgehand.steps.jobs import run_without_model
from forgehand.steps.visit import Outcome, Visit, Waiting

FAILED = "failed"


def advance(visit: Visit) -> Outcome | Waiting:
    result = run_without_model(visit, "command", lambda job: setattr(job, "command", visit.step.command))
    if isinstance(result, Waiting):
        return result
    ran = result.ran[0]
    visit.keep("command", ran.model_dump() | {"changed": result.head != result.start})
    if not ran.passed and FAILED not in visit.step.outcomes:
        raise Problem(f"The step's command failed:\n\n{fenced(ran.output[-2000:])}")
    return Outcome() if ran.passed else Outcome(FAILED)
