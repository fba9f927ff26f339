"""A module for each group of commands, with `register(app)`. They import what they need only when run."""

from pathlib import Path
from typing import Annotated

import typer

Config = Annotated[Path, typer.Option(help="The settings file.")]
