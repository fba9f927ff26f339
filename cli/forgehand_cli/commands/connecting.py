"""`init` and `setup-repo`."""

import os
import shlex
import sys
from typing import Annotated

import typer

from forgehand.errors import Problem
from forgehand_cli.client import SETTINGS_FILE, is_local
from forgehand_cli.commands import Config


def register(app: typer.Typer) -> None:
    app.command()(init)
    app.command()(setup_repo)


def init(
    config: Config = SETTINGS_FILE,
    provider: Annotated[str | None, typer.Option(help="github, gitlab, gitea or forgejo.")] = None,
    url: Annotated[str | None, typer.Option(help="The forge's address.")] = None,
    repository: Annotated[list[str] | None, typer.Option(help="A repository or a pattern. Repeat it for more.")] = None,
    actor: Annotated[list[str] | None, typer.Option(help="NAME or NAME=USERNAME. Repeat it for more.")] = None,
    apps: Annotated[bool | None, typer.Option(help="On GitHub, register an App for each actor.")] = None,
    model: Annotated[str | None, typer.Option(help="bedrock or anthropic.")] = None,
) -> None:
    """Ask a few questions and write forgehand.yml."""
    from forgehand_cli.connecting import interview
    from forgehand_cli.connecting.starting import Variables

    if config.exists():
        raise Problem(f"{config} exists already. Edit it, or name another file with --config.")
    config.parent.mkdir(parents=True, exist_ok=True)
    variables = Variables(config.parent)
    answers = interview.ask(provider, url, repository or [], model)
    interview.ask_for_actors(answers, actor or [], apps, variables)
    missing = interview.write(answers, config, variables)
    typer.echo(f"\nWrote {config}, and its secrets to {variables.path}, which git ignores. Next:\n")
    if missing:
        typer.echo(f"  # Fill in {', '.join(missing)} in {variables.path}")
    option = "" if config == SETTINGS_FILE else f" --config {shlex.quote(str(config))}"
    typer.echo(
        f"  source {shlex.quote(str(variables.path))}\n  forgehand deploy{option}\n  forgehand setup-repo{option}"
    )


def setup_repo(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="REPO", help="Repositories, organisations or patterns; all that are served if none."),
    ] = None,
    config: Config = SETTINGS_FILE,
    connector: Annotated[str | None, typer.Option(help="Which connector, if there are several.")] = None,
    url: Annotated[str | None, typer.Option(help="Where the forge reaches the instance, such as a tunnel.")] = None,
    context: Annotated[bool, typer.Option("--context", help="Also create and connect context repositories.")] = False,
    new_secret: Annotated[bool, typer.Option("--new-secret", help="Give each webhook the current secret.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
) -> None:
    """Connect repositories: the actors' access, the labels and the webhook. Safe to repeat.

    It acts with a token of yours from FORGEHAND_ADMIN_TOKEN, which is not stored.
    """
    from functools import partial

    from forgehand.storage.secrets import connector_bundle
    from forgehand.workflows.loading import load_catalog
    from forgehand_cli import secrets
    from forgehand_cli.account import Account
    from forgehand_cli.connecting import finding
    from forgehand_cli.connecting.address import webhook_address
    from forgehand_cli.connecting.admin import TOKEN_VARIABLE, Access
    from forgehand_cli.connecting.changes import Wanted, approval_labels
    from forgehand_cli.connecting.progress import connect_all

    catalog = load_catalog(config)
    settings, name = catalog.settings, finding.connector_for(catalog.settings, connector)
    token = _token(TOKEN_VARIABLE, settings.connectors[name].url)
    address = webhook_address(settings, name, url)
    read_secret = secrets.reader(settings, os.environ, None if is_local(address) else Account(settings.name))
    access = Access(name, settings.connectors[name], token, partial(read_secret, connector_bundle(name)))
    repositories = finding.repositories(access, names or access.connector.repositories)
    progress = connect_all(
        Wanted(access, address, approval_labels(catalog), new_secret), repositories, context, dry_run
    )
    if progress.failed:
        raise Problem(f"Not connected: {', '.join(progress.failed)}. Fix what is named above and run this again.")
    if dry_run:
        typer.echo("This was a dry run: nothing was changed.")


def _token(variable: str, forge: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not token and sys.stdin.isatty():
        token = typer.prompt(f"Your token for {forge}", hide_input=True).strip()
    if not (token.isascii() and token.isprintable() and token):
        raise Problem(f"Set {variable} to a token of someone who administers the repositories on {forge}.")
    return token
