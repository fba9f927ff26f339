"""What every adapter promises. These tests need only one scratch repository, so they run on a real account too."""

import time

import pytest

from forgehand.events import Account
from forgehand.forges.errors import Conflict, ForgeError, NotFound
from forgehand.forges.values import Remark
from forgehand_cli.children import wait_until
from tests.forges.site import unique

LINES = "".join(f"line {number}\n" for number in range(1, 21))


def eventually(look):
    return wait_until(look, "the forge to catch up", seconds=30, every=0.2)


def next_second():
    """Forges keep whole seconds, and some cannot order things of different kinds within one."""
    time.sleep(1.02 - time.time() % 1)


def kinds(events):
    return [(event.kind, event.target) for event in events]


@pytest.fixture
def name(person):
    return person.repository


@pytest.fixture
def base(forge, name):
    return forge.repository(name).default_branch


@pytest.fixture
def issue(person):
    return person.open_issue("Greet", "Say hello.")


@pytest.fixture
def pull(forge, name, base):
    branch = unique("smithy/1")
    forge.commit_file(name, branch, base, f"{branch}.txt", LINES, "Add lines")
    return forge.open_pull(name, branch, base, "Add lines", "Twenty of them.", draft=True)


def test_it_knows_the_actor_the_repository_and_who_may_write(site, forge, person, name, issue):
    assert forge.account().username.lower() == site.username("smithy").lower()
    repository = forge.repository(name.upper())
    assert (repository.name, repository.empty) == (name, False)
    assert forge.branch_head(name, repository.default_branch)
    assert forge.can_write(name, forge.issue(issue).author)
    assert not forge.can_write(name, Account(id="999999999", username=unique("nobody")))
    assert isinstance(forge.alerts(name), list)


def test_git_takes_its_credential(forge, person, name, base):
    url, branch = forge.repository(name).clone_url, unique("pushed")
    person.git("fetch", url, base, authorization=forge.git_authorization(name, write=False))
    person.git("push", url, f"FETCH_HEAD:refs/heads/{branch}", authorization=forge.git_authorization(name, write=True))
    assert forge.branch_head(name, branch) == forge.branch_head(name, base)


def test_an_issues_history_says_who_did_what_and_in_which_order(forge, person, issue):
    person.assign(issue, person.username)
    person.label(issue, "Plan Approved")
    next_second()
    asked = forge.comment(issue, "Approve?")
    person.comment(issue, "One moment.")
    next_second()
    person.unlabel(issue, "Plan Approved")
    next_second()
    person.assign(issue)
    person.close(issue)
    next_second()
    person.reopen(issue)

    events = forge.history(issue, 0)
    assert kinds(events)[0] == ("issue.opened", "")
    assert set(kinds(events)[1:3]) == {("issue.assigned", person.username), ("issue.labeled", "Plan Approved")}
    assert kinds(events)[3:6] == [("issue.commented", "")] * 2 + [("issue.unlabeled", "Plan Approved")]
    assert kinds(events)[6:] == [("issue.unassigned", person.username), ("issue.closed", ""), ("issue.reopened", "")]
    assert [event.order for event in events] == sorted({event.order for event in events})
    assert (events[3].comment.id, events[3].order, events[3].author) == (asked.id, asked.order, forge.account())
    assert {event.author.username for event in events[:3] + events[4:]} == {person.username}
    assert len({event.key for event in events}) == len(events)
    assert forge.history(issue, events[5].at) == events[5:]


def test_a_label_added_just_before_a_question_never_sorts_after_it(forge, person, issue):
    person.label(issue, "Plan Approved")
    asked = forge.comment(issue, "Approve?")
    [labeled] = [event for event in forge.history(issue, 0) if event.kind == "issue.labeled"]
    assert labeled.order < asked.order


def test_comments_keep_their_text_and_can_be_edited_and_answered(forge, person, issue):
    text = "Grüße, 世界 🎉\n\n```\n$x & <y>\n```\n\n<!-- forgehand a/1/b -->"
    posted = forge.comment(issue, "First.")
    person.comment(issue, "Why?")
    forge.edit_comment(issue, posted.id, text)
    answer = forge.reply(forge.comments(issue)[1], "Because.")
    comments = forge.comments(issue)
    assert [comment.text for comment in comments] == [text, "Why?", "Because."]
    assert [comment.author.id == forge.account().id for comment in comments] == [True, False, True]
    assert (comments[0].id, comments[2].id) == (posted.id, answer.id)
    assert all(comment.url.startswith(forge.issue(issue).url) for comment in comments)
    with pytest.raises(NotFound):
        forge.edit_comment(issue, "999999999999", "Gone.")


def test_a_comment_may_be_as_long_as_the_limit_says(forge, issue):
    assert len(forge.comment(issue, "x" * forge.text_limit).text) == forge.text_limit


