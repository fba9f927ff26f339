"""The outcomes that a step can have, and so the ways that a run can take."""

import pkgutil
from functools import cache
from importlib import import_module

from forgehand import actions, returns
from forgehand.actions import Action, find_action
from forgehand.returns import find_returns
from forgehand.workflows.model import DONE, FAILED, UNCHANGED, UNNEEDED, Step, Workflow


@cache
def modules_of(package: str) -> list[str]:
    return [module.name for module in pkgutil.iter_modules(import_module(package).__path__)]


def members_of(package: str) -> dict[str, object]:
    """By `module.name`."""
    return {
        f"{module}.{name}": member
        for module in modules_of(package)
        for name, member in vars(import_module(f"{package}.{module}")).items()
        if not name.startswith("_")
    }


@cache
def action_names() -> list[str]:
    return [name for name, member in members_of(actions.__name__).items() if isinstance(member, Action)]


@cache
def returns_names() -> list[str]:
    return [name.partition(".")[0] for name in members_of(returns.__name__) if name.endswith(".RETURNS")]


def required(step: Step) -> tuple[str, ...]:
    """Those that the workflow must lead somewhere. Events are not among them."""
    if step.action:
        return find_action(step.action).outcomes
    if step.agent:
        return find_returns(step.returns).outcomes(step) + (UNNEEDED,) * step.merge_base
    if step.function:
        return () if step.outcomes.keys() - {FAILED} else (DONE,)
    return () if step.wait or step.end else (DONE,)


def optional(step: Step) -> tuple[str, ...]:
    """Those that it has only if the workflow leads them somewhere."""
    if step.function:
        return (DONE, *step.outcomes)
    return (FAILED, UNCHANGED) if step.command else ()


def ways_from(workflow: Workflow, name: str) -> dict[str, str]:
    """The routes that can be taken."""
    step = workflow.steps[name]
    possible = {*required(step), *optional(step), *step.listens_for, *workflow.at_any_wait}
    return {outcome: to for outcome, to in workflow.routes(name).items() if outcome in possible}
