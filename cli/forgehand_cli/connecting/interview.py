"""The questions of `forgehand init`. Whatever an option has answered is not asked."""

import re
import webbrowser
from pathlib import Path
from typing import get_args

import typer

from forgehand.config.connectors import HOSTED, ActorName, Provider
from forgehand.config.reading import suggest
from forgehand.errors import Problem
from forgehand_cli.connecting import manifest
from forgehand_cli.connecting.finding import bare, owner_of
from forgehand_cli.connecting.starting import (
    MODEL_VARIABLE,
    WEBHOOK_VARIABLE,
    Answers,
    Variables,
    key_variable,
    token_variable,
)

_PROVIDERS, _ACTORS = (list(get_args(get_args(each)[0])) for each in (Provider, ActorName))
_MODELS = ["bedrock", "anthropic"]


def ask(provider: str | None, url: str | None, repositories: list[str], model: str | None) -> Answers:
    provider = _choice(provider, "Which forge", _PROVIDERS)
    url = (url or typer.prompt("Its address", HOSTED.get(provider))).strip().rstrip("/")
    url = url if "://" in url else f"https://{url}"
    names = _words(" ".join(repositories) or typer.prompt("Which repositories (acme/api, or acme/* for all)"))
    patterns = [name if "/" in name or name == "*" else f"{name}/*" for name in (bare(url, name) for name in names)]
    return Answers(provider, url, patterns, _choice(model, "Where does the model run", _MODELS))


def ask_for_actors(answers: Answers, actors: list[str], apps: bool | None, variables: Variables) -> None:
    """An actor is given as its name, or as NAME=USERNAME."""
    question = f"Which actors ({', '.join(_ACTORS)})"
    usernames = {}
    for word in _words(" ".join(actors) or typer.prompt(question, "smithy")):
        name, _, username = word.partition("=")
        usernames[_choice(name, "Which actor", _ACTORS)] = username
    if apps is None:
        apps = answers.provider == "github" and typer.confirm("Register a GitHub App for each actor?", True)
    if apps and answers.provider != "github":
        raise Problem("Only GitHub has Apps. Leave out --apps.")
    for actor, username in usernames.items():
        asks = not (username or apps or actors)
        answers.with_token(actor, typer.prompt(f"The account of {actor}", actor) if asks else username or actor)
    # A mistake must show before an App is registered, which cannot be undone from here.
    answers.settings()
    if apps:
        _register_apps(answers, variables)


def write(answers: Answers, config: Path, variables: Variables) -> list[str]:
    """Gives the variables that the person has yet to fill in."""
    if not variables.has(WEBHOOK_VARIABLE):
        variables.set(WEBHOOK_VARIABLE, answers.new_webhook_secret(), "What the forge proves its webhooks with.")
    wanted = {token_variable(n): f"A token of {a['username']}." for n, a in answers.actors.items() if "token" in a}
    if answers.model == "anthropic":
        wanted[MODEL_VARIABLE] = "A key for Anthropic's API."
    wanted = {name: note for name, note in wanted.items() if not variables.has(name)}
    for name, note in wanted.items():
        variables.leave_open(name, note)
    config.write_text(answers.text(), encoding="utf-8")
    return list(wanted)


def _register_apps(answers: Answers, variables: Variables) -> None:
    owners = {owner_of(pattern).partition("/")[0].lower() for pattern in answers.repositories}
    if len(owners) > 1 or "" in owners:
        raise Problem("A private App serves one owner. Name that owner's repositories, and add connectors for others.")
    [owner] = owners
    organisation = owner if typer.confirm(f"Is {owner} an organisation, and not your own account?", True) else None
    for place, actor in enumerate(answers.actors):
        wanted = manifest.manifest_for(answers.url, owner, actor, with_webhook=place == 0)
        app = manifest.register(answers.url, organisation, wanted, _visit)
        variables.set(key_variable(actor), app.private_key, f"The key of the App {app.slug}, whose id is {app.id}.")
        answers.with_app(actor, app.slug, app.id)
        typer.echo(f"Install {app.slug} on your repositories: {app.install_url}")


def _visit(page: str) -> None:
    typer.echo(f"Confirm the App in a browser on this machine: {page}")
    webbrowser.open(page)


def _choice(given: str | None, question: str, choices: list[str]) -> str:
    while True:
        word = str(given or typer.prompt(f"{question} ({', '.join(choices)})", choices[0])).strip().lower()
        if word in choices:
            return word
        mistake = f"There is no {word}. {suggest(word, choices)}"
        if given:
            raise Problem(mistake)
        typer.echo(mistake)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,]+", text)
