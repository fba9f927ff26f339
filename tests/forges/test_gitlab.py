"""What is GitLab's alone, and that its fake refuses what GitLab refuses."""

import base64
import hmac
import json
import time

import pytest
from gitlab.exceptions import GitlabError

from forgehand.errors import Transient
from forgehand.forges.errors import ForgeError
from forgehand.forges.gitlab import reading
from forgehand.forges.gitlab.webhooks import FORMAT
from forgehand.forges.text import defuse
from forgehand.forges.values import Remark
from forgehand.receiving.hints import Ignored
from forgehand.receiving.webhook import interpret
from forgehand.subjects import Subject
from tests.forges.fakes.gitlab.state import Pipeline
from tests.forges.fakes.server import Answer
from tests.forges.site import STRANGER
from tests.forges.sites.gitlab import running

LINES = "".join(f"line {number}\n" for number in range(1, 21))
KEY = bytes(range(32))
SIGNING_TOKEN = f"whsec_{base64.b64encode(KEY).decode()}"


@pytest.fixture
def lab(tmp_path):
    with running(None, tmp_path) as site:
        yield site
        assert not site.fake.faults, site.fake.faults[0]


@pytest.fixture
def forge(lab):
    return lab.forge()


@pytest.fixture
def person(lab):
    return lab.new_repository({"app.txt": LINES})


@pytest.fixture
def pull(forge, person):
    forge.commit_file(person.repository, "work", "main", "app.txt", LINES.replace("line 10\n", "ten\n"), "Spell")
    return forge.open_pull(person.repository, "work", "main", "Spell", "", draft=True)


@pytest.fixture
def hints(lab, person):
    """What the webhooks since the last call come to. None of them leaves the fake."""
    lab.fake.webhooks_arrive = False
    lab.send_webhooks(person.repository, f"{lab.fake.url}/hook")

    def take():
        sent, lab.fake.deliveries = lab.fake.deliveries, []
        found = [interpret(FORMAT, "gitlab", {}, json.loads(delivery.content)) for delivery in sent]
        return [each if isinstance(each, Ignored) else each.hint for each in found]

    return take


def test_the_fake_refuses_what_gitlab_refuses(lab, forge, person, pull):
    request, stranger = person.get(pull.subject), lab.person(person.repository, STRANGER)
    at = request.diff_refs | {"position_type": "text", "old_path": "app.txt", "new_path": "app.txt"}
    branches = {"source_branch": "empty", "target_branch": "main", "title": "Nothing"}
    person.project.branches.create({"branch": "empty", "ref": "main"})
    change = {"commit_message": "Sneak", "actions": [{"action": "create", "file_path": "x", "content": "x"}]}
    developers = lab.person(person.repository, "smithy").project
    refused = [
        (400, lambda: request.discussions.create({"body": "Past the end", "position": at | {"new_line": 99}})),
        (400, lambda: request.discussions.create({"body": "Unchanged", "position": at | {"new_line": 9}})),
        (400, lambda: request.notes.create({"body": "x" * 1_000_001})),
        (400, lambda: person.open_issue("Long", "é" * 600_000)),
        (400, lambda: person.project.mergerequests.create(branches | {"source_branch": "missing"})),
        (405, lambda: person.project.mergerequests.create(branches).merge()),
        (405, request.merge),
        (403, lambda: developers.commits.create(change | {"branch": "main"})),
        (403, lambda: stranger.project.hooks.list()),
        (404, lambda: lab.person(person.repository, "outsider").project),
    ]
    for status, attempt in refused:
        with pytest.raises(GitlabError) as refusal:
            attempt()
        assert refusal.value.response_code == status

    lab.fake.user("smithy").expired = True
    with pytest.raises(ForgeError, match=r"smithy on the connector gitlab.*secrets push"):
        forge.pull(pull.subject)


@pytest.mark.parametrize("text", ["/close", "Done.\r\n/ready", "~~~\n/close\n~~~", ">>>\n```x\n>>>\n/READY\n````"])
def test_our_text_runs_no_quick_action(forge, person, pull, text):
    for written in (text, defuse(text)):
        posted = forge.comment(pull.subject, written)
        forge.edit_comment(pull.subject, posted.id, written)
        forge.describe_pull(pull.subject, written)
        forge.review(pull, written, [Remark(path="app.txt", line=10, text=written)])
        forge.reply(next(each for each in forge.comments(pull.subject) if each.thread), written)
        assert forge.open_issue(person.repository, "Idea", written, []).open
    assert (forge.pull(pull.subject).state, forge.pull(pull.subject).draft) == ("open", True)

    person.project.mergerequests.update(pull.subject.number, {"description": text})
    assert (forge.pull(pull.subject).state, forge.pull(pull.subject).draft) != ("open", True)


