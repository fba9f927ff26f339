"""Turns Gitea's JSON into values."""

from typing import Any

from forgehand.events import Account, Comment, Event, order_of
from forgehand.forges import drafts
from forgehand.forges.times import seconds
from forgehand.forges.values import REJECTING_LABELS, Issue, Pull
from forgehand.subjects import Subject


def account(user: Any) -> Account:
    """Gitea's own accounts, such as that of Actions, have negative ids. Nothing else marks a bot."""
    user = user or {"id": -1, "login": "ghost"}
    return Account(id=str(user["id"]), username=user["login"], bot=user["id"] < 0)


def issue(subject: Subject, found: Any) -> Issue:
    labels = _labels(found)
    return Issue(
        subject=subject,
        url=found["html_url"],
        title=found["title"],
        body=found["body"],
        author=account(found["user"]),
        open=found["state"] == "open",
        rejected=found["state"] != "open" and any(label.lower() in REJECTING_LABELS for label in labels),
        labels=labels,
        assignees=[user["login"] for user in found["assignees"] or []],
    )


def pull(subject: Subject, found: Any) -> Pull:
    return Pull(
        subject=subject,
        url=found["html_url"],
        title=drafts.unmarked(found["title"]),
        body=found["body"],
        author=account(found["user"]),
        state="merged" if found["merged"] else found["state"],
        draft=found["draft"],
        labels=_labels(found),
        branch=found["head"]["label"],
        head=found["head"]["sha"],
        ref=f"refs/pull/{subject.number}/head",
        fork=found["head"]["repo_id"] != found["base"]["repo_id"],
        base=found["base"]["ref"],
        merge_base=found["merge_base"],
    )


def comment(subject: Subject, found: Any) -> Comment:
    at = seconds(found["created_at"])
    return Comment(
        id=str(found["id"]),
        subject=subject,
        author=account(found["user"]),
        text=found["body"],
        url=found["html_url"],
        at=at,
        order=order_of(at, found["id"]),
    )


def inline_comment(subject: Subject, review: Any, found: Any) -> Comment:
    """A comment drafted in a pending review counts from the review's submission. A thread is a line of a file."""
    at = max(seconds(found["created_at"]), seconds(review["submitted_at"]))
    return comment(subject, found).but(
        at=at,
        order=order_of(at, found["id"]),
        path=found["path"],
        line=found["position"] or found["original_position"],
        hunk=found["diff_hunk"],
        thread=f"{found['position'] or -found['original_position']}:{found['path']}",
    )


def is_remark(entry: Any) -> bool:
    return entry["type"] in ("comment", "review") and bool(entry["body"].strip())


def opening(subject: Subject, found: Any) -> Event:
    at = seconds(found["created_at"])
    return Event.of_change(subject, "opened", "opened", at, order_of(at), author=account(found["user"]))


def event(subject: Subject, entry: Any) -> Event | None:
    if is_remark(entry):
        return Event.of_comment(comment(subject, entry))
    if not (meaning := _meaning(subject, entry)):
        return None
    (change, target), at = meaning, seconds(entry["created_at"])
    key, order = f"entry/{entry['id']}", order_of(at, entry["id"])
    return Event.of_change(subject, key, change, at, order, author=account(entry["user"]), target=target)


def _meaning(subject: Subject, entry: Any) -> tuple[str, str] | None:
    match entry["type"], subject.kind:
        case "label", _ if entry["label"]:
            return "labeled" if entry["body"] else "unlabeled", entry["label"]["name"]
        case "assignees", "issue" if entry["assignee"]:
            return "unassigned" if entry["removed_assignee"] else "assigned", entry["assignee"]["login"]
        case "review_request", "pull" if entry["assignee"] and not entry["removed_assignee"]:
            return "review_requested", entry["assignee"]["login"]
        case "change_title", "pull" if drafts.ends(entry["old_title"], entry["new_title"]):
            return "ready", ""
        case "close", _:
            return "closed", ""
        case "reopen", _:
            return "reopened", ""
        case "merge_pull", "pull":
            return "merged", ""
        case "pull_push", "pull":
            return "pushed", ""
    return None


def _labels(found: Any) -> list[str]:
    return [label["name"] for label in found["labels"] or []]
