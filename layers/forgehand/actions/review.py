"""Actions of a run that reviews its pull request."""

from typing import Any

from forgehand.actions import action, repository
from forgehand.actions.issue import latest_comments
from forgehand.briefings.knowledge import knowledge_for
from forgehand.context import Unusable, checkout_of
from forgehand.errors import Problem, Transient
from forgehand.events import Comment
from forgehand.forges.errors import ForgeError
from forgehand.forges.values import Pull, Remark, Repository
from forgehand.posting.voice import unmarked
from forgehand.reviewing.citations import Citations
from forgehand.reviewing.diffs import parse_diff
from forgehand.reviewing.findings import Finding, place, unsaid
from forgehand.reviewing.parts import Division, divide
from forgehand.routing.trust import Trust
from forgehand.steps.visit import Visit

_MOST_INLINE = 30
_UNPROCESSABLE = 422


@action("done", "nothing")
def read(visit: Visit) -> str:
    """Keeps the document `changes`: what no earlier review has seen, in parts."""
    heard = visit.instance.timeline.last(visit.run.id)
    repository.read.act(visit)
    pull = _settled_pull(visit)
    visit.set(title=pull.title, url=pull.url)
    checkout = checkout_of(pull.subject.connector, visit.repository)
    visit.keep("checkout", checkout.model_dump() | {"base": pull.base, "ref": pull.ref})
    visit.keep("diff", visit.forge.diff(pull.subject))
    knowledge = _knowledge(visit)
    division, seen = _divide(visit, knowledge["head"])
    changes = {
        "pull": pull.model_dump() | {"body": unmarked(pull.body)[:20_000]},
        "parts": [[{"path": piece.path, "text": "\n".join(piece.rows)} for piece in part] for part in division.parts],
        "left_out": division.left_out,
        "since": visit.documents["reviewed"]["head"] if seen else None,
        "discussion": [c.model_dump() for c in latest_comments(trusted(visit, visit.forge.comments(pull.subject)))],
        "knowledge": knowledge,
        "prints": sorted(seen | division.prints),
        "heard": heard,
    }
    visit.keep("changes", changes)
    return "done" if division.parts else "nothing"


@action("done", "over")
def post(visit: Visit) -> str:
    """Posts one review. The outcome is `over` if the pull request is not open, and no event will say so."""
    changes = visit.documents["changes"]
    pull = Pull.model_validate(changes["pull"])
    if not visit.voice.posted(pull.subject, visit.key()):
        _publish(visit, pull, changes)
    reviewed = {"head": pull.head, "prints": changes["prints"], "knowledge": changes["knowledge"]["head"]}
    visit.keep("reviewed", reviewed | {"whole": "size" not in changes["left_out"].values()})
    visit.remember(reviewed_to=changes["heard"])
    visit.milestone("review.posted", url=pull.url, head=pull.head)
    return "over" if pull.state == "merged" or (pull.state == "closed" and _stayed_closed(visit)) else "done"


def trusted(visit: Visit, comments: list[Comment]) -> list[Comment]:
    """Those that may enter a prompt."""
    trust = Trust(visit.instance, visit.run.subject)
    allowed = (comment.clipped() for comment in comments if not trust.objection(comment.author))
    return [comment.model_copy(update={"text": unmarked(comment.text), "hunk": None}) for comment in allowed]


def _stayed_closed(visit: Visit) -> bool:
    """Since the run was asked for. A later closing ends the run itself, and spares what was asked after it."""
    trigger = visit.run.trigger
    later = (event for event in visit.forge.history(visit.run.subject, trigger.at) if event.order > trigger.order)
    return not any(event.kind in ("pull.closed", "pull.reopened") for event in later)


def _settled_pull(visit: Visit) -> Pull:
    if visit.run.subject.kind != "pull":
        raise Problem("The action `review.read` needs a run that a pull request started.")
    pull = visit.forge.pull(visit.run.subject)
    own_branch = pull.state == "open" and not pull.fork
    if own_branch and visit.forge.branch_head(pull.subject.repository, pull.branch) not in (None, pull.head):
        raise Transient("The pull request has yet to catch up with a push")
    return pull


def _knowledge(visit: Visit) -> dict[str, Any]:
    found = knowledge_for(visit, visit.repository.name)
    if isinstance(found, Repository):
        head = visit.forge.branch_head(found.name, found.default_branch)
        return {"repository": found.model_dump(), "head": head, "withheld": False}
    # Of one that the settings name, the briefing tells.
    withheld = isinstance(found, Unusable) and not visit.settings.context.repository
    return {"repository": None, "head": None, "withheld": withheld}


def _divide(visit: Visit, knowledge_head: str | None) -> tuple[Division, set[str]]:
    """Code that has not changed is worth another look if the guidelines have."""
    files = parse_diff(visit.documents["diff"])
    if "reviewed" in visit.documents:
        seen = set(visit.documents["reviewed"]["prints"])
        division = divide(files, seen)
        if division.parts or visit.documents["reviewed"]["knowledge"] == knowledge_head:
            return division, seen
    return divide(files, set()), set()


def _publish(visit: Visit, pull: Pull, changes: dict[str, Any]) -> None:
    review = visit.documents["review"] if changes["parts"] else {"summary": "", "findings": []}
    forge, voice, context = visit.forge, visit.voice, changes["knowledge"]["repository"]
    said = [comment for comment in forge.comments(pull.subject) if comment.author.id == forge.account().id]
    findings = unsaid([Finding.model_validate(found) for found in review["findings"]], said)
    citations = Citations(forge, context and Repository.model_validate(context))
    files = parse_diff(visit.documents["diff"])
    written = [(f, voice.text("review.finding", finding=f, citation=citations.of(f.guideline))) for f in findings]

    def send(most_inline: int) -> None:
        remarks: list[Remark] = []
        rest = []
        for finding, text in written:
            if len(remarks) < most_inline and (remark := place(finding, files)):
                remarks.append(remark.model_copy(update={"text": voice.safe(pull.subject, text, "remark")}))
            else:
                rest.append((finding, text))
        summary = voice.text("review.summary", summary=review["summary"], rest=rest, changes=changes)
        visit.check()
        body = voice.safe(pull.subject, summary, visit.key())
        voice.say_once(pull.subject, visit.key(), lambda: forge.review(pull, body, remarks))

    try:
        send(_MOST_INLINE)
    except ForgeError as refusal:
        # A push during the review can take lines out of the diff.
        if refusal.status != _UNPROCESSABLE:
            raise
        send(0)
