"""Says what the workflow has to say."""

from forgehand.actions import action
from forgehand.errors import Problem
from forgehand.steps.texts import fill
from forgehand.steps.visit import Visit
from forgehand.subjects import Subject


@action(texts=("text",))
def post(visit: Visit) -> None:
    """A text that comes out empty is not posted."""
    if text := fill(visit, visit.step.options["text"]):
        visit.voice.post(conversation_of(visit), visit.key(), text)


def conversation_of(visit: Visit) -> Subject:
    if not visit.run.conversation.number:
        raise Problem("This step needs an issue or a pull request. Put the action `pull.open_draft` before it.")
    return visit.run.conversation
