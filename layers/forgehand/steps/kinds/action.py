"""A step that is done at once, in Lambda."""

from forgehand.actions import find_action
from forgehand.steps.visit import Outcome, Visit
from forgehand.workflows.model import DONE


def advance(visit: Visit) -> Outcome:
    return Outcome(find_action(str(visit.step.action)).act(visit) or DONE)
