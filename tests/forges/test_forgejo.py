"""What Forgejo does otherwise than Gitea, against answers shaped as in its source. The contract covers the rest."""

import hmac
import json

import pytest

from forgehand.forges.forgejo.adapter import Forgejo
from forgehand.forges.forgejo.webhooks import FORMAT
from forgehand.subjects import Subject
from tests.forges.fakes.server import Answer, FakeServer, Refusal, route

REPO = "/api/v1/repos/acme/app"
AT = "2026-01-02T03:04:05Z"


def remark(number, text, line):
    place = {"path": "app.py", "position": line, "original_position": 0, "diff_hunk": ""}
    return {"id": number, "body": text, "user": {"id": 1, "login": "smithy"}, "html_url": "", "created_at": AT} | place


def first_page_by_default(call, entries):
    page, size = int(call.query.get("page", 1)), min(int(call.query.get("limit", 30)), 50)
    return entries[(page - 1) * size : page * size]


class Differences(FakeServer):
    serves_logs = True

    def __init__(self):
        super().__init__()
        self.reviews = {"1": [remark(10, "First?", 3)], "2": [remark(20, "Second?", 3)]}
        self.entries, self.labels = [], []

    @route("GET", REPO + "/issues/1/timeline")
    def timeline(self, call):
        shown = [entry for entry in first_page_by_default(call, self.entries) if entry["type"] != "code"]
        return Answer(200, shown or b"null", {"X-Total-Count": len(shown)})

    @route("GET", REPO + "/issues/1")
    def issue(self, call):
        return remark(1, "", 0)

    @route("GET", "/api/v1/orgs/acme/labels")
    def list_shared_labels(self, call):
        return Answer(404)

    @route("GET", REPO + "/labels")
    def list_labels(self, call):
        return Answer(200, first_page_by_default(call, self.labels), {"X-Total-Count": len(self.labels)})

    @route("POST", REPO + "/issues/1/labels")
    def add_labels(self, call):
        return []

    @route("GET", REPO + "/pulls/1/reviews")
    def list_reviews(self, call):
        reviews = [{"id": int(n), "state": "COMMENT", "comments_count": 1, "submitted_at": AT} for n in self.reviews]
        return Answer(200, reviews, {"X-Total-Count": len(reviews)})

    @route("GET", REPO + "/pulls/1/reviews/{review}/comments")
    def list_remarks(self, call, review):
        return self.reviews[review]

    @route("POST", REPO + "/pulls/1/reviews/{review}/comments")
    def add_remark(self, call, review):
        self.reviews[review].append(remark(30, call.body["body"], call.body["new_position"]))
        return self.reviews[review][-1]

    @route("GET", REPO + "/commits/abc/statuses")
    def statuses(self, call):
        status = {"id": 1, "context": "ci / tests (push)", "status": "failure", "description": "Failing after 3s"}
        return [status | {"target_url": "/acme/app/actions/runs/7/jobs/1"}]

    @route("GET", REPO + "/actions/runs")
    def runs(self, call):
        return {"workflow_runs": [{"id": 900 + int(call.query["run_number"])}], "total_count": 1}

    @route("GET", REPO + "/actions/runs/907/jobs")
    def jobs(self, call):
        if not self.serves_logs:
            raise Refusal(404)
        return [{"id": 52}, {"id": 51}]

    @route("GET", REPO + "/actions/jobs/{job}/logs")
    def log(self, call, job):
        return f"The log of {job}.".encode()


@pytest.fixture
def server():
    with Differences() as running:
        yield running
        assert not running.faults, running.faults[0]


@pytest.fixture
def forge(server):
    return Forgejo("main", server.url, "smithy", lambda: "token")


def test_a_reply_joins_the_review_that_holds_the_comment(server, forge):
    first, _ = forge.comments(Subject("main", "acme/app", "pull", 1))
    reply = forge.reply(first, "Yes.")
    assert (reply.id, reply.thread) == ("30", first.thread)
    assert [each["body"] for each in server.reviews["1"]] == ["First?", "Yes."]


def test_a_long_timeline_is_read_past_a_page_of_nothing_but_inline_comments(server, forge):
    kinds = ["comment"] * 40 + ["code"] * 65 + ["comment"] * 10
    server.entries = [remark(number, "Hm.", 3) | {"type": kind} for number, kind in enumerate(kinds)]
    server.reviews = {"1": [entry for entry in server.entries if entry["type"] == "code"]}
    pull = Subject("main", "acme/app", "pull", 1)
    assert [int(comment.id) for comment in forge.comments(pull)] == list(range(115))
    assert [int(event.comment.id) for event in forge.history(pull, 0) if event.comment] == list(range(115))


def test_a_label_past_the_first_page_is_not_created_again(server, forge):
    server.labels = [{"id": number, "name": f"label {number}"} for number in range(60)]
    forge.add_label(Subject("main", "acme/app", "issue", 1), "Label 59")
    assert server.calls[-1].body == {"labels": [59]}


def test_a_failed_job_has_its_log_where_the_version_serves_it(server, forge):
    [check] = forge.checks("acme/app", "abc")
    assert forge.check_log("acme/app", check) == "The log of 52."
    server.serves_logs = False
    assert forge.check_log("acme/app", check) == "" and check.description == "Failing after 3s"


@pytest.mark.parametrize("brand", ["forgejo", "gitea"])
def test_a_finished_run_and_giteas_events_are_hints_under_either_name(brand):
    repository = {"repository": {"full_name": "acme/app"}}
    events = {
        "action_run_failure": ({"action": "failure", "run": {"commit_sha": "abc"} | repository}, "commit/abc"),
        "push": ({"ref": "refs/heads/main"} | repository, "branch/main"),
    }
    for event, (payload, topic) in events.items():
        body = json.dumps(payload).encode()
        own = {"event": event, "delivery": "d1", "signature": hmac.new(b"secret", body, "sha256").hexdigest()}
        headers = {f"x-{brand}-{name}": value for name, value in own.items()}
        assert FORMAT.is_authentic(headers, body, "secret") and not FORMAT.is_authentic(headers, body, "other")
        hint = FORMAT.parse("main", headers, payload).hint
        assert (hint.subject.repository, hint.topic, hint.delivery) == ("acme/app", topic, "d1")
