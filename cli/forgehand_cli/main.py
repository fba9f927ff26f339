"""The `forgehand` command."""

import pkgutil
import sys
from importlib import import_module

import typer

from forgehand.errors import Problem, Transient
from forgehand_cli import commands

cli = typer.Typer(
    help="Coding agents that are worked from your forge.", no_args_is_help=True, pretty_exceptions_enable=False
)
for module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{module.name}").register(cli)


def app() -> None:
    try:
        cli()
    except (Problem, Transient) as problem:
        sys.exit(str(problem))
