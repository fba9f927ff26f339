"""The tickets that the pipeline has written, and what they teach."""

from collections import defaultdict
from typing import Literal

from forgehand.autonomy.likeness import Described, alike
from forgehand.autonomy.roles import Standing
from forgehand.storage.table import Item

LABEL = "agent-smith-autonomous"
Fate = Literal["untouched", "accepted", "done", "dismissed"]


class Ticket(Item):
    number: int
    url: str
    title: str
    """As it was written, whatever people have made of it since."""
    paths: list[str] = []
    proposers: list[str] = []
    fate: Fate = "untouched"
    fixed: bool = False
    """Done by a merged pull request. GitHub's usual button says "completed" also where a person means no."""
    reason: str = ""
    """Why it was dismissed, in the person's words."""


def repeated_by(finding: Described, tickets: list[Ticket]) -> Ticket | None:
    """What was fixed may come back, so such a ticket blocks nothing."""
    return next((ticket for ticket in tickets if not ticket.fixed and alike(ticket, finding)), None)


def untouched(tickets: list[Ticket]) -> int:
    return sum(ticket.fate == "untouched" for ticket in tickets)


def standings(tickets: list[Ticket]) -> dict[str, Standing]:
    found: dict[str, Standing] = defaultdict(Standing)
    for ticket in tickets:
        for role in ticket.proposers:
            found[role].accepted += ticket.fate in ("accepted", "done")
            found[role].dismissed += ticket.fate == "dismissed"
            found[role].untouched += ticket.fate == "untouched"
    return dict(found)
