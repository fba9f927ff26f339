"""What becomes of each finding that the roles agreed on."""

from typing import Literal

from forgehand.autonomy.consensus import Agreed
from forgehand.autonomy.tickets import Ticket, repeated_by, untouched
from forgehand.config.projects import Autonomous

Decision = Literal["ticket", "low_confidence", "withheld", "repeats", "no_room"]


class Verdict(Agreed):
    decision: Decision
    body: str = ""
    url: str = ""
    """Of its ticket, once that is written."""


def decide(agreed: list[Agreed], tickets: list[Ticket], settings: Autonomous, public: bool) -> list[Verdict]:
    room = settings.max_tickets - untouched(tickets)
    verdicts = []
    for finding in agreed:
        obstacles: dict[Decision, object] = {
            "low_confidence": finding.confidence < settings.min_confidence,
            "withheld": public and finding.security,
            "repeats": repeated_by(finding, tickets),
            "no_room": room <= 0,
        }
        decision = next((name for name, applies in obstacles.items() if applies), "ticket")
        room -= decision == "ticket"
        verdicts.append(Verdict(decision=decision, **finding.model_dump()))
    return verdicts
