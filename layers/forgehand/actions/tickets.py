"""Writes the tickets that the roles agreed on, and records how the run went."""

from forgehand.actions import action
from forgehand.autonomy.backlog import Backlog
from forgehand.autonomy.papers import Papers
from forgehand.autonomy.tickets import LABEL, Ticket
from forgehand.autonomy.verdicts import Verdict, decide
from forgehand.forges.text import defuse, one_line
from forgehand.posting.templates import render
from forgehand.steps.visit import Visit


@action()
def write(visit: Visit) -> None:
    """Keeps the document `verdicts`."""
    backlog = Backlog(visit.instance, visit.run, Papers(visit.documents).tracker)
    if visit.run.memo["dry_run"]:
        _keep(visit, _decide(visit, backlog))
        return
    with backlog.alone():
        # Decided once: a repeat of the step would take its own tickets for earlier ones.
        if "verdicts" not in visit.documents:
            _keep(visit, _decide(visit, backlog))
        verdicts = Papers(visit.documents).verdicts
        for verdict in verdicts:
            if verdict.decision == "ticket" and not verdict.url:
                _open(visit, backlog, verdict)
                _keep(visit, verdicts)


@action("written", "dry_run", "nothing", "no_consensus", "backlog_full")
def record(visit: Visit) -> str:
    """Remembers what became of the earlier tickets, unless this is a dry run."""
    papers, dry_run = Papers(visit.documents), visit.run.memo["dry_run"]
    if not dry_run:
        backlog = Backlog(visit.instance, visit.run, papers.tracker)
        backlog.remember(papers.tickets)
        backlog.note_analysis()
    if not papers.seats:
        return "backlog_full"
    if papers.tally.agreed is None:
        return "no_consensus"
    if not any(verdict.decision == "ticket" for verdict in papers.verdicts):
        return "nothing"
    return "dry_run" if dry_run else "written"


def _decide(visit: Visit, backlog: Backlog) -> list[Verdict]:
    """By the forge as it is now: the rounds take a while."""
    papers, repository = Papers(visit.documents), visit.repository
    public = not backlog.forge.repository(backlog.tracker.repository).private
    verdicts = decide(papers.tally.agreed or [], backlog.review(), papers.settings, public)
    # A role's reason for one candidate may well describe another.
    sensitive = any(seat.security for seat in papers.seated) or any(
        candidate["security"] for name in ("pool", "tally") for candidate in visit.documents[name]["candidates"]
    )
    for verdict in verdicts:
        verdict.title = one_line(verdict.title)
        verdict.body = render(
            "autonomous.ticket",
            verdict,
            about=repository if backlog.elsewhere else None,
            reasoning=defuse(verdict.reasoning),
            links={p: visit.forge.file_url(repository.name, repository.default_branch, p) for p in verdict.paths},
            quotes=not (public and sensitive),
            rounds=len(papers.tally.rounds),
            dashboard=visit.instance.dashboard_url(visit.run.id),
        )
    return verdicts


def _open(visit: Visit, backlog: Backlog, verdict: Verdict) -> None:
    voice, key = visit.voice, f"ticket/{verdict.id}"
    issue = next((issue for issue in backlog.issues if voice.marker(key) in issue.body), None)
    if not issue:
        labels = [LABEL, f"priority: {verdict.priority}"]
        issue = voice.open_issue(backlog.tracker, key, verdict.title, verdict.body, labels)
    verdict.url = issue.url
    told = verdict.model_dump(include={"url", "title", "paths", "proposers"})
    backlog.remember([Ticket(number=issue.subject.number, **told)])
    visit.instance.timeline.milestone(visit.run, "ticket.written", key, verdict.title, url=issue.url)


def _keep(visit: Visit, verdicts: list[Verdict]) -> None:
    revision = visit.run.revisions.get("verdicts", 0) + 1
    visit.keep("verdicts", {"verdicts": [verdict.model_dump() for verdict in verdicts]}, revision)
