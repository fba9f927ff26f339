"""Gitea's webhooks."""

import hmac
import time
import uuid
from typing import Any

from forgehand.forges import drafts
from forgehand.forges.times import seconds
from forgehand.receiving.hints import Delivery, Headers, Hint, Ignored, WebhookFormat
from forgehand.subjects import Subject

# By X-Gitea-Event-Type and action. X-Gitea-Event gives one name to different things.
_KINDS = {
    ("issues", "opened"): "issue.opened",
    ("issues", "closed"): "issue.closed",
    ("issues", "reopened"): "issue.reopened",
    ("issue_assign", "assigned"): "issue.assigned",
    ("issue_assign", "unassigned"): "issue.unassigned",
    ("issue_label", "label_updated"): "issue.labeled",
    ("issue_label", "label_cleared"): "issue.unlabeled",
    ("issue_comment", "created"): "issue.commented",
    ("pull_request", "opened"): "pull.opened",
    ("pull_request", "closed"): "pull.closed",
    ("pull_request", "reopened"): "pull.reopened",
    ("pull_request", "edited"): "pull.ready",
    ("pull_request_label", "label_updated"): "pull.labeled",
    ("pull_request_sync", "synchronized"): "pull.pushed",
    ("pull_request_review_request", "review_requested"): "pull.review_requested",
    ("pull_request_comment", "created"): "pull.commented",
    ("pull_request_review_comment", "reviewed"): "pull.commented",
    ("pull_request_review_approved", "reviewed"): "pull.commented",
    ("pull_request_review_rejected", "reviewed"): "pull.commented",
}


def is_authentic(headers: Headers, body: bytes, secret: str) -> bool:
    expected = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), headers.get("x-gitea-signature", "").encode())


def parse(connector: str, headers: Headers, payload: Any) -> Delivery | Ignored:
    event = headers.get("x-gitea-event-type") or headers.get("x-gitea-event", "")
    delivery = headers.get("x-gitea-delivery") or str(uuid.uuid4())
    if event in ("status", "push"):
        return _about_a_commit(Subject(connector, str(payload["repository"]["full_name"])), event, delivery, payload)
    kind = _KINDS.get((event, payload.get("action")))
    if not kind:
        return Ignored("no workflow can act on this event")
    about = payload.get("issue") or payload["pull_request"]
    if kind == "pull.ready" and not drafts.ended_by(payload, about["title"]):
        return Ignored("this edit does not end a draft")
    if kind == "pull.closed" and about["merged"]:
        kind = "pull.merged"
    repository = str(payload["repository"]["full_name"])
    subject = Subject(connector, repository, "pull" if kind.startswith("pull.") else "issue", int(about["number"]))
    hint = Hint(
        kind, subject, delivery, min(time.time(), seconds(about["updated_at"])), str(payload["sender"]["login"])
    )
    may_start = kind in ("issue.assigned", "issue.labeled", "issue.commented")
    return Delivery(hint, (str(about["title"]), str(about["body"] or "")) if may_start else None)


def _about_a_commit(subject: Subject, event: str, delivery: str, payload: Any) -> Delivery | Ignored:
    if event == "status":
        if payload["state"] == "pending":
            return Ignored("the check has not finished")
        return Delivery(Hint("ci.changed", subject, delivery, time.time(), topic=f"commit/{payload['sha']}"))
    if not payload["ref"].startswith("refs/heads/"):
        return Ignored("the push is not to a branch")
    branch = payload["ref"].removeprefix("refs/heads/")
    return Delivery(Hint("branch.pushed", subject, delivery, time.time(), topic=f"branch/{branch}"))


FORMAT = WebhookFormat(is_authentic, parse)
