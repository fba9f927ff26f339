"""Finds the events whose webhook never came, by asking each forge what has changed."""

import time

from forgehand.aws import logger
from forgehand.errors import Problem, Transient
from forgehand.instance import Instance
from forgehand.routing.router import OVERLAP_SECONDS, catch_up
from forgehand.runs.run import Run
from forgehand.storage.table import Item

# A history takes about three requests, so this uses under 1,500 an hour of GitHub's 5,000.
_EVERY_MINUTES = 5
_MOST_SUBJECTS = 40
_QUIET_SECONDS = 3600
_FURTHEST_SECONDS = 14 * 86400


class Bookmark(Item):
    """How far a connector's changes have been read. A round reads them in the order of their keys."""

    began: float
    """The connector's first sweep. What was assigned before there was an instance is not its work."""
    heard: float
    round_began: float | None = None
    after: str = ""
    """The last subject read in a round that did not fit one sweep."""


def catch_up_with(instance: Instance, connector: str, at: float, asked: bool) -> None:
    key = ("sweep", f"connector#{connector}")
    mark = instance.table.get(key, Bookmark)
    if not mark:
        instance.table.put(key, Bookmark(began=at, heard=at))
    elif (asked or at // 60 % _EVERY_MINUTES == 0) and (moved := _read_on(instance, connector, mark, asked)):
        instance.table.put(key, moved)


def reread(instance: Instance, run: Run) -> None:
    """Also finds what a forge's list of changes leaves out, such as an issue that was deleted."""
    for subject in dict.fromkeys([run.subject, run.conversation]):
        if run.open and subject.number:
            catch_up(instance, subject, time.time())


def _read_on(instance: Instance, connector: str, mark: Bookmark, asked: bool) -> Bookmark | None:
    now = time.time()
    since = max(mark.heard, now - _FURTHEST_SECONDS)
    repositories = list(instance.settings.connectors[connector].repositories)
    changed = instance.forge(connector).changed(repositories, max(since - OVERLAP_SECONDS, mark.began))
    if not changed and now - mark.heard < _QUIET_SECONDS:
        # The next request is then the same, and a forge does not count one that it answers with 304.
        return None
    left = sorted({subject for subject in changed if asked or subject.key > mark.after}, key=lambda s: s.key)
    taken = left if asked else left[:_MOST_SUBJECTS]
    round_began = now if asked else mark.round_began or now
    for subject in taken:
        try:
            catch_up(instance, subject, max(since, mark.began + OVERLAP_SECONDS))
        except (Problem, Transient) as error:
            logger.warning("A change could not be read", subject=subject.key, reason=str(error))
            # It holds up no other subject, and the next round has it again if the fault may pass.
            round_began = mark.heard if isinstance(error, Transient) else round_began
    if len(taken) < len(left):
        return mark.set(round_began=round_began, after=taken[-1].key)
    return Bookmark(began=mark.began, heard=round_began)