def test_issues_are_opened_labelled_assigned_and_listed(forge, person, name, issue, pull):
    label, other = unique("Proposal / née"), unique("other")
    made = forge.open_issue(name, "An idea", "Its reasons.", [label])
    assert (made.title, made.body, made.labels, made.open) == ("An idea", "Its reasons.", [label], True)
    assert forge.assign(made.subject, person.username) and not forge.assign(made.subject, unique("nobody"))
    forge.add_label(made.subject, other)
    forge.add_label(made.subject, other.upper())
    found = forge.issue(made.subject)
    assert (sorted(found.labels), found.assignees) == (sorted([label, other]), [person.username])

    person.close(made.subject)
    assert [(each.subject, each.open) for each in forge.issues(name, label=label)] == [(made.subject, False)]
    assert forge.issues(name, label=unique("unused")) == []
    assert [each.subject for each in forge.issues(name, limit=2)] == [made.subject, issue]
    assert {each.author.id for each in forge.issues(name, own=True)} == {forge.account().id}
    assert forge.remove_label(made.subject, label.upper()) and not forge.remove_label(made.subject, label)
    assert forge.issue(made.subject).labels == [other]


def test_it_finds_what_changed_with_no_webhook(forge, name, issue, pull):
    since = time.time() - 60
    eventually(lambda: {issue, pull.subject} <= set(forge.changed([f"{name.partition('/')[0].upper()}/*"], since)))
    assert {issue, pull.subject} <= set(forge.changed([name], since)) & set(forge.changed(["*"], since))
    assert forge.changed([f"{name}-other"], since) == []
    assert forge.changed([name], time.time() + 3600) == []


def test_it_lists_repositories_and_the_heads_of_their_branches(forge, name, base, pull):
    assert name in forge.repositories([f"{name.partition('/')[0].upper()}/*"])
    assert forge.repositories([name, f"{name}-other"]) == [name]
    heads = forge.branches(name)
    assert [heads[base], heads[pull.branch]] == [forge.branch_head(name, branch) for branch in (base, pull.branch)]


def test_a_file_is_committed_once_however_often_it_is_asked_for(forge, name, base):
    branch, path = unique("smithy/2-größe"), ".smithy/plans/2 größe#?.md"
    assert forge.branch_head(name, branch) is None and forge.read_file(name, branch, path) is None
    forge.commit_file(name, branch, base, path, None, "Remove nothing")
    assert forge.branch_head(name, branch) is None
    heads = []
    for text in ["Ünë\n", "Ünë\n", "Two\r\n", None, None]:
        forge.commit_file(name, branch, base, path, text, "Plan")
        assert forge.read_file(name, branch, path) == (text and text.encode())
        heads.append(forge.branch_head(name, branch))
    assert [heads.index(head) for head in heads] == [0, 0, 2, 3, 3]
    assert forge.read_file(name, heads[0], path) == "Ünë\n".encode()
    assert forge.read_file(name, heads[0], ".smithy/plans") is None and forge.read_file(name, base, path) is None
    assert forge.branch_head(name, branch[:-1]) is None
    assert forge.file_url(name, branch, path).endswith("/2%20gr%C3%B6%C3%9Fe%23%3F.md")


def test_a_pull_request_goes_from_draft_to_merged(forge, person, name, base, pull):
    assert (pull.title, pull.draft, pull.state, pull.fork, pull.base) == ("Add lines", True, "open", False, base)
    assert (pull.head, pull.author) == (forge.branch_head(name, pull.branch), forge.account())
    assert forge.pull_from(name, pull.branch).subject == pull.subject and not forge.pull_from(name, unique("none"))
    with pytest.raises(Conflict):
        forge.open_pull(name, pull.branch, base, "Again", "", draft=True)
    assert pull.subject in [each.subject for each in forge.pulls(name, open_only=True)]
    person.git("fetch", forge.repository(name).clone_url, pull.ref)
    assert person.git("rev-parse", "FETCH_HEAD").strip() == pull.head

    def pushes():
        return [event.author.username for event in forge.history(pull.subject, 0) if event.kind == "pull.pushed"]

    forge.describe_pull(pull.subject, "Described.")
    forge.request_review(pull.subject, person.username)
    forge.add_label(pull.subject, "architect")
    head = person.push(pull.branch, {f"{pull.branch}.md": "More.\n"})
    eventually(lambda: person.username in pushes() and forge.pull(pull.subject).head == head)
    diff = forge.diff(pull.subject)
    assert f"diff --git a/{pull.branch}.md b/{pull.branch}.md\n" in diff and "\n+line 20\n" in diff
    person.ready(pull.subject)
    found = forge.pull(pull.subject)
    assert (found.title, found.body, found.draft, found.labels) == ("Add lines", "Described.", False, ["architect"])

    person.merge(pull.subject)
    eventually(lambda: forge.pull(pull.subject).state == "merged")
    happened = kinds(forge.history(pull.subject, 0))
    assert {("pull.review_requested", person.username), ("pull.labeled", "architect")} < set(happened)
    assert {"pull.opened", "pull.ready", "pull.merged"} < dict(happened).keys() and "pull.closed" not in dict(happened)
    assert forge.pull_from(name, pull.branch) is None
    assert pull.subject not in [each.subject for each in forge.pulls(name, open_only=True)]
    assert (pull.subject, "merged") in [(each.subject, each.state) for each in forge.pulls(name, open_only=False)]


