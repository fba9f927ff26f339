"""Turns GitHub's JSON into values."""

from typing import Any

from forgehand.events import Account, Comment, Event, order_of
from forgehand.forges import drafts
from forgehand.forges.times import seconds
from forgehand.forges.values import REJECTING_LABELS, Issue, Pull
from forgehand.subjects import Subject

# Each kind of object has ids of its own, so within one second the kinds have a fixed order. A label comes before a
# comment, and so never approves a plan of the same second. "Close with comment" closes last.
_CHANGE, _COMMENT, _REVIEW, _INLINE, _ENDING = (rank * 10**14 for rank in range(5))
_AS_NAMED = ("closed", "reopened", "merged")


def account(user: Any) -> Account:
    user = user or {"id": 0, "login": "ghost", "type": "User"}
    return Account(id=str(user["id"]), username=user["login"], bot=user["type"] == "Bot")


def subject_of(connector: str, found: Any) -> Subject:
    """Of an entry in a list of issues, which has the pull requests too."""
    repository = "/".join(found["repository_url"].split("/")[-2:])
    return Subject(connector, repository, "pull" if found.get("pull_request") else "issue", found["number"])


def issue(subject: Subject, found: Any) -> Issue:
    labels, closed = _labels(found), found["state"] != "open"
    rejected = found.get("state_reason") in ("not_planned", "duplicate")
    return Issue(
        subject=subject,
        url=found["html_url"],
        title=found["title"],
        body=found.get("body") or "",
        author=account(found["user"]),
        open=not closed,
        rejected=closed and (rejected or any(label.lower() in REJECTING_LABELS for label in labels)),
        completed=closed and found.get("state_reason") == "completed",
        labels=labels,
        assignees=[user["login"] for user in found.get("assignees") or []],
    )


def pull(subject: Subject, found: Any) -> Pull:
    return Pull(
        subject=subject,
        url=found["html_url"],
        title=drafts.unmarked(found["title"]),
        body=found["body"] or "",
        author=account(found["user"]),
        state="merged" if found["merged_at"] else found["state"],
        draft=found.get("draft", False) or drafts.is_marked(found["title"]),
        labels=_labels(found),
        branch=found["head"]["ref"],
        head=found["head"]["sha"],
        ref=f"refs/pull/{subject.number}/head",
        fork=is_fork(found),
        base=found["base"]["ref"],
    )


def is_fork(found: Any) -> bool:
    """A fork that was deleted leaves no repository at all."""
    return not found["head"]["repo"] or found["head"]["repo"]["id"] != found["base"]["repo"]["id"]


def file_diff(file: Any) -> str:
    old, new = f"a/{file.get('previous_filename', file['filename'])}", f"b/{file['filename']}"
    before, after = (
        "/dev/null" if file["status"] == "added" else old,
        "/dev/null" if file["status"] == "removed" else new,
    )
    if file["status"] == "renamed" and not file.get("patch") and not file.get("changes"):
        return f"diff --git {old} {new}\nrename from {old[2:]}\nrename to {new[2:]}\n"
    # A file that is binary or too large has no patch.
    hunks = f"{file['patch']}\n" if file.get("patch") else ""
    return f"diff --git {old} {new}\n--- {before}\n+++ {after}\n{hunks}"


def comment(subject: Subject, found: Any) -> Comment:
    return _comment(subject, found, "", _COMMENT, seconds(found["created_at"]))


def review_bodies(subject: Subject, reviews: list[Any]) -> list[Comment]:
    return [
        _comment(subject, review, "review-", _REVIEW, seconds(review["submitted_at"]))
        for review in reviews
        if review.get("submitted_at") and (review["body"] or "").strip()
    ]


def inline_comments(subject: Subject, reviews: list[Any], comments: list[Any]) -> list[Comment]:
    """A comment drafted in a pending review counts from the review's submission."""
    submitted = {review["id"]: review.get("submitted_at") for review in reviews}
    dated = ((found, submitted.get(found["pull_request_review_id"], found["created_at"])) for found in comments)
    return [inline_comment(subject, found, seconds(at)) for found, at in dated if at]


