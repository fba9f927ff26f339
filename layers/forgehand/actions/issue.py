"""Actions on the run's issue."""

import re
from typing import Any

from forgehand.actions import action, branch, repository
from forgehand.actions.attachments import fetch_attachments
from forgehand.events import Comment
from forgehand.forges.values import Issue, Pull
from forgehand.posting.voice import unmarked
from forgehand.routing.trust import Trust
from forgehand.steps.visit import Visit
from forgehand.workers.storage import write_file

_LONGEST_BODY = 65_536
_THREAD_IN_PROMPT = 60_000
_THREAD_FILE = "thread.md"


@action()
def acknowledge(visit: Visit) -> None:
    """Posts the status comment, which later steps edit."""
    visit.set(stage=visit.step.status or "On it.")
    voice = visit.voice
    comment = voice.post(visit.run.subject, "status", text := voice.status())
    voice.note_status(comment.id, text)


@action()
def read(visit: Visit) -> None:
    """Keeps the documents `repository` and `issue`, as it stood when the run was started, and names a branch."""
    issue = _as_it_stood(visit)
    visit.set(title=issue.title, url=issue.url)
    repository.read.act(visit)
    branch.name.act(visit)
    trust = Trust(visit.instance, visit.run.subject)
    thread = [c for c in visit.forge.comments(issue.subject) if c.order <= visit.run.trigger.order]
    thread = [c.clipped() for c in thread if not trust.objection(c.author) and c.author.id != visit.forge.account().id]
    files, skipped = fetch_attachments(visit, issue.subject, thread, issue.body)
    recent = latest_comments(thread)
    if len(recent) < len(thread):
        whole = "\n\n".join(f"## {comment.author.username}\n\n{comment.text}" for comment in thread)
        write_file(visit.instance, visit.run, _THREAD_FILE, whole.encode())
        files.append(_THREAD_FILE)
    document: dict[str, Any] = {
        "comments": [comment.model_dump() for comment in recent],
        "earlier_comments": len(thread) - len(recent),
        "files": files,
        "skipped_files": skipped,
        "other_pulls": [pull.model_dump(include={"url", "author"}) for pull in _other_pulls(visit, issue)],
    }
    visit.keep("issue", issue.model_dump() | document)


def _as_it_stood(visit: Visit) -> Issue:
    issue = visit.forge.issue(visit.run.subject)
    if visit.run.trigger.kept and (kept := visit.instance.aws.bucket.read(visit.run.trigger.kept)):
        issue.title, issue.body = kept
    issue.body = unmarked(issue.body)
    if len(issue.body) > _LONGEST_BODY:
        issue.body = issue.body[:_LONGEST_BODY] + "\n[cut: the issue is longer]"
    return issue


def latest_comments(thread: list[Comment]) -> list[Comment]:
    """As many as a prompt has room for."""
    size = 0
    for taken, comment in enumerate(reversed(thread)):
        size += len(comment.text) + len(comment.hunk or "") + 100
        if taken and size > _THREAD_IN_PROMPT:
            return thread[len(thread) - taken :]
    return thread


def _other_pulls(visit: Visit, issue: Issue) -> list[Pull]:
    mention = re.compile(rf"(?:(?<![\w/])#|{re.escape(issue.url.rpartition('/')[0])}/){issue.subject.number}\b")
    pulls = visit.forge.pulls(issue.subject.repository, open_only=True)
    return [p for p in pulls if p.author.id != visit.forge.account().id and mention.search(f"{p.title}\n{p.body}")]
