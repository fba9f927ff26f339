"""A step that runs a shell command in the worker, as the agent's user."""

from forgehand.errors import Problem
from forgehand.posting.templates import fenced
from forgehand.steps.jobs import run_without_model
from forgehand.steps.visit import Outcome, Visit, Waiting
from forgehand.workflows.model import FAILED, UNCHANGED


def advance(visit: Visit) -> Outcome | Waiting:
    result = run_without_model(visit, "command", lambda job: setattr(job, "command", visit.step.command))
    if isinstance(result, Waiting):
        return result
    ran, changed = result.ran[0], result.head != result.start
    visit.keep("command", ran.model_dump() | {"changed": changed})
    if not ran.passed and FAILED not in visit.step.outcomes:
        raise Problem(f"The step's command failed:\n\n{fenced(ran.output[-2000:])}")
    if not ran.passed:
        return Outcome(FAILED)
    return Outcome(UNCHANGED) if not changed and UNCHANGED in visit.step.outcomes else Outcome()
