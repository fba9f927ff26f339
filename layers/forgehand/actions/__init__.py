"""What a workflow can do without a worker. The action `plan.commit` is the function `commit` in `plan.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from forgehand.steps.visit import Visit
from forgehand.workflows.model import DONE

Act = Callable[[Visit], str | None]
"""Gives the outcome, or None for `done`."""


@dataclass(frozen=True)
class Action:
    act: Act
    outcomes: tuple[str, ...]
    texts: tuple[str, ...]
    """The options that it needs, each a template."""


def action(*outcomes: str, texts: tuple[str, ...] = ()) -> Callable[[Act], Action]:
    return lambda act: Action(act, outcomes or (DONE,), texts)


def find_action(name: str) -> Action:
    module, function = name.split(".")
    found: Action = getattr(import_module(f"{__name__}.{module}"), function)
    return found
