"""Forgejo's webhooks: Gitea's under other names, and runs of Actions in place of commit statuses."""

import uuid
from typing import Any

from forgehand.forges.gitea import webhooks as gitea
from forgehand.receiving.hints import Delivery, Headers, Ignored, WebhookFormat, of_check
from forgehand.subjects import Subject

RUN_EVENTS = ["action_run_failure", "action_run_recover", "action_run_success"]


def is_authentic(headers: Headers, body: bytes, secret: str) -> bool:
    return gitea.is_authentic(_as_giteas(headers), body, secret)


def parse(connector: str, headers: Headers, payload: Any) -> Delivery | Ignored:
    headers = _as_giteas(headers)
    if headers.get("x-gitea-event") not in RUN_EVENTS:
        return gitea.parse(connector, headers, payload)
    run, delivery = payload["run"], headers.get("x-gitea-delivery") or str(uuid.uuid4())
    repository = Subject(connector, str(run["repository"]["full_name"]))
    return of_check(repository, delivery, f"commit/{run['commit_sha']}")


def _as_giteas(headers: Headers) -> Headers:
    own = {name.replace("x-forgejo-", "x-gitea-"): headers[name] for name in headers if name.startswith("x-forgejo-")}
    return {**headers, **own}


FORMAT = WebhookFormat(is_authentic, parse)