def test_a_path_in_a_code_block_is_left_as_it_is(forge, pull):
    text = "```\n/usr/bin/env python\n```"
    assert forge.comment(pull.subject, defuse(text)).text == text


def test_a_review_that_broke_off_is_finished_without_repeats_and_frees_the_reviewer(lab, person, pull):
    architect = lab.forge("architect")
    remarks = [
        Remark(path="app.txt", line=10, text="Added."),
        Remark(path="app.txt", line=9, old_line=9, text="Unchanged."),
    ]
    person.request_review(pull.subject, "architect")
    lab.fake.fail(Answer(502), when=lambda call: call.path.endswith("/notes"))
    with pytest.raises(Transient):
        architect.review(pull, "Summary.", remarks)
    architect.review(pull, "Summary.", [*remarks, Remark(path="app.txt", line=1, text="Outside.")])

    posted = [(each.text, each.line) for each in architect.comments(pull.subject)]
    assert posted == [("Added.", 10), ("Unchanged.", 9), ("`app.txt:1`\n\nOutside.", None), ("Summary.", None)]
    assert person.get(pull.subject).reviewers == []


@pytest.mark.parametrize(("tier", "kept"), [("free", ["smithy"]), ("premium", ["smithy", "maintainer"])])
def test_an_assignment_takes_hold_on_every_tier(lab, forge, person, tier, kept):
    lab.fake.tier = tier
    issue = person.open_issue("Greet", "", assignee_ids=[person.id_of("maintainer")])
    assert lab.forge("coordinator").assign(issue, "smithy")
    assert forge.issue(issue).assignees == kept


def test_what_is_confidential_stays_so(lab, forge, person):
    issue = person.open_issue("A hole", "Here.", confidential=True)
    person.comment(issue, "Between us.", internal=True)
    assert forge.issue(issue).body == "Here." and len(forge.issues(person.repository)) == 1
    assert forge.comments(issue) == [] and len(forge.history(issue, 0)) == 1

    lab.fake.project(person.repository).visibility = "internal"
    assert forge.issues(person.repository) == []
    with pytest.raises(ForgeError, match="is confidential"):
        forge.issue(issue)


def test_a_long_history_is_read_whole_and_knows_a_bot_by_its_record(lab, forge, person):
    lab.fake.project(person.repository).members[lab.fake.user("deploy", bot=True)] = 30
    issue = person.open_issue("Greet", "")
    for number in range(101):
        forge.comment(issue, str(number))
    lab.person(person.repository, "deploy").comment(issue, "Deployed.")
    events = forge.history(issue, 0)
    assert [event.comment.text for event in events[1:]] == [*map(str, range(101)), "Deployed."]
    assert (events[0].author.bot, events[-1].author.bot) == (False, True)


def test_checks_take_in_the_merged_result_of_this_head_only(lab, forge, person, pull, hints):
    name, run = person.repository, lab.fake.run_job
    lab.run_job(name, pull.head, "lint", False, "E501")
    run(name, pull.head, "flaky", "failed", allow_failure=True)
    run(name, pull.head, "old", "canceled")
    hints()
    run(name, pull.head, "tests", "failed", "assert 1 == 2", merge_request=pull.subject.number)

    [hint] = hints()
    assert hint.kind == "ci.changed" and hint.subject.topic(hint.topic) == pull.subject.key
    checks = {check.name: check for check in forge.checks(name, pull.head)}
    states = {"lint": "failed", "flaky": "passed", "old": "cancelled", "tests": "failed"}
    assert {name: check.state for name, check in checks.items()} == states
    assert forge.check_log(name, checks["tests"]) == "assert 1 == 2"
    assert forge.check_log(name, checks["lint"]).replace("\x1b[0K", "") == "E501\n"
    assert forge.checks(name, person.push("work", {"fix.txt": "Fixed.\n"})) == []


def test_a_pipeline_that_fails_with_no_jobs_is_a_failed_check_until_another_runs(lab, forge, person, pull):
    name, mistake = person.repository, "jobs:test config contains unknown keys: scirpt"
    pipelines = lab.fake.project(name).pipelines
    pipelines.append(Pipeline(pull.head, "work", "push", yaml_errors=mistake))
    [check] = forge.checks(name, pull.head)
    assert (check.state, check.description, forge.check_log(name, check)) == ("failed", mistake, "")

    lab.fake.fail(Answer(403), when=lambda call: "sha" in call.query)
    assert forge.checks(name, pull.head) == []
    pipelines.append(Pipeline(pull.head, "work", "web"))
    assert forge.checks(name, pull.head) == []
    lab.fake.run_job(name, pull.head, "test", "success")
    assert [job.part_of for job in forge.checks(name, pull.head)] == [check.name]


