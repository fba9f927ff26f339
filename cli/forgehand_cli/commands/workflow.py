"""`workflow check`, `graph`, `compile` and `schema`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from forgehand.errors import Problem
from forgehand_cli.client import SETTINGS_FILE

if TYPE_CHECKING:
    from forgehand.workflows.library import Library
    from forgehand.workflows.model import Workflow

Config = Annotated[Path | None, typer.Option(help="The settings file. By default forgehand.yml, if there is one.")]
Shipped = Annotated[bool, typer.Option("--shipped", help="As it is shipped, whatever the settings say.")]
Name = Annotated[str, typer.Argument(help="A workflow's name or file.")]


def register(app: typer.Typer) -> None:
    workflow = typer.Typer(help="Check, draw and compile workflows.", no_args_is_help=True)
    workflow.command()(check)
    workflow.command()(graph)
    workflow.command("compile")(compile_)
    workflow.command()(schema)
    app.add_typer(workflow, name="workflow")


def check(
    path: Annotated[
        Path | None, typer.Argument(exists=True, help="A workflow, a folder of them, or a .smithy/config.yml.")
    ] = None,
    config: Config = None,
) -> None:
    """Find the mistakes in the settings, the workflows and their prompts."""
    from forgehand.workflows.choosing import parse_settings

    if path and path.resolve().parent.name == ".smithy" and path.is_file():
        library = _library(None, config)
        parse_settings({name: each.workflow for name, each in library.definitions.items()}, [], path.read_bytes())
        typer.echo(f"{path} is in order.")
        return
    for name, definition in _library(path, config).definitions.items():
        typer.echo(f"{name} is in order: {len(definition.workflow.steps)} steps.")


def graph(name: Name, config: Config = None) -> None:
    """Draw a workflow, as Mermaid."""
    from forgehand.workflows.drawing import draw

    typer.echo(draw(_workflow(name, config)))


def compile_(name: Name, config: Config = None, shipped: Shipped = False) -> None:
    """Print the state machine that a workflow becomes."""
    from forgehand.config.limits import Limits
    from forgehand.workflows.compiler import compile_workflow

    typer.echo(json.dumps(compile_workflow(_workflow(name, config, shipped), Limits().takeover_seconds), indent=2))


def schema(kind: Literal["workflow", "settings", "repository"]) -> None:
    """Print the JSON Schema of a workflow, of forgehand.yml or of .smithy/config.yml."""
    from forgehand.workflows.schemas import schema_of

    typer.echo(json.dumps(schema_of(kind), indent=2))


def _library(path: Path | None, config: Path | None) -> "Library":
    from forgehand.config.settings import Settings
    from forgehand.workflows.loading import catalog_of, checked_library, own_folder

    beside = [(path if path.is_dir() else path.parent) / SETTINGS_FILE] if path else []
    config = config or next((each for each in [*beside, SETTINGS_FILE] if each.exists()), None)
    if path and not (config and config.exists() and path.samefile(config)):
        return checked_library(path, config)
    if not config:
        return checked_library(None, None)
    settings = Settings.load(config)
    library = checked_library(own_folder(config, settings), config)
    catalog_of(settings, library)
    return library


def _workflow(name: str, config: Path | None, shipped: bool = False) -> "Workflow":
    from forgehand.config.reading import suggest
    from forgehand.workflows.library import Library

    path = Path(name) if Path(name).is_file() else None
    definitions = (Library.read() if shipped else _library(path, config)).definitions
    for definition in definitions.values():
        if path.samefile(definition.source.name) if path else definition.workflow.name == name:
            return definition.workflow
    raise Problem(f"There is no workflow {name}. {suggest(name, definitions)}")
