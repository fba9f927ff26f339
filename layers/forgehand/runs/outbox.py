"""Milestones on their way to the bus. One is stored with its timeline entry, and removed once the bus has it."""

import time
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from forgehand.aws import Aws, logger
from forgehand.errors import Transient
from forgehand.storage.table import Item, Key, Table

MILESTONE = "milestone"
_PARTITION = "outbox"
# A younger one is still being published by whoever stored it.
_GRACE_SECONDS = 30
_MOST_RESENT = 500


class Unsent(Item):
    at: float
    detail: dict[str, Any]

    @property
    def key(self) -> Key:
        return _PARTITION, f"{int(self.at):011d}/{self.detail['run']}/{self.detail['seq']:09d}"


class Outbox:
    def __init__(self, table: Table, aws: Aws) -> None:
        self._table = table
        self._aws = aws

    def send(self, unsent: Unsent) -> bool:
        """A bus that is down holds up no run."""
        try:
            self._aws.publish(MILESTONE, unsent.detail)
            self._table.delete(unsent.key)
        except (Transient, BotoCoreError, ClientError) as error:
            logger.warning("A milestone is left to the sweeper", run=unsent.detail["run"], reason=str(error))
            return False
        return True

    def resend(self) -> None:
        """The oldest first."""
        for unsent in self._table.query(_PARTITION, "", Unsent, limit=_MOST_RESENT):
            if time.time() - unsent.at < _GRACE_SECONDS or not self.send(unsent):
                return
