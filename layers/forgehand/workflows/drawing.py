"""Draws a workflow."""

from forgehand import diagrams
from forgehand.workflows.model import DONE, Workflow
from forgehand.workflows.outcomes import ways_from

_SHAPES = {"gate": diagrams.GATE, "wait": diagrams.WAIT, "end": diagrams.END}
_START, _ANY_WAIT = "(start)", "(any wait)"


def draw(workflow: Workflow) -> str:
    nodes = {_START: (", ".join(workflow.starts_when), diagrams.END)}
    nodes |= {name: (name, _SHAPES.get(step.kind, diagrams.BOX)) for name, step in workflow.steps.items()}
    labels: dict[tuple[str, str], list[str]] = {(_START, next(iter(workflow.steps))): []}
    for name, step in workflow.steps.items():
        for outcome, to in ways_from(workflow, name).items():
            if outcome not in workflow.at_any_wait:
                labels.setdefault((name, to), []).append("approved" if step.gate and outcome == DONE else outcome)
    for kind, to in workflow.at_any_wait.items():
        nodes[_ANY_WAIT] = ("at any wait", diagrams.WAIT)
        labels.setdefault((_ANY_WAIT, to), []).append(kind)
    edges = ((*ends, "" if words == [DONE] else ", ".join(words)) for ends, words in labels.items())
    return diagrams.flowchart(nodes, edges)
