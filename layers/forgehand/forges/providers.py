"""Picks the adapter for a connector."""

from collections.abc import Callable
from importlib import import_module

from forgehand.config.connectors import Actor, Connector
from forgehand.config.secret import Secret
from forgehand.forges.forge import Forge

ReadSecret = Callable[[Secret], str]


def connect(name: str, connector: Connector, actor: Actor, read_secret: ReadSecret) -> Forge:
    """Each provider is a package with `adapter.connect` and `webhooks.FORMAT`, imported only when used."""
    adapter = import_module(f"forgehand.forges.{connector.provider}.adapter")
    forge: Forge = adapter.connect(name, connector, actor, read_secret)
    return forge
