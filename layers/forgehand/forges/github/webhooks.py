"""GitHub's webhooks."""

import hmac
import uuid
from typing import Any

from forgehand.forges import drafts
from forgehand.forges.times import seconds
from forgehand.receiving.hints import Delivery, Headers, Ignored, WebhookFormat, of_change, of_check, of_push
from forgehand.subjects import Subject

_CHANGES = {
    "issues": {
        name: name for name in ("opened", "closed", "reopened", "assigned", "unassigned", "labeled", "unlabeled")
    }
    | {"deleted": "closed", "transferred": "closed"},
    "issue_comment": {"created": "commented"},
    "pull_request": {
        name: name for name in ("opened", "closed", "reopened", "labeled", "unlabeled", "review_requested")
    }
    | {"synchronize": "pushed", "ready_for_review": "ready", "edited": "ready"},
    "pull_request_review": {"submitted": "commented"},
    "pull_request_review_comment": {"created": "commented"},
}
_ABOUT_COMMITS = ("status", "check_run", "push")
EVENTS = [*_CHANGES, *_ABOUT_COMMITS]
"""Those that a webhook must send."""


def is_authentic(headers: Headers, body: bytes, secret: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), headers.get("x-hub-signature-256", "").encode())


def parse(connector: str, headers: Headers, payload: Any) -> Delivery | Ignored:
    event, action = headers.get("x-github-event", ""), payload.get("action")
    delivery = headers.get("x-github-delivery") or str(uuid.uuid4())
    if event in _ABOUT_COMMITS:
        return _about_a_commit(Subject(connector, str(payload["repository"]["full_name"])), event, delivery, payload)
    if event in ("check_suite", "workflow_job", "workflow_run"):
        return Ignored("check_run tells of the same result")
    change = _CHANGES.get(event, {}).get(action)
    if not change:
        return Ignored("no workflow can act on this event")
    about = payload.get("issue") or payload["pull_request"]
    if action == "edited" and not drafts.ended_by(payload, about["title"]):
        return Ignored("this edit does not end a draft")
    is_pull = "issue" not in payload or bool(about.get("pull_request"))
    subject = Subject(
        connector, str(payload["repository"]["full_name"]), "pull" if is_pull else "issue", int(about["number"])
    )
    kind = f"{subject.kind}.{'merged' if change == 'closed' and about.get('merged') else change}"
    at = seconds(payload["comment"]["created_at"] if event == "issue_comment" else about["updated_at"])
    return of_change(kind, subject, delivery, at, payload["sender"]["login"], about)


def _about_a_commit(subject: Subject, event: str, delivery: str, payload: Any) -> Delivery | Ignored:
    if event == "push":
        return of_push(subject, delivery, payload["ref"])
    if payload["state"] == "pending" if event == "status" else payload["action"] != "completed":
        return Ignored("the check has not finished")
    commit = payload["sha"] if event == "status" else payload["check_run"]["head_sha"]
    return of_check(subject, delivery, f"commit/{commit}")


FORMAT = WebhookFormat(is_authentic, parse)
