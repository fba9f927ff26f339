"""An autonomous run as far as it has come, for the dashboard and the command line."""

from pydantic import BaseModel

from forgehand.autonomy.candidates import Candidate, Dropped
from forgehand.autonomy.consensus import Ballots
from forgehand.autonomy.papers import Papers
from forgehand.autonomy.roles import Standing
from forgehand.autonomy.tickets import Ticket, standings
from forgehand.autonomy.verdicts import Verdict
from forgehand.instance import Instance
from forgehand.posting.templates import render
from forgehand.runs.documents import Documents
from forgehand.runs.run import Run


class RoleReport(Standing):
    role: str
    seated: bool
    note: str
    acceptance_rate: float | None
    """Of the tickets that people have decided on."""


class DroppedReport(Dropped):
    note: str


class VerdictReport(Verdict):
    note: str


class Report(BaseModel):
    dry_run: bool
    roles: list[RoleReport]
    candidates: list[Candidate]
    """All that went into the first round."""
    dropped: list[DroppedReport]
    rounds: list[Ballots]
    verdicts: list[VerdictReport]
    earlier_tickets: list[Ticket]


def report_of(instance: Instance, run: Run) -> Report:
    documents = Documents(instance, run)
    papers, dry_run = Papers(documents), bool(run.memo.get("dry_run"))
    record = standings(papers.tickets)
    roles = [
        RoleReport(
            role=seat.role,
            seated=seat.seated,
            note=render("autonomous.seat", seat),
            acceptance_rate=standing.accepted / standing.decided if standing.decided else None,
            **standing.model_dump(),
        )
        for seat in papers.seats
        for standing in [record.get(seat.role, Standing())]
    ]
    return Report(
        dry_run=dry_run,
        roles=roles,
        candidates=documents["pool"]["candidates"] if "pool" in documents else [],
        dropped=[DroppedReport(note=render("autonomous.dropped", one), **dict(one)) for one in papers.tally.dropped],
        rounds=papers.tally.rounds,
        verdicts=[VerdictReport(note=render("autonomous.decision", v, dry_run), **dict(v)) for v in papers.verdicts],
        earlier_tickets=papers.tickets,
    )
