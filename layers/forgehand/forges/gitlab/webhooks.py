"""GitLab's webhooks."""

import base64
import hmac
import time
import uuid
from typing import Any

from forgehand.forges.times import seconds
from forgehand.receiving.hints import Delivery, Headers, Ignored, WebhookFormat, of_change, of_check, of_push
from forgehand.subjects import Subject, SubjectKind

SIGNING_PREFIX = "whsec_"

_SIGNATURE_SECONDS = 300
_NOTEABLES: dict[str, tuple[SubjectKind, str]] = {
    "Issue": ("issue", "issue"),
    "MergeRequest": ("pull", "merge_request"),
}
_STATES = {"close": "closed", "reopen": "reopened", "merge": "merged"}
_AT_REST = ("success", "failed", "canceled", "skipped", "manual")
_DRAFT_MARKS = ("draft:", "[draft]", "(draft)")


def is_authentic(headers: Headers, body: bytes, secret: str) -> bool:
    """A secret token comes as it is; a signing token signs the delivery as Standard Webhooks describes."""
    if secret.startswith(SIGNING_PREFIX) and "webhook-signature" in headers:
        return _is_signed(headers, body, secret)
    return hmac.compare_digest(secret.encode(), headers.get("x-gitlab-token", "").encode())


def _is_signed(headers: Headers, body: bytes, secret: str) -> bool:
    sent = headers.get("webhook-timestamp", "")
    try:
        key = base64.b64decode(secret.removeprefix(SIGNING_PREFIX), validate=True)
        age = abs(int(time.time()) - int(sent))
    except ValueError:
        return False
    digest = hmac.digest(key, f"{headers.get('webhook-id', '')}.{sent}.".encode() + body, "sha256")
    expected = b"v1," + base64.b64encode(digest)
    signatures = headers["webhook-signature"].encode().split()
    return age <= _SIGNATURE_SECONDS and any(hmac.compare_digest(expected, given) for given in signatures)


def parse(connector: str, headers: Headers, payload: Any) -> Delivery | Ignored:
    event = payload["object_kind"]
    if event == "build":
        return Ignored("a job may yet be retried, so only its pipeline's event counts")
    if event not in ("issue", "merge_request", "note", "pipeline", "push"):
        return Ignored("no workflow can act on this event")
    # X-Gitlab-Event-UUID is shared by the events that one event sets off.
    delivery = headers.get("idempotency-key") or headers.get("webhook-id") or str(uuid.uuid4())
    repository = Subject(connector, str(payload["project"]["path_with_namespace"]))
    if event == "pipeline":
        return _about_a_pipeline(repository, delivery, payload)
    if event == "push":
        return of_push(repository, delivery, payload["ref"])
    attributes = payload["object_attributes"]
    if event == "note":
        if reason := _why_not_a_comment(attributes):
            return Ignored(reason)
        kind, field = _NOTEABLES[attributes["noteable_type"]]
        about, change = payload[field], "commented"
    else:
        kind = "issue" if event == "issue" else "pull"
        about, change = attributes, _change(kind, payload)
    if not change:
        return Ignored("no workflow can act on this change")
    subject = Subject(connector, repository.repository, kind, int(about["iid"]))
    at, sender = seconds(attributes["updated_at"]), payload["user"]["username"]
    return of_change(f"{kind}.{change}", subject, delivery, at, sender, about, body="description")


def _why_not_a_comment(note: Any) -> str:
    if note["noteable_type"] not in _NOTEABLES:
        return "the comment is on neither an issue nor a merge request"
    if note.get("system") or note.get("action", "create") != "create":
        return "this is not a new comment"
    return "internal notes are not read" if note.get("internal") else ""


def _change(kind: SubjectKind, payload: Any) -> str:
    """One event tells of all that changed at once. The hint names the change that is likeliest to start work."""
    attributes = payload["object_attributes"]
    action = attributes.get("action")
    if action not in ("open", "update"):
        return _STATES.get(action, "")
    people, summoned = ("assignees", "assigned") if kind == "issue" else ("reviewers", "review_requested")
    changes = payload.get("changes") or {}
    if action == "open":
        changes = {field: {"previous": [], "current": payload.get(field)} for field in (people, "labels")}
    happened = {
        summoned: _gained(changes.get(people), "username"),
        "labeled": _gained(changes.get("labels"), "title"),
        "unassigned": kind == "issue" and "assignees" in changes and action == "update",
        "unlabeled": _lost(changes.get("labels"), "title"),
        "ready": kind == "pull" and _ends_a_draft(changes),
        "pushed": attributes.get("oldrev"),
        "opened": action == "open",
    }
    return next((change for change, did in happened.items() if did), "")


def _gained(change: Any, name: str) -> bool:
    """A reviewer who is asked again is in both lists, with a flag."""
    previous, current = _sides(change)
    known = {entry[name] for entry in previous}
    return any(entry[name] not in known or entry.get("re_requested") for entry in current)


def _lost(change: Any, name: str) -> bool:
    previous, current = _sides(change)
    return bool({entry[name] for entry in previous} - {entry[name] for entry in current})


def _sides(change: Any) -> tuple[list[Any], list[Any]]:
    """The docs show a change of reviewers as a pair, and every other change by name."""
    previous, current = (change["previous"], change["current"]) if isinstance(change, dict) else change or ([], [])
    return previous or [], current or []


def _ends_a_draft(changes: Any) -> bool:
    if "draft" in changes:
        return not changes["draft"]["current"]
    titles = changes.get("title", {})
    was, is_now = (str(titles.get(side)).lower().startswith(_DRAFT_MARKS) for side in ("previous", "current"))
    return was and not is_now


def _about_a_pipeline(repository: Subject, delivery: str, payload: Any) -> Delivery | Ignored:
    pipeline = payload["object_attributes"]
    if pipeline["status"] not in _AT_REST:
        return Ignored("the pipeline has not finished")
    # A merge request's pipeline may run on a merged result, a commit to which no run listens.
    of_a_pull = pipeline.get("source") == "merge_request_event" and payload.get("merge_request")
    topic = f"pull/{int(of_a_pull['iid'])}" if of_a_pull else f"commit/{pipeline['sha']}"
    return of_check(repository, delivery, topic)


FORMAT = WebhookFormat(is_authentic, parse)
