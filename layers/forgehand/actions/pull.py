"""Actions on the run's pull request."""

from contextlib import suppress
from typing import Any

from forgehand.actions import action
from forgehand.errors import Problem
from forgehand.events import Comment
from forgehand.forges.errors import Conflict, ForgeError
from forgehand.forges.text import defuse, one_line
from forgehand.forges.values import Pull
from forgehand.runs.run import Run
from forgehand.runs.subscriptions import follow, subscribe
from forgehand.steps.visit import Visit
from forgehand.subjects import Subject

_RECENT_PULLS = 50


def pull_of(visit: Visit) -> Subject:
    if not visit.run.pull:
        raise Problem("This step needs a pull request. Put the action `pull.open_draft` before it.")
    return visit.run.pull


@action()
def open_draft(visit: Visit) -> None:
    """Takes up the branch's pull request if one is open."""
    run, voice = visit.run, visit.voice
    fresh = visit.first_try and run.attempt == 1 and not run.pull
    pull = None if fresh else visit.forge.pull_from(run.subject.repository, str(run.branch))
    if not pull:
        text = voice.text("pull.opened", plan_url=run.memo["plan_url"]) if "plan_url" in run.memo else run.title
        base, title = visit.repository.default_branch, one_line(run.title)
        pull = open_once(visit, run.subject.repository, str(run.branch), base, title, _body(visit, text), draft=True)
    adopt(visit, pull)


def open_once(visit: Visit, repository: str, branch: str, base: str, title: str, body: str, draft: bool) -> Pull:
    """A forge refuses a branch's second pull request only while the first is open, and a person may be quick."""

    def find() -> Pull | None:
        recent = visit.forge.pulls(repository, open_only=False, limit=_RECENT_PULLS)
        return next((p for p in recent if p.branch == branch and not p.fork and voice.has_marked(p.body)), None)

    def make() -> Pull:
        try:
            return visit.forge.open_pull(repository, branch, base, title, body, draft)
        except Conflict:
            if pull := visit.forge.pull_from(repository, branch):
                return pull
            raise

    voice = visit.voice
    return voice.once(visit.run.subject, visit.key(f"pull/{branch}"), find, make)


def adopt(visit: Visit, pull: Pull) -> None:
    """Makes the pull request the run's own, and listens to it from the start of this attempt."""
    visit.set(pull=pull.subject, pull_url=pull.url, memo=visit.run.memo | {"base": pull.base})
    follow(visit.instance, visit.run, pull.subject, visit.run.trigger.at)
    subscribe(visit.instance, visit.run, pull.subject.topic(f"branch/{pull.base}"))
    visit.milestone("pull.opened", url=pull.url, number=pull.subject.number)


@action()
def deliver(visit: Visit) -> None:
    """Describes the work, answers the comments that it took in, and asks the approver to review."""
    work = visit.documents["work"]
    result = work["result"]
    if result["head"] == result["start"] and not result["refused_patch"] and not _has_changes(visit):
        raise Problem(f"The agent finished without changing anything. It said:\n\n{work['summary'][:3000]}")
    visit.keep("description", {"summary": work["summary"], "ran": result["ran"]})
    text = visit.voice.text("pull.description", **visit.documents["description"])
    visit.forge.describe_pull(pull_of(visit), _body(visit, text))
    post_answers(visit, work, summarize=False)
    if reviewer := _reviewer(visit.run):
        visit.check()
        # The person may have lost their access since.
        with suppress(ForgeError):
            visit.forge.request_review(pull_of(visit), reviewer)
    visit.milestone("pull.delivered", url=visit.run.pull_url, head=result["head"])


@action()
def answer(visit: Visit) -> None:
    """Posts what the last turn had to say, and keeps the description's checks true."""
    work = visit.documents["work"]
    result = work["result"]
    post_answers(visit, work, summarize=True)
    if result["ran"] and "description" in visit.documents:
        _correct_checks(visit, result["ran"])
        visit.keep("description", visit.documents["description"] | {"ran": result["ran"]})


def _reviewer(run: Run) -> str | None:
    """Who approved the plan, or else who asked for the work, if that is a person on the forge."""
    approval = run.approvals.get("plan")
    if approval and approval.on_forge:
        return approval.by
    return run.trigger.author.username if run.trigger.by_person and run.trigger.author else None


def _has_changes(visit: Visit) -> bool:
    """An earlier attempt, an interrupted turn or a person may have done the work."""
    headers = (line for line in visit.forge.diff(pull_of(visit)).splitlines() if line.startswith("diff --git "))
    return any(".smithy/plans/" not in header for header in headers)


def _correct_checks(visit: Visit, ran: list[dict[str, Any]]) -> None:
    """People edit a description too, so only its checks are replaced. If they are gone, a comment has the new ones."""
    voice, pull = visit.voice, pull_of(visit)
    old, new = (voice.text("pull.checks", ran=each) for each in (visit.documents["description"]["ran"], ran))
    if old == new:
        return
    body = visit.forge.pull(pull).body.replace("\r\n", "\n")
    before, found, after = body.rpartition(defuse(old))
    if found and len(corrected := before + defuse(new) + after) <= visit.forge.text_limit:
        visit.check()
        visit.forge.describe_pull(pull, corrected)
    elif defuse(new) not in body:
        visit.voice.post(pull, visit.key("checks"), new)


def _body(visit: Visit, text: str) -> str:
    subject = visit.run.subject
    closes = f"Closes #{subject.number}\n\n" if subject.kind == "issue" else ""
    return closes + visit.voice.safe(subject, text, "description")


def post_answers(visit: Visit, work: dict[str, Any], summarize: bool) -> None:
    """One reply in each thread, and one comment in each conversation."""
    replies = {reply["id"]: reply["text"] for reply in work["replies"] if reply["text"].strip()}
    places: dict[tuple[Subject, str | None], dict[str, list[Comment]]] = {}
    for comment in map(Comment.model_validate, work["comments"]):
        texts = places.setdefault((comment.subject, comment.thread), {})
        texts.setdefault(replies.get(comment.id, work["summary"]), []).append(comment)
    for (subject, thread), texts in places.items():
        voice, key = visit.voice, visit.key(f"{subject.key}/{thread}")
        if thread:
            voice.reply(next(iter(texts.values()))[0], key, "\n\n".join(texts))
        else:
            voice.post(subject, key, voice.text("pull.answers", answers=[(c, text) for text, c in texts.items()]))
    voice = visit.voice
    summary = work["summary"] if summarize and not places else ""
    if text := f"{summary}\n\n{voice.text('pull.warnings', result=work['result'])}".strip():
        voice.post(visit.run.conversation, visit.key("summary"), text)
