"""Whatever a delivery holds, the webhook function answers it with no 5xx, for which GitLab would disable the hook."""

import base64
import copy
import json
from dataclasses import replace
from unittest.mock import Mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forgehand.receiving import webhook
from forgehand.receiving.hints import Hint
from forgehand_cli import children
from forgehand_functions import webhook as function
from tests.forges.fakes.server import Receiver
from tests.forges.site import STRANGER, unique

_GONE = object()
_ODD = [
    _GONE,
    None,
    True,
    -1,
    10**400,
    1e400,
    "",
    "x" * 9000,
    "\ud800",
    "\0",
    "0001-01-01T00:00:00+23:59",
    [],
    [[]],
    {},
]
_VALUES = st.sampled_from(_ODD) | st.recursive(
    st.none() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


class Noting(dict):
    """Notes which parts of a payload a parser reads, as only those are worth changing."""

    def __getitem__(self, name):
        self.read.append((self, name))
        return super().__getitem__(name)

    def get(self, name, default=None):
        self.read.append((self, name))
        return super().get(name, default)


def deliveries_from(site):
    person, branch = site.new_repository({"README.md": "# App\n"}), unique("work")
    with Receiver() as receiver:
        site.send_webhooks(person.repository, f"{receiver.url}/hook")
        issue = person.open_issue("Greet", "Say hello.")
        person.assign(issue, person.username)
        person.label(issue, "smithy")
        person.push(branch, {"a.txt": "a\n"}, "main")
        pull = site.forge().open_pull(person.repository, branch, "main", "Add a", "", draft=True)
        person.status(pull.head, "tests", "failed")
        person.request_review(pull.subject, STRANGER)
        person.review(pull.subject, "Hm.")
        person.ready(pull.subject)
        person.close(pull.subject)
        person.comment(issue, "The last word.")
        children.wait_until(lambda: any(b"The last word." in call.content for call in receiver.calls), "webhooks", 20)
        return list(receiver.calls)


@pytest.fixture
def post(local_site, monkeypatch):
    connector = {"provider": local_site.connector.provider, "repositories": ["*"], "webhook_secret": {}}
    monkeypatch.setenv("FORGEHAND_NAME", "forgehand")
    monkeypatch.setattr(function, "deployed_catalog", lambda: {"settings": {"connectors": {"main": connector}}})
    monkeypatch.setattr(webhook, "read_secret", lambda *_: local_site.webhook_secret)
    monkeypatch.setattr(function, "logger", Mock())

    def publish(kind, detail):
        assert Hint.from_detail(json.loads(json.dumps(detail, allow_nan=False))).kind

    def post(headers, body):
        event = {"headers": dict(headers), "body": base64.b64encode(body).decode(), "isBase64Encoded": True}
        return function.handler(event | {"pathParameters": {"connector": "main"}}, None)["statusCode"]

    monkeypatch.setattr(function, "aws", Mock(publish=publish, **{"bucket.write": lambda key, text: json.dumps(text)}))
    return post


def test_no_delivery_however_mutated_gets_a_5xx(local_site, post, monkeypatch):
    calls, form = deliveries_from(local_site), webhook.webhook_format(local_site.connector.provider)
    assert [post(call.headers, call.content) for call in calls].count(202) >= 6

    @given(st.sampled_from(calls), st.data())
    def with_other_headers(call, data):
        names = st.sampled_from(sorted(call.headers))
        changed = data.draw(st.dictionaries(names, st.text() | st.sampled_from(["9" * 5000, "é"]), max_size=3))
        assert post({**call.headers, **changed}, call.content) in (200, 202, 401)

    @settings(max_examples=300, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(calls), st.data())
    def with_other_fields(call, data):
        Noting.read, payload = [], json.loads(call.content, object_hook=Noting)
        webhook.interpret(form, "main", call.headers, payload)
        read = Noting.read or [(payload, "action")]
        for place in data.draw(st.lists(st.integers(0, len(read) - 1), min_size=1, max_size=3)):
            (holder, name), value = read[place], data.draw(_VALUES)
            holder.pop(name, None) if value is _GONE else holder.update({name: copy.deepcopy(value)})
        assert post(call.headers, json.dumps(payload).encode()) in (200, 202)

    @given(st.sampled_from(calls), st.binary() | st.sampled_from([b"null", b"[]", b'""', b"[" * 10**5]), st.data())
    def with_other_bytes(call, junk, data):
        cut = data.draw(st.just(0) | st.integers(0, len(call.content)))
        assert post(call.headers, call.content[:cut] + junk) in (200, 202, 400)

    with_other_headers()
    # From here on the sender knows the secret.
    monkeypatch.setattr(webhook, "webhook_format", lambda _: replace(form, is_authentic=lambda *_: True))
    with_other_fields()
    with_other_bytes()
