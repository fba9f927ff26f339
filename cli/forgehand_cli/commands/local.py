"""`up` and `demo`."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from forgehand_cli.client import LOCAL_FOLDER, SETTINGS_FILE
from forgehand_cli.commands import Config

NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Let the agent run unconfined, as you.")]


def register(app: typer.Typer) -> None:
    app.command()(up)
    app.command()(demo)


def up(
    config: Config = SETTINGS_FILE,
    folder: Annotated[Path, typer.Option("--dir", help="Where the stack keeps its state.")] = LOCAL_FOLDER,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8420,
    no_sandbox: NoSandbox = False,
) -> None:
    """Run the whole stack on this machine, for any forge."""
    from forgehand_cli.local.stack import running_stack

    _leave_on_signals()
    with running_stack(config, folder, port, os.environ, no_sandbox) as stack:
        typer.echo(f"Dashboard: {stack.dashboard}")
        for connector in stack.settings.connectors:
            typer.echo(f"Webhook:   {stack.url}/webhooks/{connector}")
        signal.pause()


def demo(
    leave: Annotated[bool, typer.Option("--exit", help="Stop once the walk is over.")] = False,
    config: Annotated[
        Path | None, typer.Option(help="A settings file whose `model` to use, not the scripted one.")
    ] = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Walk one issue to a pull request, on a local stack with a Gitea of its own."""
    from forgehand_cli.demo.walk import walked_demo

    _leave_on_signals()
    with walked_demo(config, no_sandbox):
        if not leave:
            typer.echo("The demo stays up. Press Ctrl-C to stop it.")
            signal.pause()


def _leave_on_signals() -> None:
    def leave(*_: object) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        sys.exit(0)

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, leave)
