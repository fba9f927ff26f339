"""Reads a project's settings and its past."""

from forgehand.actions import action, repository
from forgehand.autonomy import history
from forgehand.autonomy.backlog import Backlog
from forgehand.autonomy.papers import Papers
from forgehand.errors import Problem
from forgehand.steps.visit import Visit


@action("done", "turned_off")
def read(visit: Visit) -> str | None:
    """Keeps the documents `repository` and `project`."""
    settings, name = visit.instance.settings, visit.run.memo.get("project")
    if name not in settings.projects:
        raise Problem("This run belongs to no project. Add its repository to `projects` in forgehand.yml.")
    repository.read.act(visit)
    if (choice := visit.settings.workflows.get(visit.run.workflow)) and not choice.enabled:
        return "turned_off"
    connector, tracker = settings.projects[name].tracker(settings.connectors)
    if visit.instance.forge(connector, visit.run.actor).repository(tracker).is_more_public_than(visit.repository):
        raise Problem(f"{tracker} is more public than {visit.repository.name}. Choose another `ticket_repository`.")
    facts = {"name": name, "tracker": [connector, tracker]}
    visit.keep("project", settings.projects[name].autonomous.model_dump() | facts)
    visit.set(title=f"What {name} needs most" + (" (dry run)" if visit.run.memo["dry_run"] else ""))
    return None


@action()
def read_history(visit: Visit) -> None:
    """Keeps the document `history`."""
    papers, name = Papers(visit.documents), visit.repository.name
    backlog = Backlog(visit.instance, visit.run, papers.tracker)
    tickets = backlog.review()
    backlog.read_reasons(tickets)
    scans = visit.documents["scans"]
    for number, problem in enumerate(scans["unread"]):
        visit.instance.timeline.milestone(visit.run, "scan.unread", number, problem)
    read = {
        "runs": history.earlier_runs(visit.instance, visit.run, papers.settings.lookback_runs),
        "pulls": history.recent_pulls(visit.forge, name),
        "reopened": history.reopened_issues(backlog.forge, papers.tracker.repository),
        "alerts": [*(alert.model_dump() for alert in visit.forge.alerts(name)), *scans["alerts"]],
        "tickets": [ticket.model_dump() for ticket in tickets],
        "analyses": backlog.analyses(),
    }
    visit.keep("history", read)
