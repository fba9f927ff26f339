"""Looking before posting is not enough when two tries look at the same instant, so a post is claimed first."""

import time
import uuid
from collections.abc import Callable
from typing import TypeVar

from forgehand.errors import Transient
from forgehand.storage.table import Item, Key, Table

T = TypeVar("T")

# Longer than a request to a forge can take.
_CLAIM_SECONDS = 45
_KEPT_SECONDS = 30 * 86400


class Claim(Item):
    by: str = ""
    until: float = 0


def make_once(table: Table, key: Key, find: Callable[[], T | None], make: Callable[[], T]) -> T:
    """`find` is called only if somebody has tried before, and must then ask the forge afresh."""
    me, tried = uuid.uuid4().hex, False

    def take(claim: Claim) -> None:
        nonlocal tried
        tried = tried or claim.by not in ("", me)
        if claim.until < time.time():
            claim.set(by=me, until=time.time() + _CLAIM_SECONDS)

    def change(edit: Callable[[Claim], object]) -> Claim:
        return table.change(key, Claim, Claim, edit, expires=time.time() + _KEPT_SECONDS)

    mine = change(take).by == me
    try:
        if tried and (found := find()):
            return found
        if not mine:
            raise Transient("Another try of this step is posting the same thing")
        return make()
    except Exception:
        change(lambda claim: claim.by == me and claim.set(until=0))
        raise
