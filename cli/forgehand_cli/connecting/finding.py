"""Turns what a person names into repositories."""

import re
from contextlib import suppress
from itertools import takewhile

from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand.forges.errors import NotFound
from forgehand.subjects import is_listed, is_plain
from forgehand_cli.connecting.admin import Access

_WILDCARD = re.compile(r"[*?\[]")


def connector_for(settings: Settings, chosen: str | None) -> str:
    """Never guessed among several, since the token would go to the wrong forge."""
    if chosen is None and len(settings.connectors) == 1:
        return next(iter(settings.connectors))
    if chosen not in settings.connectors:
        raise Problem(f"Say which connector with --connector. Choose from: {', '.join(settings.connectors)}.")
    return chosen


def repositories(access: Access, names: list[str]) -> list[str]:
    """Each name is a repository, an organisation or a pattern. Gives only what the connector serves."""
    found: dict[str, None] = {}
    for name in (bare(access.connector.url, name) for name in names):
        served = [each for each in _matches(access, name) if access.connector.serves(each)]
        if not served:
            raise Problem(
                f"{name} is no repository that the connector {access.name} serves. Check the name, the token's "
                f"access and the connector's repositories: {', '.join(access.connector.repositories)}."
            )
        found |= dict.fromkeys(sorted(served))
    return list(found)


def bare(forge_url: str, given: str) -> str:
    """An address that was copied from the browser or from `git clone` names a repository too."""
    name = given.strip().removeprefix(f"{forge_url}/").strip("/").removesuffix(".git")
    if not is_plain(name):
        raise Problem(f"{given} is not a name on {forge_url}. Write it as acme/api, acme or acme/*.")
    return name


def owner_of(pattern: str) -> str:
    """The part of the path before any wildcard."""
    return "/".join(takewhile(lambda part: not _WILDCARD.search(part), pattern.split("/")))


def is_repository(name: str) -> bool:
    """By its form, which a nested group shares."""
    return "/" in name and not _WILDCARD.search(name)


def _matches(access: Access, name: str) -> list[str]:
    if is_repository(name):
        with suppress(NotFound):
            return [access.forge().repository(name).name]
    with suppress(NotFound):
        owned = access.admin().repositories(owner_of(name))
        return [each for each in owned if is_listed(each, [name, f"{name}/*"])]
    return []
