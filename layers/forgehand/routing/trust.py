"""Whose word counts."""

from forgehand.events import Account
from forgehand.instance import Instance
from forgehand.subjects import Subject

_BOT_ENDINGS = ("[bot]", "-bot", "_bot")


class Trust:
    """Asks the forge once about each account, so make a new one for each piece of work."""

    def __init__(self, instance: Instance, subject: Subject) -> None:
        self._instance = instance
        self._subject = subject
        self._connector = instance.settings.connectors[subject.connector]
        self._writers: dict[str, bool] = {}

    def is_person(self, account: Account) -> bool:
        name = account.username.lower()
        return not (account.bot or name.endswith(_BOT_ENDINGS) or self._is_ours_or_listed(account))

    def objection(self, account: Account) -> str | None:
        """Why this account may not steer a run, or None if it may."""
        if self._is_ours_or_listed(account):
            return None
        if not self.is_person(account):
            return f"{account.username} is a bot that the connector's `bots` does not list"
        if account.id not in self._writers:
            forge = self._instance.forge(self._subject.connector)
            self._writers[account.id] = forge.can_write(self._subject.repository, account)
        return None if self._writers[account.id] else f"{account.username} has no write access"

    def _is_ours_or_listed(self, account: Account) -> bool:
        listed = (bot.lower() for bot in self._connector.bots)
        return self._connector.actor_named(account.username) is not None or account.username.lower() in listed
