"""What only GitHub has, against its fake."""

import time

import pytest

from forgehand.forges.errors import Conflict, ForgeError, NotFound
from forgehand.forges.github import reading, redelivery
from forgehand.forges.github.addresses import api_url
from forgehand.forges.times import iso
from forgehand.forges.values import Remark
from forgehand.subjects import Subject
from tests.forges.fakes.github.spec import Mismatch
from tests.forges.fakes.server import Answer, Receiver
from tests.forges.site import watched


@pytest.fixture
def github(sites):
    yield from watched(sites("github-app"))


@pytest.fixture
def forge(github):
    return github.forge()


@pytest.fixture
def person(github):
    return github.new_repository({"README.md": "# App\n"})


@pytest.fixture
def repo(github, person):
    return github.fake.repositories[person.repository]


def draft(forge, repo, text="one\ntwo\n"):
    forge.commit_file(repo.name, "work", "main", "a.txt", text, "Add")
    return forge.open_pull(repo.name, "work", "main", "Add", "", draft=True)


def tokens_of(github, repo):
    return [token for token in github.fake.tokens.values() if repo.name in (token.repositories or ())]


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://WWW.GitHub.com", "https://api.github.com"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://github.acme.example:8443", "https://github.acme.example:8443/api/v3"),
    ],
)
def test_the_api_is_found_from_the_web_address(url, api):
    assert api_url(url) == api


def test_a_token_reaches_one_repository_and_a_token_for_git_does_nothing_else(github, forge, repo):
    forge.repository(repo.name)
    forge.git_authorization(repo.name, write=False)
    forge.git_authorization(repo.name, write=True)
    forge.repository(repo.name)
    api, read, write = tokens_of(github, repo)
    assert api.repositories == read.repositories == write.repositories == {repo.name}
    assert read.permissions == {"contents": "read", "metadata": "read"}
    assert write.permissions == {"contents": "write", "metadata": "read"}


def test_a_token_is_renewed_before_it_expires_and_when_it_is_revoked(github, forge, repo, monkeypatch):
    with monkeypatch.context() as briefly:
        briefly.setattr(github.fake, "token_seconds", 300)
        assert forge.git_authorization(repo.name, True) != forge.git_authorization(repo.name, True)
    issue = forge.open_issue(repo.name, "One", "", []).subject
    for token in tokens_of(github, repo):
        token.expires = 0
    forge.comment(issue, "Once.")
    assert [comment.text for comment in forge.comments(issue)] == ["Once."]


def test_a_key_whose_line_breaks_were_escaped_still_signs(github, repo):
    key = github.apps["smithy"].pem.replace("\n", "\\n")
    assert github.forge(credential=key).repository(repo.name).name == repo.name


def test_each_fault_in_an_apps_set_up_names_the_connector_and_the_fix(github, forge, repo, monkeypatch):
    app = github.apps["smithy"]
    with pytest.raises(ForgeError, match=r"refuses the key or token of acme-smithy.bot. on the connector github-app"):
        github.forge(credential=github.apps["architect"].pem).repository(repo.name)
    monkeypatch.setitem(app.permissions, "issues", "read")
    monkeypatch.setitem(app.permissions, "contents", "read")
    with pytest.raises(ForgeError, match=r"connector github-app may not POST.*Grant it the permission issues=write"):
        forge.open_issue(repo.name, "One", "", [])
    with pytest.raises(ForgeError, match=r"connector github-app.*Grant it the permission contents=write"):
        forge.git_authorization(repo.name, write=True)
    app.repositories.remove(repo.name)
    with pytest.raises(NotFound, match=rf"connector github-app is not installed on {repo.name}.*install it"):
        github.forge().repository(repo.name)


def test_an_app_is_a_bot_and_cannot_be_assigned_or_asked_to_review(github, forge, repo):
    pull = draft(forge, repo)
    assert forge.account().bot and not forge.assign(pull.subject, github.username("smithy"))
    with pytest.raises(Conflict):
        forge.request_review(pull.subject, github.username("architect"))


def test_where_drafts_are_refused_the_title_marks_one(forge, person, repo):
    repo.has_drafts = False
    pull = draft(forge, repo)
    assert (pull.draft, pull.title, repo.issues[1].fields["title"]) == (True, "Add", "WIP: Add")
    person.ready(pull.subject)
    assert not forge.pull(pull.subject).draft
    assert "pull.ready" in [event.kind for event in forge.history(pull.subject, 0)]


