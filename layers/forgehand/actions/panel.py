"""Seats the roles, pools what they propose and counts how they rank it."""

from collections import defaultdict

from pydantic import TypeAdapter

from forgehand.actions import action
from forgehand.autonomy import candidates, consensus, roles, tickets
from forgehand.autonomy.papers import Papers
from forgehand.errors import Problem
from forgehand.posting.templates import render
from forgehand.steps.visit import Visit


@action("done", "backlog_full")
def triage(visit: Visit) -> str | None:
    """Keeps the document `panel`. No model is paid for tickets that there is no room for."""
    papers, history = Papers(visit.documents), visit.documents["history"]
    if tickets.untouched(papers.tickets) >= papers.settings.max_tickets and not visit.run.memo["dry_run"]:
        return "backlog_full"
    signs: dict[roles.Signal, object] = {
        "history": history["runs"] or history["pulls"] or history["reopened"],
        "interface": visit.documents["stack"]["has_interface"],
        "security": history["alerts"],
    }
    known, standings = roles.roles_in(visit.instance.catalog.prompts), tickets.standings(papers.tickets)
    roles.check_listed(papers.settings.roles, known, "Since this run began")
    signals = {signal for signal, sign in signs.items() if sign}
    seats = roles.triage(known, papers.settings.roles, signals, standings, history["analyses"])
    if not any(seat.seated for seat in seats):
        raise Problem("The project has nothing that any role `needs`. List its `roles` in forgehand.yml.")
    record = {role: standing.model_dump() for role, standing in standings.items()}
    visit.keep("panel", {"seats": [seat.model_dump() for seat in seats], "standings": record})
    visit.milestone("roles.seated", render("autonomous.seated", seats))
    return None


@action("done", "nothing")
def pool(visit: Visit) -> str | None:
    """Keeps the documents `pool`, which stays as it is, and `tally`."""
    papers = Papers(visit.documents)
    guarded = {seat.role for seat in papers.seats if seat.security}
    proposals = defaultdict(list)
    for proposed in visit.documents["findings"]["findings"]:
        finding = candidates.Finding.model_validate(proposed)
        finding.security |= proposed["role"] in guarded
        proposals[proposed["role"]].append(finding)
    pooled = candidates.pool(proposals, visit.documents["evidence"]["found"], papers.tickets)
    visit.keep("pool", pooled.model_dump())
    visit.keep("tally", consensus.count(pooled, [], {}).model_dump())
    visit.milestone("findings.pooled", render("autonomous.pooled", pooled))
    return None if pooled.candidates else "nothing"


@action("consensus", "disagreement", "no_consensus")
def count(visit: Visit) -> str:
    """Counts every round afresh, so a repeat of the step gives the same `tally`."""
    papers, documents, rounds = Papers(visit.documents), visit.documents, visit.run.revisions["ranking"]
    cast = [documents.revision("ranking", number + 1)["ballots"] for number in range(rounds)]
    rates = {role: standing.rate for role, standing in tickets.standings(papers.tickets).items()}
    ballots = TypeAdapter(list[consensus.Ballots]).validate_python(cast)
    tally = consensus.count(candidates.Pool.model_validate(documents["pool"]), ballots, rates)
    visit.keep("tally", tally.model_dump())
    visit.milestone("round.counted", render("autonomous.counted", tally), round=rounds)
    if tally.agreed is not None:
        return "consensus"
    return "disagreement" if rounds < papers.settings.max_rounds else "no_consensus"
