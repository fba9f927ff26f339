"""The labels that a repository can use: its own, and those of its organisation."""

from typing import Any
from urllib.parse import quote

from forgehand.forges.addresses import repo_path
from forgehand.forges.errors import ForgeError
from forgehand.forges.gitea.paging import counted
from forgehand.forges.http import Http


def usable(http: Http, repository: str) -> dict[str, Any]:
    return shared(http, repository) | own(http, repository)


def own(http: Http, repository: str) -> dict[str, Any]:
    return _by_lower_name(counted(http, f"{repo_path(repository)}/labels"))


def shared(http: Http, repository: str) -> dict[str, Any]:
    """None if the owner is a person, or if the token may not read the organisation."""
    try:
        return _by_lower_name(counted(http, f"/orgs/{quote(repository.partition('/')[0])}/labels"))
    except ForgeError as error:
        if error.status not in (403, 404):
            raise
        return {}


def _by_lower_name(labels: list[Any]) -> dict[str, Any]:
    return {label["name"].lower(): label for label in labels}
