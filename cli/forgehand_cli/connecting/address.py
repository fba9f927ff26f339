"""Finds the address to which a forge must send a connector's webhooks."""

from forgehand.config.settings import Settings
from forgehand.errors import Problem
from forgehand_cli.account import Account
from forgehand_cli.client import is_local, named_instance, safe_address


def webhook_address(settings: Settings, connector: str, given: str | None) -> str:
    """Of the given instance, the local one or the deployed one, whose dashboard takes no webhooks."""
    if given:
        own = f"/webhooks/{connector}"
        return safe_address(given, "--url").removesuffix(own).removesuffix("/webhooks") + own
    url, _ = named_instance()
    if not is_local(url):
        return f"{Account(settings.name).outputs['Webhooks']}/{connector}"
    if not is_local(forge := settings.connectors[connector].url):
        raise Problem(f"{forge} cannot reach the stack on this machine. Open a tunnel to it, and name that with --url.")
    return webhook_address(settings, connector, url)
