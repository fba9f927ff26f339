"""A step in which the worker looks at the repository, with no model. What it finds is a document of that name."""

from typing import Any

from forgehand.errors import Problem
from forgehand.jobs import Job
from forgehand.steps.jobs import run_without_model
from forgehand.steps.visit import Outcome, Visit, Waiting


def advance(visit: Visit) -> Outcome | Waiting:
    name = str(visit.step.survey)

    def describe(job: Job) -> None:
        job.survey = name
        job.options = {key: _looked_up(visit, value) for key, value in visit.step.options.items()}

    result = run_without_model(visit, name, describe)
    if isinstance(result, Waiting):
        return result
    visit.keep(name, result.outputs[0])
    return Outcome()


def _looked_up(visit: Visit, option: Any) -> Any:
    """The option `$findings.paths` stands for the field `paths` of the document `findings`."""
    if not (isinstance(option, str) and option.startswith("$")):
        return option
    document, _, field = option[1:].partition(".")
    if field not in visit.documents[document]:
        raise Problem(f"The document `{document}` has no field `{field}`. Check the step's options.")
    return visit.documents[document][field]
