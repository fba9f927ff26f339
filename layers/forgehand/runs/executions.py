"""A run's execution in Step Functions, which can be replaced at any time."""

import time
from contextlib import suppress

from forgehand.aws import setting
from forgehand.instance import Instance
from forgehand.runs.run import Run
from forgehand.runs.state import State


def launch(instance: Instance, run: Run) -> None:
    """Safe to repeat: an epoch has one name."""
    if run.launched or not run.open:
        return
    machines = instance.aws.machines
    with suppress(machines.exceptions.ExecutionAlreadyExists):
        machines.start_execution(stateMachineArn=_machine(run), name=_name(run), input=State.of(run).model_dump_json())
    now = instance.runs.change(run.id, lambda stored: _name(stored) == _name(run) and stored.set(launched=True))
    if not now.open or _name(now) != _name(run):
        stop(instance, run)


def replace(instance: Instance, run: Run) -> None:
    """Goes on from the last recorded step in a new epoch, which fences the old execution."""
    steps = instance.catalog.workflow(run.workflow).steps

    def next_epoch(stored: Run) -> None:
        if not stored.open or _name(stored) != _name(run):
            return
        stored.set(epoch=stored.epoch + 1, epoch_at=time.time(), launched=False)
        if stored.step not in steps:
            kept = next((step for step in reversed(stored.trail) if step in steps), next(iter(steps)))
            stored.set(step=kept, visit=stored.visit + 1, entered=False)

    launch(instance, instance.runs.change(run.id, next_epoch))


def stop(instance: Instance, run: Run) -> None:
    machines = instance.aws.machines
    if is_running(instance, run):
        machines.stop_execution(executionArn=_execution(run), cause="The run has ended or started over")


def is_running(instance: Instance, run: Run) -> bool:
    machines = instance.aws.machines
    with suppress(machines.exceptions.ExecutionDoesNotExist):
        return machines.describe_execution(executionArn=_execution(run))["status"] == "RUNNING"
    return False


def _machine(run: Run) -> str:
    return setting("MACHINES") + run.workflow


def _name(run: Run) -> str:
    # A name is taken for 90 days, also after the table has been emptied.
    return f"{run.id}-{int(run.created_at)}-{run.attempt}-{run.epoch}"


def _execution(run: Run) -> str:
    return f"{_machine(run).replace(':stateMachine:', ':execution:')}:{_name(run)}"
