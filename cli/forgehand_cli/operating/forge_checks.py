"""The doctor's checks of a connector: its address, each actor's token and rights, and each repository's webhook."""

from collections.abc import Iterator
from functools import partial

import httpx

from forgehand.config.connectors import Actor
from forgehand.errors import Problem
from forgehand.forges.errors import ForgeError
from forgehand.forges.forge import Forge
from forgehand.forges.providers import connect
from forgehand_cli.client import reaching
from forgehand_cli.connecting import finding
from forgehand_cli.connecting.admin import TOKEN_VARIABLE
from forgehand_cli.connecting.changes import Wanted
from forgehand_cli.operating.findings import Finding, Note, check


def check_connector(wanted: Wanted, names: list[str]) -> Iterator[Finding]:
    """Only an administrator's token shows the webhooks, and which repositories a pattern stands for."""
    access = wanted.access
    yield check(f"{access.name}, address", lambda: _listens(wanted.address))
    forges: list[tuple[Actor, Forge]] = []
    for name, actor in access.connector.actors.items():
        forge = connect(access.name, access.connector, actor, access.read_secret)
        yield (signed_in := check(f"{access.name}, {name}", partial(_signs_in, forge, actor)))
        forges += [(actor, forge)] if signed_in.verdict == "ok" else []
    names = names or access.connector.repositories
    repositories = list(filter(finding.is_repository, names))

    def expand() -> str:
        if not access.token:
            raise Note(f"to check webhooks and patterns, set {TOKEN_VARIABLE} and pass --connector {access.name}.")
        repositories[:] = finding.repositories(access, names)
        return f"{len(repositories)} found."

    yield check(f"{access.name}, repositories", expand)
    for repository in repositories:
        yield check(f"{access.name}, {repository}", partial(_connected, wanted, forges, repository))


def _listens(address: str) -> str:
    """An unsigned request is refused with 401 only once the function has read its secret."""
    with reaching(address):
        answer = httpx.post(address, json={}, timeout=30)
    if answer.status_code != 401:
        raise Problem(f"{address} answers {answer.status_code}: {answer.text[:200]}")
    return f"{address} listens, and checks signatures."


def _signs_in(forge: Forge, actor: Actor) -> str:
    holder = forge.account().username
    if holder.lower() != actor.username.lower():
        raise Problem(f"the token is {holder}'s, not {actor.username}'s. Correct the token or the username.")
    return f"signs in as {holder}."


def _connected(wanted: Wanted, forges: list[tuple[Actor, Forge]], repository: str) -> str:
    if not wanted.access.connector.serves(repository):
        raise Problem("it is not served. Add it to the connector's `repositories`.")
    fix = f"Run `forgehand setup-repo {repository}`"
    if wanted.access.token and (changes := wanted.changes(repository)):
        raise Problem(f"{fix} to {'; '.join(change.what for change in changes)}.")
    if lacking := [actor.username for actor, forge in forges if not _may_write(actor, forge, repository)]:
        raise Problem(f"{' and '.join(lacking)} cannot write to it. {fix}, and check what the token is limited to.")
    return "the actors may write to it" + (", and its webhook and labels are right." if wanted.access.token else ".")


def _may_write(actor: Actor, forge: Forge, repository: str) -> bool:
    """An App is nobody's collaborator, but gets a token to push with only where it may."""
    try:
        if actor.app:
            return bool(forge.git_authorization(repository, write=True))
        return forge.can_write(repository, forge.account())
    except ForgeError:
        return False