def test_findings_are_alerts_where_the_tier_has_them(lab, forge, person):
    finding = {"name": "SQL injection", "severity": "high", "state": "detected", "location": {"file": "app.py"}}
    lab.fake.project(person.repository).findings += [finding, finding | {"state": "dismissed"}]
    assert forge.alerts(person.repository) == []
    lab.fake.tier = "ultimate"
    alert, dismissed = forge.alerts(person.repository)
    assert dismissed.state == "dismissed"
    assert (alert.title, alert.state, alert.path) == ("SQL injection", "open", "app.py")


def test_one_webhook_for_many_changes_names_the_one_that_starts_work(person, hints):
    issue = person.open_issue("Greet", "", assignee_ids=[person.id_of("smithy")], labels="bug")
    person.open_issue("Greet", "", labels="smithy")
    person.open_issue("Greet", "")
    person.edit(issue, title="Wave", assignee_ids=[], labels="smithy")
    assert [hint.kind for hint in hints()] == ["issue.assigned", "issue.labeled", "issue.opened", "issue.labeled"]
    person.edit(issue, description="More.")
    person.comment(issue, "Between us.", internal=True)
    assert [type(each) for each in hints()] == [Ignored, Ignored]


def test_a_reviewer_who_is_asked_again_is_a_request():
    def hint(again):
        sides = [[{"username": "architect", "re_requested": flag}] for flag in (False, again)]
        attributes = {"action": "update", "iid": 3, "updated_at": "2026-01-02T03:04:05.678Z"}
        about = {"project": {"path_with_namespace": "a/b/c"}, "user": {"username": "maintainer"}}
        payload = {"object_kind": "merge_request", "object_attributes": attributes, "changes": {"reviewers": sides}}
        return interpret(FORMAT, "lab", {}, payload | about)

    assert (hint(True).hint.kind, hint(True).hint.subject) == (
        "pull.review_requested",
        Subject("lab", "a/b/c", "pull", 3),
    )
    assert isinstance(hint(False), Ignored)


@pytest.mark.parametrize(
    ("kind", "note", "meaning"),
    [
        ("issue", "assigned to @a, @b.c, and @d-e", "assigned a, assigned b.c, assigned d-e"),
        (
            "issue",
            "assigned to @a and @b and unassigned @c and @d",
            "assigned a, assigned b, unassigned c, unassigned d",
        ),
        ("issue", "unassigned @a", "unassigned a"),
        ("issue", "changed title from **x** to **assigned to @a and unassigned @b**", ""),
        ("pull", "assigned to @a", ""),
        ("pull", "requested review from @a and removed review request for @b", "review_requested a"),
        ("pull", "requested review from @a and removed approval", "review_requested a"),
        ("pull", "added 12 commits\n\n<ul><li>assigned to @a</li></ul>", "pushed "),
    ],
)
def test_system_notes_are_read_as_gitlab_words_them(kind, note, meaning):
    entry = {"id": 1, "system": True, "body": note, "author": None, "created_at": "2026-01-02T03:04:05.678Z"}
    written_by_a_person = entry | {"system": False}
    events = reading.noted_events(Subject("lab", "a/b", kind, 1), [{"notes": [entry, written_by_a_person]}])
    assert ", ".join(f"{event.kind.partition('.')[2]} {event.target}" for event in events) == meaning


def signed(body, age=0, key=KEY):
    sent = str(int(time.time()) - age)
    digest = base64.b64encode(hmac.digest(key, f"id.{sent}.".encode() + body, "sha256")).decode()
    return {"webhook-id": "id", "webhook-timestamp": sent, "webhook-signature": f"v1,b2xk v1,{digest}"}


def test_a_webhook_proves_itself_by_token_or_by_a_fresh_signature():
    assert FORMAT.is_authentic({"x-gitlab-token": "plain"}, b"{}", "plain")
    assert FORMAT.is_authentic({"x-gitlab-token": "plain"} | signed(b"{}"), b"{}", "plain")
    assert FORMAT.is_authentic(signed(b"{}"), b"{}", SIGNING_TOKEN)
    wrong = [{}, {"x-gitlab-token": "plaïn"}, signed(b"[]"), signed(b"{}", age=600), signed(b"{}", key=b"other")]
    for headers in [*wrong, signed(b"{}") | {"webhook-timestamp": "soon"}, signed(b"{}") | {"webhook-id": "other"}]:
        assert not any(FORMAT.is_authentic(headers, b"{}", secret) for secret in ("plain", SIGNING_TOKEN))
