"""Finds out how far a part has got. The forge comes first, since a person may do a part's work, or refuse it."""

from forgehand.forges.errors import NotFound
from forgehand.forges.values import Issue, Pull
from forgehand.instance import Instance
from forgehand.runs.run import Run
from forgehand.runs.subscriptions import subscribe
from forgehand.stories.story import Part, State
from forgehand.subjects import Subject


def look_at(instance: Instance, parent: Run, part: Part) -> None:
    assert part.issue
    forge, child = instance.forge(part.connector, parent.actor), _child(instance, part.issue)
    if child:
        part.run, part.attempt = child.id, child.attempt
    if child and child.pull and child.pull != part.pull:
        subscribe(instance, parent, child.pull.key, role="child")
        part.pull, part.pull_url = child.pull, child.pull_url
    try:
        issue, pull = forge.issue(part.issue), forge.pull(part.pull) if part.pull else None
    except NotFound:
        part.state = "rejected"
    else:
        part.state = state_of(part.state, issue, pull, child)


def state_of(before: State, issue: Issue, pull: Pull | None, child: Run | None) -> State:
    if pull and pull.state == "merged":
        return "delivered"
    if not issue.open:
        return "rejected" if issue.rejected else "delivered"
    if not child:
        return "working" if before == "working" else "blocked"
    if child.status == "cancelled":
        return "cancelled"
    if child.status == "failed":
        return "failed"
    if pull and pull.state == "open" and not pull.draft:
        return "ready"
    if not child.open:
        return "in_review" if pull and pull.state == "open" else "cancelled"
    if child.gate:
        return "needs_you"
    return "in_review" if child.status == "waiting" and child.pull else "working"


def _child(instance: Instance, issue: Subject) -> Run | None:
    """Whichever workflow answers an assignment to Smithy in that repository."""
    workflows = instance.catalog.workflows.values()
    names = (w.name for w in workflows if w.actor == "smithy" and "issue.assigned" in w.starts_when)
    runs = filter(None, (instance.runs.find(Run.id_for(issue, name)) for name in names))
    return max(runs, key=lambda run: (run.open, run.started_at), default=None)