def test_a_closed_pull_request_leaves_its_branch_free(forge, person, name, base, pull):
    person.close(pull.subject)
    assert forge.pull(pull.subject).state == "closed" and forge.history(pull.subject, 0)[-1].kind == "pull.closed"
    again = forge.open_pull(name, pull.branch, base, "Again", "", draft=False)
    assert not again.draft and forge.pull_from(name, pull.branch).subject == again.subject


def test_a_review_is_read_whole_and_answered_in_its_threads(forge, person, pull):
    path = f"{pull.branch}.txt"
    person.comment(pull.subject, "In general.")
    person.review(pull.subject, "Two things.", [(path, 3, "Third?"), (path, 7, "Seventh?")])
    comments = {comment.text: comment for comment in forge.comments(pull.subject)}
    assert comments.keys() == {"In general.", "Two things.", "Third?", "Seventh?"}
    third, seventh = comments["Third?"], comments["Seventh?"]
    assert (third.path, third.line, seventh.line) == (path, 3, 7)
    assert third.thread and third.thread != seventh.thread and not comments["Two things."].path

    forge.reply(third, "Yes.")
    forge.reply(next(each for each in forge.comments(pull.subject) if each.text == "Yes."), "Indeed.")
    forge.reply(comments["Two things."], "Both done.")
    listed = forge.comments(pull.subject)
    assert [each.text for each in listed if each.thread == third.thread] == ["Third?", "Yes.", "Indeed."]
    assert len({each.id for each in listed}) == 7
    assert [event.comment for event in forge.history(pull.subject, 0) if event.comment] == listed


def test_a_review_is_posted_on_its_lines(forge, pull):
    path = f"{pull.branch}.txt"
    forge.review(pull, "Looks fine.", [Remark(path=path, line=2, text="Second."), Remark(path=path, line=9, text="9.")])
    posted = {(each.text, each.path, each.line) for each in forge.comments(pull.subject)}
    assert posted == {("Looks fine.", None, None), ("Second.", path, 2), ("9.", path, 9)}


def test_a_conflict_is_never_ruled_out_wrongly(forge, name, base):
    trunk, branch = unique("trunk"), unique("branch")
    forge.commit_file(name, trunk, base, "shared.txt", "start\n", "Start")
    forge.commit_file(name, branch, trunk, "shared.txt", "ours\n", "Ours")
    subject = forge.open_pull(name, branch, trunk, "Ours", "", draft=True).subject
    assert not forge.may_conflict(forge.pull(subject), forge.branch_head(name, trunk))
    forge.commit_file(name, trunk, base, "elsewhere.txt", "theirs\n", "Elsewhere")
    assert not forge.may_conflict(forge.pull(subject), forge.branch_head(name, trunk))
    forge.commit_file(name, trunk, base, "shared.txt", "theirs\n", "Theirs")
    assert forge.may_conflict(forge.pull(subject), forge.branch_head(name, trunk))


def test_each_check_has_its_latest_state(forge, person, name, pull):
    assert forge.checks(name, pull.head) == []
    for check, state in [("lint", "failed"), ("lint", "passed"), ("tests", "failed"), ("slow", "pending")]:
        person.status(pull.head, check, state, f"It has {state}.")
    checks = {check.name: check for check in forge.checks(name, pull.head)}
    assert {n: c.state for n, c in checks.items()} == {"lint": "passed", "tests": "failed", "slow": "pending"}
    assert checks["tests"].description == "It has failed."
    assert forge.check_log(name, checks["tests"]) == ""


def test_what_does_not_exist_is_not_found(site, forge, person, name):
    with pytest.raises(NotFound, match=f"connector {site.name}"):
        forge.repository(f"{name}-missing")
    with pytest.raises(NotFound):
        forge.history(person.subject("issue", 999_999), 0)


def test_a_bad_credential_names_the_connector_and_the_fix(site, name):
    with pytest.raises(ForgeError, match=f"connector {site.name}.*forgehand secrets push"):
        site.forge(credential="not-a-credential").repository(name)
