"""Which events start a workflow, and which cancel its run."""

import re

from forgehand.config.connectors import Connector
from forgehand.events import Event
from forgehand.reviewing.feedback import says_something
from forgehand.subjects import is_listed
from forgehand.workflows.model import Workflow

_ADDRESSED = ("issue.assigned", "issue.unassigned", "pull.review_requested")
_SUMMONS = {"issue": "issue.assigned", "pull": "pull.review_requested"}
_UNDONE_BY = {
    "issue.assigned": ("issue.unassigned", "issue.closed"),
    "pull.review_requested": ("pull.merged", "pull.closed"),
}


def meaning(event: Event, workflow: Workflow, connector: Connector) -> set[str]:
    """The kinds that the event has for this workflow's actor.

    An App cannot be assigned or asked to review, so the actor's label or a mention means the same.
    """
    actor = connector.actors[workflow.actor]
    if event.kind in _ADDRESSED:
        return {event.kind} if event.target.lower() == actor.username.lower() else set()
    is_label = event.target.lower() == connector.label_of(workflow.actor).lower()
    if event.kind == "issue.unlabeled" and is_label:
        return {event.kind, "issue.unassigned"}
    if (event.kind.endswith(".labeled") and is_label) or _mentions(event, actor.username):
        return {event.kind, _SUMMONS[event.subject.kind]}
    return {event.kind}


def starts(event: Event, later: list[Event], workflow: Workflow, connector: Connector) -> bool:
    """A request that was taken back before we heard of it starts nothing."""
    if workflow.actor not in connector.actors:
        return False
    kinds = meaning(event, workflow, connector).intersection(workflow.starts_when)
    if workflow.matching and event.kind.endswith(("labeled", ".commented")) and not matches(event, workflow):
        kinds.discard(event.kind)
    undone_by = {undoing for kind in kinds for undoing in _UNDONE_BY.get(kind, ())}
    return bool(kinds) and not any(meaning(other, workflow, connector) & undone_by for other in later)


def matches(event: Event, workflow: Workflow) -> bool:
    """By the label, the branch, or the comment's first line."""
    text = event.comment.text.strip().partition("\n")[0].strip() if event.comment else event.target
    return is_listed(text, workflow.matching)


def may_start(kind: str, workflow: Workflow) -> bool:
    """Whether a hint of this kind is worth reading the forge for."""
    about, _, change = kind.partition(".")
    kinds = {kind}
    if change in ("labeled", "commented"):
        kinds.add(_SUMMONS[about])
    if change == "labeled":
        # Gitea's webhook does not tell adding from removing.
        kinds.add(f"{about}.unlabeled")
    return not kinds.isdisjoint(workflow.starts_when)


def is_for_another(event: Event, actor: str, connector: Connector) -> bool:
    """Whether a comment calls on another actor and says no more, as "@architect please review" does."""
    called = {name for name, account in connector.actors.items() if _mentions(event, account.username)}
    return bool(event.comment and called and actor not in called and not says_something(event.comment.text))


def _mentions(event: Event, username: str) -> bool:
    """Only at the start of a line: a mention in passing or in a quotation asks for nothing."""
    name = re.escape(username.removesuffix("[bot]"))
    return bool(
        event.comment and re.search(rf"^@{name}(?![\w-]|\.\w)", event.comment.text, re.IGNORECASE | re.MULTILINE)
    )
