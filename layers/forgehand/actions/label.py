"""Labels on the run's pull request, or else on its issue. A name that comes out empty changes nothing."""

from forgehand.actions import action
from forgehand.actions.comment import conversation_of
from forgehand.errors import Problem
from forgehand.forges.text import one_line
from forgehand.steps.texts import fill
from forgehand.steps.visit import Visit


@action(texts=("label",))
def add(visit: Visit) -> None:
    written = visit.step.options["label"]
    label = one_line(fill(visit, written), 50)
    # An actor's label starts that actor, which an agent's free words must not do.
    connector = visit.instance.settings.connectors[visit.run.subject.connector]
    summons = {connector.label_of(actor).lower() for actor in connector.actors}
    if label.lower() in summons and label.lower() not in written.lower():
        raise Problem(f"The label {label} would start an actor. If that is meant, write it out in the workflow.")
    if label:
        visit.check()
        visit.forge.add_label(conversation_of(visit), label)


@action(texts=("label",))
def remove(visit: Visit) -> None:
    if label := fill(visit, visit.step.options["label"]):
        visit.check()
        visit.forge.remove_label(conversation_of(visit), label)
