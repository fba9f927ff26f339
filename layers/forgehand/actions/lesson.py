"""Actions of a run that learns from its pull request, and proposes the lesson to the context repository."""

import re
from contextlib import suppress
from typing import Any

from forgehand.actions import action, repository
from forgehand.actions.issue import latest_comments
from forgehand.actions.pull import adopt, open_once
from forgehand.briefings.knowledge import context_for, report
from forgehand.context import Unusable, checkout_of, may_quote
from forgehand.forges.errors import ForgeError
from forgehand.forges.text import one_line
from forgehand.forges.values import Pull, Repository
from forgehand.jobs import Checkout
from forgehand.reviewing.feedback import feedback_on
from forgehand.runs.run import Run
from forgehand.steps.visit import Visit

_MOST_PROPOSALS = 12
_LONGEST_PROPOSAL = 4000


@action("done", "nothing", "private")
def read(visit: Visit) -> str:
    """Keeps the document `feedback`, and moves the run's work to a branch of its own in the context repository."""
    subject = visit.run.subject
    # From here on, a comment or a merge that the run hears of is one on its own pull request.
    visit.leave_subject()
    repository.read.act(visit)
    pull = visit.forge.pull(subject)
    visit.set(title=f"Learn from {subject}", url=pull.url)
    context = context_for(visit)
    if isinstance(context, Unusable):
        report(visit, context)
    comments = latest_comments(feedback_on(visit.instance, visit.forge, subject))
    if not isinstance(context, Repository) or not comments:
        return "nothing"
    if not may_quote(visit.repository, context, visit.settings.context):
        return "private"
    visit.set(branch=_branch_for(visit.run))
    visit.remember(discreet=not may_quote(context, visit.repository, visit.settings.context))
    checkout = checkout_of(subject.connector, context)
    visit.keep("checkout", checkout.model_dump() | {"ref": f"refs/heads/{visit.run.branch}", "push": True})
    feedback = {
        "pull": pull.model_dump(include={"url", "state"}),
        "comments": [comment.model_dump() for comment in comments],
        "proposals": _proposals(visit, context),
    }
    visit.keep("feedback", feedback)
    return "done"


@action("done", "nothing")
def propose(visit: Visit) -> str:
    """Opens the knowledge pull request, if the agent's turn left a branch."""
    checkout, branch = Checkout.model_validate(visit.documents["checkout"]), str(visit.run.branch)
    if not visit.forge.branch_head(checkout.repository, branch):
        return "nothing"
    lesson, feedback = visit.documents["lesson"], visit.documents["feedback"]
    taught = [c for c in feedback["comments"] if c["id"] in lesson["taught_by"]] or feedback["comments"]
    voice = visit.voice
    text = voice.text("lesson.proposal", summary=lesson["summary"], pull=feedback["pull"], comments=taught)
    body = voice.safe(visit.run.subject, text, "description")
    title = one_line(lesson["title"].strip() or visit.run.title)
    pull = open_once(visit, checkout.repository, branch, checkout.base, title, body, draft=False)
    adopt(visit, pull)
    visit.check()
    # They need not have access to the context repository.
    with suppress(ForgeError):
        visit.forge.request_review(pull.subject, taught[0]["author"]["username"])
    return "done"


def _branch_for(run: Run) -> str:
    """Many repositories may share a context repository, and an earlier attempt's branch may have been rejected."""
    name = re.sub(r"[^a-z0-9]+", "-", run.subject.repository.rpartition("/")[2].lower())[:48]
    return f"{run.actor}/{name}-{run.subject.number}-{run.id[:6]}{run.attempt}"


def _proposals(visit: Visit, context: Repository) -> list[dict[str, Any]]:
    """The actor's lessons that are not in the pages: those that wait, then those that were turned down."""

    def own(pulls: list[Pull], state: str) -> list[Pull]:
        return [pull for pull in pulls if pull.state == state and pull.author.id == visit.forge.account().id]

    waiting = own(visit.forge.pulls(context.name, open_only=True), "open")
    rejected = own(visit.forge.pulls(context.name, open_only=False, limit=50), "closed")
    return [
        {
            "title": pull.title,
            "state": pull.state,
            "diff": visit.forge.diff(pull.subject)[:_LONGEST_PROPOSAL] if place < _MOST_PROPOSALS else "",
        }
        for place, pull in enumerate(waiting + rejected)
    ]
