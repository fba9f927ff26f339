"""Replays recorded webhooks through the receiver. They are not part of the project, so `.ci/run` names their folder.

It has a folder for each provider. Gitea's files are whole deliveries; the others are bodies, named `<event>.*.json`.
"""

import hmac
import json
import os
from fnmatch import fnmatchcase
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from forgehand.receiving import webhook
from forgehand.receiving.hints import Delivery, Hint, Ignored

SECRET = "spike-secret"
FOLDER = Path(os.environ["PAYLOADS"])
EXPECTED = yaml.safe_load(Path(__file__).with_name("expected.yml").read_text())
FILES = sorted(FOLDER.glob("*/*.json"))

every_file = pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")


def delivery_in(file):
    provider, body = file.parent.name, file.read_bytes()
    if provider == "gitea":
        recorded = json.loads(body)
        return {name.lower(): value for name, value in recorded["headers"].items()}, recorded["body"].encode()
    if provider == "gitlab":
        return {"x-gitlab-token": SECRET}, body
    signature = "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()
    return {"x-github-event": file.name.partition(".")[0], "x-hub-signature-256": signature}, body


def expected_of(file):
    rules = EXPECTED[file.parent.name].items()
    return next(outcome for outcome, names in rules if any(fnmatchcase(file.stem, name) for name in names.split()))


@pytest.fixture
def receive(monkeypatch):
    """Gives the answer, and the hints that were published."""
    monkeypatch.setattr(webhook, "setting", str)
    monkeypatch.setattr(webhook, "read_secret", lambda *_, secret: secret)

    def received(provider, headers, body, secret=SECRET):
        hints = []
        bucket = SimpleNamespace(write=lambda *_: None)
        aws = SimpleNamespace(bucket=bucket, publish=lambda _, detail: hints.append(Hint.from_detail(detail)))
        connector = {"provider": provider, "repositories": ["*"], "webhook_secret": {"secret": secret}}
        return webhook.receive(aws, {"connectors": {"main": connector}}, "main", headers, body), hints

    return received


def test_every_provider_has_files():
    assert {file.parent.name for file in FILES} == EXPECTED.keys()


@every_file
def test_it_gives_the_right_hint_or_a_reason(receive, file):
    provider, (headers, body), expected = file.parent.name, delivery_in(file), expected_of(file)
    assert receive(provider, headers, body, "another secret")[0].status == 401
    answer, hints = receive(provider, headers, body)
    if expected.startswith("Ignored"):
        assert (answer.status, hints) == (200, []) and answer.message.startswith(expected)
        return
    [hint], payload = hints, json.loads(body)
    assert (answer.status, hint.kind) == (202, expected)
    names = payload["project"]["path_with_namespace"] if provider == "gitlab" else payload["repository"]["full_name"]
    assert hint.subject.repository == names
    if hint.topic:
        assert hint.topic.partition("/")[2] in body.decode()
    else:
        about = next(
            payload[key] for key in ("issue", "pull_request", "merge_request", "object_attributes") if payload.get(key)
        )
        assert (hint.subject.kind, hint.subject.number) == (
            expected.partition(".")[0],
            about.get("number") or about["iid"],
        )
        assert hint.sender and bool(hint.kept) == (expected in ("issue.assigned", "issue.labeled", "issue.commented"))


@every_file
def test_no_field_that_is_missing_or_of_the_wrong_type_causes_a_crash(file):
    headers, body = delivery_in(file)
    form = webhook.webhook_format(file.parent.name)
    for payload in _damaged(json.loads(body), depth=2):
        assert isinstance(webhook.interpret(form, "main", headers, payload), Delivery | Ignored)


def _damaged(value, depth):
    yield from (None, [], 1e400, "text")
    for key in value if isinstance(value, dict) and depth else ():
        yield {name: each for name, each in value.items() if name != key}
        yield from (value | {key: each} for each in _damaged(value[key], depth - 1))
