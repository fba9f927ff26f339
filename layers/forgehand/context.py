"""Finds the context repository: where a team keeps its knowledge about a repository."""

from dataclasses import dataclass

from forgehand.config.connectors import Connector
from forgehand.config.repository import Context
from forgehand.forges.errors import ForgeError
from forgehand.forges.forge import Forge
from forgehand.forges.values import Repository
from forgehand.jobs import Checkout


@dataclass(frozen=True)
class Unusable:
    name: str
    why: str
    """The macro of `templates/context.md` that explains it."""


def context_name(source: str, wanted: Context) -> str:
    """A bare name is beside the repository, also in a nested group."""
    named = (wanted.repository or "").strip("/").removesuffix(".git")
    if not named:
        return f"{source}-context"
    return named if "/" in named else f"{source.rpartition('/')[0]}/{named}"


def find_context(forge: Forge, connector: Connector, source: str, wanted: Context) -> Repository | Unusable | None:
    """None if the repository names none, and has none at the default name."""
    found = _look(forge, connector, context_name(source, wanted))
    return found if wanted.repository or isinstance(found, Repository) else None


def may_quote(origin: Repository, audience: Repository, wanted: Context) -> bool:
    return not audience.is_more_public_than(origin) or wanted.quote_in_public


def checkout_of(connector: str, repository: Repository) -> Checkout:
    return Checkout(
        connector=connector,
        repository=repository.name,
        clone_url=repository.clone_url,
        base=repository.default_branch,
    )


def _look(forge: Forge, connector: Connector, name: str) -> Repository | Unusable:
    if not connector.serves(name):
        return Unusable(name, "unserved")
    try:
        found = forge.repository(name)
    except ForgeError:
        return Unusable(name, "unreadable")
    # A forge follows a repository that has moved.
    if not connector.serves(found.name):
        return Unusable(name, "unserved")
    return Unusable(name, "empty") if found.empty else found
