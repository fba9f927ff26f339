"""Gitea's webhooks."""

import hmac
import uuid
from typing import Any

from forgehand.forges import drafts
from forgehand.forges.times import seconds
from forgehand.receiving.hints import Delivery, Headers, Ignored, WebhookFormat, of_change, of_check, of_push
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
    return of_change(kind, subject, delivery, seconds(about["updated_at"]), payload["sender"]["login"], about)


def _about_a_commit(subject: Subject, event: str, delivery: str, payload: Any) -> Delivery | Ignored:
    if event == "push":
        return of_push(subject, delivery, payload["ref"])
    if payload["state"] == "pending":
        return Ignored("the check has not finished")
    return of_check(subject, delivery, f"commit/{payload['sha']}")


FORMAT = WebhookFormat(is_authentic, parse)
