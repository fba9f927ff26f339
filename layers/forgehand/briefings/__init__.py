"""What a turn is told beside its prompt. Each briefing is a module here and one of the same name in the worker.

The module here has `prepare(visit, job)`, which gives the worker's options, or None if there is nothing to tell.
"""

from importlib import import_module

from forgehand.jobs import Job
from forgehand.steps.visit import Visit


def add_briefings(visit: Visit, job: Job) -> None:
    for name in visit.workflow.briefings if visit.step.briefings is None else visit.step.briefings:
        options = import_module(f"{__name__}.{name}").prepare(visit, job)
        if options is not None:
            for turn in job.turns:
                turn.briefings = turn.briefings | {name: options}