def inline_comment(subject: Subject, found: Any, submitted: float = 0) -> Comment:
    at = max(seconds(found["created_at"]), submitted)
    return _comment(subject, found, "line-", _INLINE, at).but(
        path=found["path"],
        line=found.get("line") or found.get("original_line"),
        hunk=found["diff_hunk"],
        thread=str(found.get("in_reply_to_id") or found["id"]),
    )


def _comment(subject: Subject, found: Any, prefix: str, rank: int, at: float) -> Comment:
    return Comment(
        id=f"{prefix}{found['id']}",
        subject=subject,
        author=account(found["user"]),
        text=found.get("body") or "",
        url=found["html_url"],
        at=at,
        order=order_of(at, rank + found["id"]),
    )


def opening(subject: Subject, found: Any) -> Event:
    return _event(subject, "opened", "opened", found["created_at"], 0, author=account(found["user"]))


def timeline(subject: Subject, entries: list[Any]) -> list[Event]:
    """Without reviews and pushes. GitHub follows `merged` with `closed`, which here means closed unmerged."""
    events = [Event.of_comment(comment(subject, entry)) for entry in entries if entry.get("event") == "commented"]
    merges = [seconds(entry["created_at"]) for entry in entries if entry.get("event") == "merged"]
    for entry in entries:
        if not (meaning := _meaning(subject, entry)):
            continue
        change, target = meaning
        if change == "closed" and merges and seconds(entry["created_at"]) >= merges[0] - 1:
            continue
        place = (_ENDING if change in ("closed", "merged") else _CHANGE) + entry["id"]
        author = account(entry.get("assigner") or entry["actor"])
        key = f"entry/{entry['id']}"
        events.append(_event(subject, key, change, entry["created_at"], place, author=author, target=target))
    return events


def pushes(subject: Subject, found: Any, activity: list[Any]) -> list[Event]:
    """The timeline does not say when a commit was pushed or by whom; the branch's activity does.

    A head that the activity lacks, as that of a fork does, was pushed by someone when the pull request last changed.
    """
    events = [
        _event(subject, f"head/{each['after']}", "pushed", each["timestamp"], 1, author=account(each["actor"]))
        for each in activity
        if each["activity_type"] in ("push", "force_push") and each["timestamp"] >= found["created_at"]
    ]
    head = found["head"]["sha"]
    if found["state"] == "open" and found["updated_at"] > found["created_at"] and not _reaches(activity, head):
        events.append(_event(subject, f"head/{head}", "pushed", found["updated_at"], 1))
    return events


def _reaches(activity: list[Any], commit: str) -> bool:
    return any(each["after"] == commit for each in activity)


def _event(subject: Subject, key: str, change: str, timestamp: str, place: int, **more: Any) -> Event:
    at = seconds(timestamp)
    return Event.of_change(subject, key, change, at, order_of(at, place), **more)


def _meaning(subject: Subject, entry: Any) -> tuple[str, str] | None:
    match entry.get("event"), subject.kind:
        case ("labeled" | "unlabeled") as change, _:
            return change, entry["label"]["name"]
        case ("assigned" | "unassigned") as change, "issue" if entry["assignee"]:
            return change, entry["assignee"]["login"]
        case "review_requested", "pull" if entry.get("requested_reviewer"):
            return "review_requested", entry["requested_reviewer"]["login"]
        case "ready_for_review", "pull":
            return "ready", ""
        case "renamed", "pull" if drafts.ends(entry["rename"]["from"], entry["rename"]["to"]):
            return "ready", ""
        case change, _ if change in _AS_NAMED:
            return change, ""
    return None


def _labels(found: Any) -> list[str]:
    return [label["name"] for label in found["labels"]]
