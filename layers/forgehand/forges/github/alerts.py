"""What code scanning and Dependabot have found."""

from itertools import islice
from typing import Any

from forgehand.forges.addresses import repo_path
from forgehand.forges.errors import ForgeError
from forgehand.forges.github.addresses import PAGE
from forgehand.forges.http import Http
from forgehand.forges.values import Alert


def alerts(http: Http, repository: str) -> list[Alert]:
    code, dependencies = (_listed(http, repository, kind) for kind in ("code-scanning", "dependabot"))
    return [*map(_in_code, code), *map(_in_dependency, dependencies)]


def _listed(http: Http, repository: str, kind: str) -> list[Any]:
    """Either may be turned off, or not granted to the actor."""
    try:
        return list(islice(http.items(f"{repo_path(repository)}/{kind}/alerts", per_page=PAGE), PAGE))
    except ForgeError as error:
        if error.status not in (403, 404):
            raise
        return []


def _in_code(found: Any) -> Alert:
    rule = found["rule"]
    return Alert(
        title=rule.get("description") or rule.get("id") or "",
        severity=rule.get("security_severity_level") or rule.get("severity") or "",
        state=found["state"] or "open",
        path=found["most_recent_instance"].get("location", {}).get("path", ""),
        url=found["html_url"],
    )


def _in_dependency(found: Any) -> Alert:
    return Alert(
        title=found["security_advisory"]["summary"],
        severity=found["security_advisory"]["severity"],
        state=found["state"],
        path=found["dependency"].get("manifest_path", ""),
        url=found["html_url"],
    )
