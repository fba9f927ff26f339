"""Turns GitLab's JSON into values."""

import re
from collections.abc import Iterator
from typing import Any

from forgehand.events import Account, Comment, Event, order_of
from forgehand.forges.times import seconds
from forgehand.forges.values import REJECTING_LABELS, Check, CheckState, Issue, Pull
from forgehand.subjects import Subject

_DRAFT = re.compile(r"^((draft:|\[draft\]|\(draft\))\s*)+", re.IGNORECASE)
_PIPELINE = "pipeline"
_CHECK_STATES: dict[str, CheckState] = {
    "success": "passed",
    "skipped": "passed",
    "manual": "passed",
    "failed": "failed",
    "canceled": "cancelled",
    "canceling": "cancelled",
}
# REST tells of these changes only in system notes, which GitLab stores in English whatever the reader's language.
_NAMES = r"((?:@[\w.-]+(?:, and |, | and )?)+)"
_ABOUT_PEOPLE = {
    "issue.assigned": re.compile(rf"^assigned to {_NAMES}"),
    "issue.unassigned": re.compile(rf"^(?:assigned to @.+ and )?unassigned {_NAMES}"),
    "pull.review_requested": re.compile(rf"^requested review from {_NAMES}"),
}
_ABOUT_THE_PULL = {
    "pull.ready": re.compile(r"^marked this merge request as \*\*ready\*\*"),
    "pull.pushed": re.compile(r"^added \d+ commits?\b"),
}


def account(user: Any) -> Account:
    """Only a user's own record says whether it is a bot."""
    user = user or {"id": 0, "username": "ghost", "bot": True}
    return Account(id=str(user["id"]), username=user["username"], bot=user.get("bot", False))


def issue(subject: Subject, found: Any) -> Issue:
    is_open = found["state"] == "opened"
    duplicate = found.get("_links", {}).get("closed_as_duplicate_of")
    return Issue(
        subject=subject,
        url=found["web_url"],
        title=found["title"],
        body=found["description"] or "",
        author=account(found["author"]),
        open=is_open,
        rejected=not is_open and bool(duplicate or REJECTING_LABELS.intersection(map(str.lower, found["labels"]))),
        labels=found["labels"],
        assignees=[user["username"] for user in found["assignees"]],
    )


def pull(subject: Subject, found: Any) -> Pull:
    """A merge request is `locked` while it is being merged, and has no `diff_refs` in a list or when it is new."""
    return Pull(
        subject=subject,
        url=found["web_url"],
        title=_DRAFT.sub("", found["title"]),
        body=found["description"] or "",
        author=account(found["author"]),
        state=found["state"] if found["state"] in ("merged", "closed") else "open",
        draft=found["draft"],
        labels=found["labels"],
        branch=found["source_branch"],
        head=found["sha"] or "",
        ref=f"refs/merge-requests/{subject.number}/head",
        fork=found["source_project_id"] != found["target_project_id"],
        base=found["target_branch"],
        merge_base=(found.get("diff_refs") or {}).get("base_sha"),
    )


def check(status: Any, jobs_url: str) -> Check:
    """A job has no link of its own; a status that another system reports has no log."""
    state = _CHECK_STATES.get(status["status"], "pending")
    return Check(
        name=status["name"],
        state="passed" if state == "failed" and status["allow_failure"] else state,
        description=status["description"] or "",
        url=status["target_url"] or f"{jobs_url}/{status['id']}",
        log_id=None if status["target_url"] else str(status["id"]),
        part_of=None if status["target_url"] else _PIPELINE,
    )


def unstarted(pipeline: Any) -> Check:
    reason = pipeline["yaml_errors"] or "The pipeline failed before any job began."
    return Check(name=_PIPELINE, state="failed", description=reason, url=pipeline["web_url"])


def comment(subject: Subject, page: str, note: Any, thread: str | None = None) -> Comment:
    position = note.get("position") or {}
    at = seconds(note["created_at"])
    return Comment(
        id=str(note["id"]),
        subject=subject,
        author=account(note["author"]),
        text=note["body"],
        url=f"{page}#note_{note['id']}",
        at=at,
        order=_order(at, note["id"]),
        path=position.get("new_path"),
        line=position.get("new_line") or position.get("old_line"),
        thread=thread,
    )


def comments(subject: Subject, page: str, discussions: list[Any]) -> list[Comment]:
    """Internal notes are left out, since the answer to one would be read by those who may not see it."""
    found = (
        comment(subject, page, note, None if discussion["individual_note"] else discussion["id"])
        for discussion in discussions
        for note in discussion["notes"]
        if not note["system"] and not note.get("internal")
    )
    return sorted(found, key=lambda each: each.order)


def opening(subject: Subject, found: Any) -> Event:
    """It comes before the labels and assignees that it came with, which may bear the same time."""
    return _event(subject, "opened", "opened", found | {"id": 0}, found["author"])


def label_events(subject: Subject, entries: list[Any]) -> Iterator[Event]:
    for entry in entries:
        if entry["label"]:
            change = "labeled" if entry["action"] == "add" else "unlabeled"
            yield _event(subject, f"label/{entry['id']}", change, entry, entry["user"], entry["label"]["name"])


def state_events(subject: Subject, entries: list[Any]) -> Iterator[Event]:
    for entry in entries:
        if entry["state"] in ("closed", "reopened", "merged"):
            yield _event(subject, f"state/{entry['id']}", entry["state"], entry, entry["user"])


def noted_events(subject: Subject, discussions: list[Any]) -> Iterator[Event]:
    for note in (note for discussion in discussions for note in discussion["notes"] if note["system"]):
        for kind, target in _noted(note["body"]):
            about, _, change = kind.partition(".")
            if about == subject.kind:
                yield _event(subject, f"note/{note['id']}/{target}", change, note, note["author"], target)


def _noted(text: str) -> Iterator[tuple[str, str]]:
    for kind, wording in _ABOUT_PEOPLE.items():
        if found := wording.match(text):
            yield from ((kind, name) for name in re.findall(r"@([\w.-]+)", found[1]))
    yield from ((kind, "") for kind, wording in _ABOUT_THE_PULL.items() if wording.match(text))


def _event(subject: Subject, key: str, change: str, entry: Any, user: Any, target: str = "") -> Event:
    at = seconds(entry["created_at"])
    return Event.of_change(subject, key, change, at, _order(at, entry["id"]), author=account(user), target=target)


def _order(at: float, number: int) -> str:
    """Notes, label events and state events are numbered apart, so their milliseconds come first."""
    return order_of(at, round(at * 1000) % 1000 * 10**12 + number % 10**12)