def test_the_fake_refuses_what_github_refuses(forge, repo):
    pull = draft(forge, repo)
    with pytest.raises(Conflict, match="Line could not be resolved"):
        forge.review(pull, "Hm.", [Remark(path="a.txt", line=1, text="In."), Remark(path="a.txt", line=3, text="Out.")])
    with pytest.raises(Conflict, match="too long"):
        forge.comment(pull.subject, "x" * (forge.text_limit + 1))
    repo.git.set_ref("refs/heads/empty", repo.git.resolve("main"))
    with pytest.raises(Conflict, match="No commits between"):
        forge.open_pull(repo.name, "empty", "main", "Nothing", "", draft=True)
    assert forge.comments(pull.subject) == []


def test_the_description_catches_what_github_does_not_have(github):
    spec = github.fake.spec
    create = spec.operation("POST", "/repos/{owner}/{repo}/pulls")
    for wrong in [
        lambda: spec.operation("POST", "/repos/{owner}/{repo}/pulls/{pull_number}/ready"),
        lambda: spec.check_request(create, {"limit": "1"}, {"head": "a", "base": "b"}),
        lambda: spec.check_request(create, {}, {"head": "a"}),
        lambda: spec.check_request(create, {}, {"head": "a", "base": "b", "wip": True}),
        lambda: spec.reply(create, 200, {}),
        lambda: spec.reply(create, 201, {"state": "merged"}),
        lambda: spec.reply(create, 201, {"head": {"repo_id": 1}}),
    ]:
        with pytest.raises(Mismatch):
            wrong()


def test_a_large_file_and_a_large_diff_come_whole(forge, repo):
    text = f"{'x' * 50}\n" * 21_000
    pull = draft(forge, repo, text)
    assert forge.read_file(repo.name, "work", "a.txt") == text.encode()
    diff = forge.diff(pull.subject)
    assert (
        diff.startswith("diff --git a/a.txt b/a.txt\n--- /dev/null\n+++ b/a.txt\n@@ ") and diff.count("\n+x") == 21_000
    )


def test_a_diff_that_github_gives_up_on_comes_file_by_file(github, forge, repo):
    pull = draft(forge, repo)
    too_slow = Answer(422, {"message": "Server Error: Sorry, this diff is taking too long to generate."})
    github.fake.fail(too_slow, when=lambda call: call.headers["accept"].endswith(".diff"))
    assert forge.diff(pull.subject).startswith("diff --git a/a.txt b/a.txt\n")


def test_a_workflow_that_ran_again_counts_once_and_logs_are_fetched(github, forge, repo):
    head = repo.git.resolve("main")
    for name, conclusion, workflow in [
        ("title", "failure", 1),
        ("title", "success", 1),
        ("test", "timed_out", 2),
        ("test", "skipped", 3),
        ("build", "cancelled", 2),
        ("deploy", "action_required", 2),
        ("slow", None, 2),
    ]:
        github.fake.run_job(repo, head, name, conclusion, f"The log of {workflow}.", workflow)
    github.fake.run_job(repo, head, "coverage", "failure", "Down by 3%.", app="cover")
    checks = forge.checks(repo.name, head)
    assert [(check.name, check.state) for check in checks] == [
        ("title", "passed"),
        ("test", "failed"),
        ("test", "passed"),
        ("build", "cancelled"),
        ("deploy", "pending"),
        ("slow", "pending"),
        ("coverage", "failed"),
    ]
    logs = [forge.check_log(repo.name, check) for check in checks if check.state == "failed"]
    assert logs == ["The log of 2.", "Down by 3%."]
    github.fake.fail(Answer(403), when=lambda call: "head_sha" in call.query)
    assert ("test", "failed") in [(check.name, check.state) for check in forge.checks(repo.name, head)]


@pytest.mark.parametrize("conclusion", ["startup_failure", "failure"])
def test_a_workflow_that_cannot_start_is_a_failed_check_until_it_runs(github, forge, repo, conclusion):
    head = repo.git.resolve("main")
    github.fake.run_job(repo, head, "lint", "success", workflow=1)
    github.fake.run_workflow(repo, head, conclusion, workflow=2)
    github.fake.run_workflow(repo, head, "skipped", workflow=3)
    _, unstarted = forge.checks(repo.name, head)
    assert (unstarted.name, unstarted.state) == (".github/workflows/2.yml", "failed")
    assert "/actions/runs/" in unstarted.url and forge.check_log(repo.name, unstarted) == ""

    github.fake.fail(Answer(404), when=lambda call: "head_sha" in call.query)
    assert [check.name for check in forge.checks(repo.name, head)] == ["lint"]
    github.fake.run_job(repo, head, "test", "success", workflow=2)
    _, test = forge.checks(repo.name, head)
    assert (test.name, test.part_of) == ("test", unstarted.name)


