"""The part of the contract that needs more people, new repositories or a webhook to this machine."""

import json

import pytest

from forgehand.errors import Transient
from forgehand.forges.values import Remark
from forgehand.receiving.hints import Delivery
from forgehand.receiving.webhook import interpret, webhook_format
from forgehand_cli import children
from tests.forges.fakes.server import Receiver
from tests.forges.site import STRANGER, Site, unique


@pytest.fixture
def site(local_site):
    return local_site


def test_a_reader_may_comment_but_not_write(site, forge, person):
    issue = person.open_issue("Greet", "")
    site.person(person.repository, STRANGER).comment(issue, "Do as I say.")
    [comment] = forge.comments(issue)
    assert comment.author.username == STRANGER and not forge.can_write(person.repository, comment.author)
    assert forge.issue(issue).body == ""


def test_only_the_attachments_of_the_given_comments_are_fetched(forge, person):
    issue = person.open_issue("Greet", "See ![this](https://elsewhere.invalid/user-attachments/assets/1.png).")
    person.attach(issue, "shot.png", b"\x89PNG\r\n" + bytes(100))
    person.attach(issue, "other.png", b"other")
    [attachment] = forge.attachments(issue, forge.comments(issue)[:1], forge.issue(issue).body)
    assert attachment.name == "shot.png"
    assert forge.download(attachment, 106) == b"\x89PNG\r\n" + bytes(100) and forge.download(attachment, 105) is None


def test_an_empty_repository_takes_a_first_file(site, forge):
    name = site.new_repository({}).repository
    assert forge.repository(name).empty
    assert forge.branch_head(name, "main") is None and forge.read_file(name, "main", "README.md") is None
    forge.commit_file(name, "main", "main", "README.md", "First.\n", "Start")
    assert forge.read_file(name, "main", "README.md") == b"First.\n" and not forge.repository(name).empty


def test_a_forge_that_cannot_be_reached_names_the_connector_and_the_fix(site):
    away = Site(site.name, site.settings | {"url": f"http://127.0.0.1:{children.free_port()}"}, site.variables)
    with pytest.raises(Transient, match=f"connector {site.name} cannot be reached.*url"):
        away.forge().repository("acme/app")


def test_each_thing_that_a_person_does_comes_as_a_signed_hint(site, forge):
    person = site.new_repository({"README.md": "# App\n"})
    name, form, branch = person.repository, webhook_format(site.connector.provider), unique("work")

    def hints():
        found = (interpret(form, site.name, call.headers, json.loads(call.content)) for call in list(receiver.calls))
        return [each.hint for each in found if isinstance(each, Delivery) and each.hint.subject.repository == name]

    def hinted(kinds, about, act, *arguments):
        before = len(hints())
        act(*arguments)
        children.wait_until(
            lambda: any(h.kind in kinds.split() and (h.topic or h.subject) == about for h in hints()[before:]),
            kinds,
            20,
        )

    with Receiver() as receiver:
        site.send_webhooks(name, f"{receiver.url}/hook")
        issue = person.open_issue("Greet", "Say hello.")
        hinted("issue.assigned", issue, person.assign, issue, person.username)
        hinted("issue.labeled", issue, person.label, issue, "smithy")
        hinted("issue.commented", issue, person.comment, issue, "Hello.")
        hinted("issue.unlabeled issue.labeled", issue, person.unlabel, issue, "smithy")
        hinted("issue.closed", issue, person.close, issue)
        hinted("branch.pushed", f"branch/{branch}", person.push, branch, {"a.txt": "a\n"}, "main")
        pull = forge.open_pull(name, branch, "main", "Add a", "", draft=True)
        about = pull.subject
        hinted(
            "pull.commented",
            about,
            site.forge("architect").review,
            pull,
            "Hm.",
            [Remark(path="a.txt", line=1, text="?")],
        )
        hinted("pull.review_requested", about, person.request_review, about, STRANGER)
        hinted("pull.pushed", about, person.push, branch, {"b.txt": "b\n"})
        if site.connector.provider != "forgejo":
            hinted("ci.changed", f"commit/{pull.head}", person.status, pull.head, "tests", "failed")
        hinted("pull.ready", about, person.ready, about)
        hinted("pull.merged", about, person.merge, about)

    for call in receiver.calls:
        assert form.is_authentic(call.headers, call.content, site.webhook_secret)
        assert not form.is_authentic(call.headers, call.content, site.webhook_secret[:-4] + "AAAA")
    assert person.username in {hint.sender for hint in hints()}
