"""The HTTP layer that all adapters share, against a server on loopback and a clock that only pretends to sleep."""

from types import SimpleNamespace
from unittest.mock import Mock

import httpx
import pytest

from forgehand.errors import Transient
from forgehand.forges import http as module
from forgehand.forges.errors import Conflict, ForgeError, NotFound
from forgehand.forges.http import Http
from forgehand.forges.patience import limited_patience
from forgehand.workflows.compiler import _RETRIES
from tests.forges.fakes.server import Answer, FakeServer, route


class Things(FakeServer):
    def __init__(self):
        super().__init__()
        self.things = []

    @route("GET", "/things")
    def listed(self, call):
        answer = self.page(call, self.things)
        tag = f'"{hash((str(answer.body), call.headers["accept"]))}"'
        if call.headers.get("if-none-match") == tag:
            return Answer(304)
        links = {name: link.replace(self.url, "http://wrong.invalid") for name, link in answer.headers.items()}
        return Answer(200, answer.body, links | {"ETag": tag})

    @route("POST", "/things")
    def add(self, call):
        self.things.append(call.body)
        return call.body

    @route("GET", "/file")
    def file(self, call):
        return b"start" + bytes(300_000) + b"end"


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    clock.time, clock.sleep = lambda: clock.now, lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.fixture
def server(clock):
    with Things() as server:
        yield server


def connect(server):
    return Http("main", "smithy", server.url, lambda _: {"Authorization": "Bearer s3cret"})


@pytest.fixture
def http(server):
    return connect(server)


@pytest.mark.parametrize("failure", [Answer(502), None])
def test_a_read_is_tried_again_a_few_times(server, http, failure):
    server.fail(failure, times=2)
    assert http.get("/things") == []
    server.fail(failure, times=3)
    with pytest.raises(Transient, match="connector main"):
        http.get("/things")


@pytest.mark.parametrize("failure", [Answer(500), Answer(503, None, {"Retry-After": "1"}), None])
def test_a_write_that_may_have_happened_is_not_repeated(server, http, failure):
    server.fail(failure, carried_out=True)
    with pytest.raises(Transient):
        http.send("POST", "/things", {"n": 1})
    assert server.things == [{"n": 1}]


def test_limited_patience_gives_up_on_the_forge_that_hangs_and_on_no_other(server, http, monkeypatch):
    with Things() as other:
        with limited_patience():
            with monkeypatch.context() as hanging:
                hanging.setattr(httpx.HTTPTransport, "handle_request", Mock(side_effect=httpx.ReadTimeout("")))
                for _ in range(2):
                    with pytest.raises(Transient, match="ReadTimeout"):
                        http.get("/things")
            with pytest.raises(Transient, match="has stopped answering"):
                connect(server).get("/things")
            assert connect(other).get("/things") == []
        assert http.get("/things") == []


def test_a_short_rate_limit_is_waited_out_even_for_a_write(server, http, clock):
    server.fail(Answer(429, None, {"Retry-After": "3"}))
    http.send("POST", "/things", {"n": 1})
    assert (server.things, clock.now) == ([{"n": 1}], 1003)


@pytest.mark.parametrize(
    ("refusal", "seconds"),
    [
        (Answer(403, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "4600"}), 3600),
        (Answer(429, {}, {"RateLimit-Remaining": "0", "RateLimit-Reset": "1045"}), 45),
        (Answer(403, {}, {"Retry-After": "120"}), 120),
        (Answer(403, {"message": "You have exceeded a secondary rate limit."}), 60),
        (Answer(422, {"errors": [{"resource": "PullRequestReview", "code": "abuse", "field": "base"}]}), 60),
        (Answer(422, {"errors": [{"code": "custom", "message": "was submitted too quickly"}]}), 60),
        (Answer(429, {}, {"Retry-After": "Fri, 31 Dec 1999 23:59:59 GMT"}), 60),
    ],
)
def test_runs_that_share_a_token_wait_for_the_reset_and_none_fails(server, clock, refusal, seconds):
    """Seven functions, each retried on the state machine's own schedule."""
    retry, reset = _RETRIES[0], clock.now + seconds
    server.fail(refusal, times=100, when=lambda _: clock.now < reset)
    waiting = {number: connect(server) for number in range(7)}
    for attempt in range(retry["MaxAttempts"] + 1):
        for number, http in list(waiting.items()):
            try:
                http.send("POST", "/things", {"n": number})
                del waiting[number]
            except Transient as passing:
                assert "connector main is limiting the rate of smithy's requests" in str(passing)
        clock.sleep(min(retry["IntervalSeconds"] * retry["BackoffRate"] ** attempt, retry["MaxDelaySeconds"]))
    assert sorted(thing["n"] for thing in server.things) == list(range(7))
    assert sum(call.status == refusal.status for call in server.calls) == 7


@pytest.mark.parametrize(
    ("answer", "kind", "fix"),
    [
        (Answer(401), ForgeError, "forgehand secrets push"),
        (Answer(403, {"message": "Archived"}), ForgeError, "write access.*Archived"),
        (Answer(403, {}, {"X-Accepted-GitHub-Permissions": "issues=write"}), ForgeError, "permission issues=write"),
        (Answer(404), NotFound, "has access"),
        (Answer(422, {"message": "Too long"}), Conflict, "Too long"),
        (Answer(307, None, {"Location": "/moved"}), ForgeError, "Check the url"),
        (Answer(200, b"<html>Sign in</html>"), ForgeError, "Check its url"),
    ],
)
def test_a_refusal_names_the_connector_and_the_fix_and_never_the_token(server, http, answer, kind, fix):
    server.fail(answer)
    with pytest.raises(kind, match=f"connector main.*{fix}") as refusal:
        http.send("POST", "/things", {})
    assert "s3cret" not in str(refusal.value) and len(server.calls) == 1


def test_a_refused_credential_is_renewed_once(server):
    tokens = ["old"]
    http = Http("main", "smithy", server.url, lambda _: {"Authorization": tokens[-1]}, lambda: tokens.append("new"))
    server.fail(Answer(401), times=3)
    with pytest.raises(ForgeError):
        http.get("/things")
    assert http.get("/things") == []
    assert [call.headers["authorization"] for call in server.calls] == ["old", "new", "new", "new"]


def test_pages_are_read_as_needed_from_our_own_host(server, http):
    server.things = list(range(5))
    assert next(http.items("/things", per_page=2)) == 0 and len(server.calls) == 1
    assert list(http.items("/things", per_page=2)) == server.things


def test_what_has_not_changed_is_not_sent_again(server, http):
    server.things = [1]
    assert http.get("/things") == http.get("/things") == [1]
    http.request("GET", "/things", accept="text/plain")
    server.things = [2]
    assert http.get("/things") == [2]
    assert [call.status for call in server.calls] == [200, 304, 200, 200]


def test_a_page_that_follows_an_unchanged_full_one_is_found(server, http):
    server.things = [1, 2]
    assert list(http.items("/things", per_page=2)) == [1, 2]
    server.things.append(3)
    assert list(http.items("/things", per_page=2)) == [1, 2, 3]


def test_a_download_is_bounded_and_takes_no_token_to_another_host(server, http):
    with Things() as storage:
        server.fail(Answer(302, None, {"Location": f"{storage.url}/file"}))
        assert http.tail("/file", 4) == "\0end"
    assert "authorization" not in storage.calls[0].headers
    assert http.download("/file", 300_007) is None and len(http.download("/file", 300_008)) == 300_008
