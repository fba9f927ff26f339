"""What GitLab's security scanning has found."""

from contextlib import suppress

from forgehand.forges.errors import ForgeError
from forgehand.forges.gitlab.addresses import PAGE, project
from forgehand.forges.http import Http
from forgehand.forges.values import Alert

_ALERT_STATES = {"dismissed": "dismissed", "resolved": "fixed"}


def alerts(http: Http, repository: str) -> list[Alert]:
    # Only the Ultimate tier has this list.
    with suppress(ForgeError):
        return [
            Alert(
                title=found["name"],
                severity=found["severity"],
                state=_ALERT_STATES.get(found["state"], "open"),
                path=(found.get("location") or {}).get("file", ""),
            )
            for found in http.get(f"{project(repository)}/vulnerability_findings", scope="all", per_page=PAGE)
        ]
    return []
