"""`deploy`, `secrets push`, `doctor`, `dead-letters` and `image-context`."""

import os
from itertools import chain
from typing import Annotated

import typer

from forgehand_cli.client import SETTINGS_FILE
from forgehand_cli.commands import Config


def register(app: typer.Typer) -> None:
    app.command()(deploy)
    group = typer.Typer(help="The deployed instance's secrets.", no_args_is_help=True)
    group.command()(push)
    app.add_typer(group, name="secrets")
    app.command()(doctor)
    app.command()(dead_letters)
    app.command()(image_context)


def deploy(
    config: Config = SETTINGS_FILE,
    operators: Annotated[
        list[str] | None, typer.Option("--operator", metavar="EMAIL", help="Invite this person to the dashboard.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Ask nothing, not even before new permissions.")] = False,
) -> None:
    """Create or update the instance in your AWS account, and store its secrets."""
    from forgehand.config.deployment import EMAIL
    from forgehand.workflows.loading import load_catalog
    from forgehand_cli.account import Account
    from forgehand_cli.operating import deployment

    for email in operators or []:
        if not EMAIL.fullmatch(email):
            raise typer.BadParameter(f"{email} is not an email address.", param_hint="--operator")
    settings = load_catalog(config).settings
    account = Account(settings.name)
    deployment.deploy(account, config, settings, os.environ, ask=not yes)
    for email in operators or []:
        is_new = deployment.invite(account, email)
        typer.echo(f"Operator:  {email}" + (", who gets a first password by mail" if is_new else ""))
    typer.echo(f"Dashboard: {account.outputs['Dashboard']}")
    for connector in settings.connectors:
        typer.echo(f"Webhook:   {account.outputs['Webhooks']}/{connector}")
    typer.echo("Connect repositories with `forgehand setup-repo`, then check it all with `forgehand doctor`.")


def push(config: Config = SETTINGS_FILE) -> None:
    """Store the secrets that the settings name with `env`. A variable that is not set keeps its stored value."""
    from forgehand.config.settings import Settings
    from forgehand.storage.secrets import CACHE_SECONDS
    from forgehand_cli import secrets
    from forgehand_cli.account import Account

    settings = Settings.load(config)
    account = Account(settings.name)
    bundles = secrets.to_push(settings, os.environ, account)
    secrets.push(account.client("secretsmanager"), bundles)
    for name, values in bundles.items():
        typer.echo(f"{name}: {', '.join(key if key in os.environ else f'{key} (kept)' for key in values)}")
    typer.echo(f"In use within {CACHE_SECONDS // 60} minutes." if bundles else "The settings name no variable.")


def doctor(
    repositories: Annotated[
        list[str] | None, typer.Argument(help="Those to check. The default is all that are served.")
    ] = None,
    config: Config = SETTINGS_FILE,
    local: Annotated[
        str | None, typer.Option(metavar="URL", help="Check a stack of `forgehand up`, which the forge reaches there.")
    ] = None,
    connector: Annotated[str | None, typer.Option(help="The one that the repositories belong to.")] = None,
    smoke: Annotated[
        bool, typer.Option("--smoke", help="Also have Smithy plan a tiny issue in the one repository given.")
    ] = False,
) -> None:
    """Check settings, secrets, tokens, webhooks, the model and the quotas, and name each fix."""
    from forgehand_cli.operating.doctor import Doctor

    examiner, failed = Doctor(config, os.environ, local), False
    trial = examiner.smoke(connector, repositories or []).findings() if smoke else ()
    for finding in chain(examiner.examine(connector, repositories or []), trial):
        typer.echo(finding)
        failed |= finding.verdict == "FAIL"
    raise typer.Exit(failed)


def dead_letters(
    config: Config = SETTINGS_FILE,
    replay: Annotated[bool, typer.Option("--replay", help="Handle them again, and remove those that succeed.")] = False,
    discard: Annotated[bool, typer.Option("--discard", help="Remove those that are left, unhandled.")] = False,
) -> None:
    """List the events that the deployed instance could not handle."""
    from forgehand.config.settings import Settings
    from forgehand_cli.account import Account
    from forgehand_cli.operating.dead_letters import DeadLetters

    queue, failed = DeadLetters(Account(Settings.load(config).name)), False
    with queue.opened() as letters:
        for letter in letters:
            error = queue.replay(letter) if replay else letter.cause
            outcome = repr(error[:300]) if error else "handled" if replay else "no cause given"
            if discard and (error or not replay):
                queue.discard(letter)
                outcome += ", discarded"
            typer.echo(f"{letter.at:%Y-%m-%d %H:%M} UTC  {letter.about}: {outcome}")
            failed |= replay and bool(error)
    if not letters:
        typer.echo("There are no dead letters.")
    raise typer.Exit(failed)


def image_context() -> None:
    """Print the folder that the worker's image is built from, to build it yourself or to extend it."""
    from forgehand_infra.bundles import worker_context

    typer.echo(worker_context())