def test_alerts_come_from_whichever_scanning_is_on(forge, repo):
    advisory = {"summary": "Old parser", "severity": "high"}
    repo.alerts["dependabot"] = [
        {"state": "open", "security_advisory": advisory, "dependency": {"manifest_path": "go.mod"}}
    ]
    assert [(alert.title, alert.severity, alert.path) for alert in forge.alerts(repo.name)] == [
        ("Old parser", "high", "go.mod")
    ]
    rule, place = {"description": "Injection", "severity": "error"}, {"location": {"path": "a.py"}}
    repo.alerts["code-scanning"] = [{"state": "dismissed", "rule": rule, "most_recent_instance": place}]
    code, _ = forge.alerts(repo.name)
    assert (code.title, code.state, code.path) == ("Injection", "dismissed", "a.py")


def test_an_issue_closed_as_not_planned_is_rejected_and_one_that_moved_is_gone(forge, person, repo):
    issue = person.open_issue("Idea", "")
    person.call("PATCH", "/issues/1", {"state": "closed", "state_reason": "not_planned"})
    assert forge.issue(issue).rejected
    repo.issues[1].fields["html_url"] = f"{person.url}/other/place/issues/7"
    with pytest.raises(NotFound, match="has moved"):
        forge.history(issue, 0)


def test_only_links_to_uploads_are_attachments(forge, person, repo):
    url = person.url
    others = [
        f"{url}/other/secret/files/1/a.txt",
        f"{url}/user-attachments/files/%2e%2e/../api/v3/user",
        f"{url}/{repo.name}",
    ]
    body = f"See {url}/{repo.name}/files/7/the%20log.txt, and {' '.join(others)}"
    assert [each.name for each in forge.attachments(person.open_issue("Files", body), [], body)] == ["the log.txt"]


def test_a_push_to_a_fork_is_noticed_and_the_fork_is_not_taken_for_our_branch(forge, person, repo):
    pull = draft(forge, repo)
    repo.issues[1].pull["fork"] = {"id": 1, "full_name": "stranger/app"}
    repo.issues[1].fields["updated_at"] = iso(time.time() + 1)
    assert forge.pull(pull.subject).fork and not forge.pull_from(repo.name, "work")
    assert [event.key for event in forge.history(pull.subject, 0)][-1].endswith(f"/head/{pull.head}")


def test_a_comment_of_a_pending_review_counts_from_its_submission():
    subject = Subject("main", "acme/app", "pull", 1)
    found = {"id": 5, "user": None, "body": "Hm.", "html_url": "", "path": "a", "diff_hunk": "", "created_at": iso(10)}
    comments = [found | {"pull_request_review_id": 1}]
    assert reading.inline_comments(subject, [{"id": 1}], comments) == []
    assert reading.inline_comments(subject, [{"id": 1, "submitted_at": iso(500)}], comments)[0].at == 500


def test_reading_an_unchanged_history_again_costs_nothing(github, forge, repo):
    pull = draft(forge, repo)
    first, start = forge.history(pull.subject, 0), len(github.fake.calls)
    assert forge.history(pull.subject, 1) == first
    assert {call.status for call in github.fake.calls[start:]} == {304}


def test_a_webhook_that_failed_is_sent_again_once(github, forge, person, monkeypatch):
    monkeypatch.setattr(github.apps["smithy"], "hook", None)
    with Receiver() as receiver:
        github.send_webhooks(person.repository, f"{receiver.url}/hook")
        receiver.fail(Answer(502))
        person.comment(person.open_issue("Lost", ""), "Arrives.")
        github.fake.wait_for_webhooks()
        assert forge.redeliver() == 0
        for delivery in github.fake.deliveries:
            delivery.at -= 60
        assert forge.redeliver() == 1
        github.fake.wait_for_webhooks()
        assert forge.redeliver() == 0
    lost, _, again = receiver.calls
    assert (again.content, again.headers["x-github-delivery"]) == (lost.content, lost.headers["x-github-delivery"])


@pytest.mark.parametrize(
    ("tries", "due"),
    [
        ([(500, 40)], True),
        ([(0, 40)], True),
        ([(413, 40)], False),
        ([(500, 100), (500, 200)], False),
        ([(500, 200), (401, 300)], True),
        ([(202, 200), (500, 300)], False),
        ([(500, 9000)] * 4, False),
    ],
)
def test_redelivery_backs_off_and_gives_up(tries, due):
    log = [
        {"id": n, "guid": "a", "status_code": status, "delivered_at": iso(10_000 - age), "redelivery": n < len(tries)}
        for n, (status, age) in enumerate(tries, 1)
    ]
    assert redelivery.due(log, 10_000) == ([1] if due else [])
