"""What setting up needs of a forge. It acts with a person's token, which is never stored."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

import httpx

from forgehand.config.connectors import Actor, Connector
from forgehand.config.secret import Secret
from forgehand.errors import Problem
from forgehand.forges.errors import ForgeError
from forgehand.forges.forge import Forge
from forgehand.forges.http import Http
from forgehand.forges.providers import ReadSecret, connect

TOKEN_VARIABLE = "FORGEHAND_ADMIN_TOKEN"
_HOLDER = f"the holder of {TOKEN_VARIABLE}"


@dataclass(frozen=True)
class Webhook:
    id: int
    fault: str | None
    """Completes "the webhook ...". No forge gives a secret back, so a wrong one does not show here."""


class Admin(Protocol):
    def repositories(self, owner: str) -> list[str]:
        """Those of an organisation, a group or a user that are not archived; given "", the token's holder's."""

    def create_repository(self, name: str) -> None:
        """Private, and with a first commit."""

    def webhook(self, repository: str, address: str) -> Webhook | None: ...

    def put_webhook(self, repository: str, address: str, secret: str, present: Webhook | None) -> None: ...

    def labels(self, repository: str) -> list[str]: ...

    def create_label(self, repository: str, name: str, color: str, description: str) -> None: ...

    def has_access(self, repository: str, actor: Actor) -> bool: ...

    def give_access(self, repository: str, actor: Actor) -> None: ...


@dataclass(frozen=True)
class Access:
    """One connector's forge, and the credentials with which to set it up."""

    name: str
    connector: Connector
    token: str
    read_secret: ReadSecret

    def admin(self) -> Admin:
        """Each provider is a module here with a class `Setup`."""
        admin: Admin = import_module(f"forgehand_cli.connecting.{self.connector.provider}").Setup(self)
        return admin

    def forge(self) -> Forge:
        holder = Actor(username=_HOLDER, token=Secret(env=TOKEN_VARIABLE))
        return connect(self.name, self.connector, holder, lambda _: self.token)

    def http(self, api_url: str, needs: str) -> Http:
        """`needs` says what the token's holder must be, and what scopes the token must have."""
        return _AdminHttp(self.name, api_url, lambda _: {"Authorization": f"Bearer {self.token}"}, needs)


class _AdminHttp(Http):
    def __init__(self, connector: str, api_url: str, authorize: Callable[[str], dict[str, str]], needs: str) -> None:
        super().__init__(connector, _HOLDER, api_url, authorize)
        self._needs = needs

    def _refusal(self, request: httpx.Request, response: httpx.Response) -> ForgeError:
        if response.status_code not in (401, 403):
            return super()._refusal(request, response)
        return ForgeError(
            f"The forge of the connector {self._connector} refuses {TOKEN_VARIABLE} for {request.method} "
            f"{request.url.path}. Use a current token of {self._needs}.",
            response.status_code,
        )


def no_such_account(actor: Actor) -> Problem:
    return Problem(f"There is no account {actor.username}. Create it, or correct the actor's username.")


def fault_of(active: bool, missing_events: set[str], is_json: bool = True) -> str | None:
    if not active:
        return "is turned off"
    if missing_events:
        return f"lacks the events {', '.join(sorted(missing_events))}"
    return None if is_json else "does not send JSON"
