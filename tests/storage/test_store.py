"""The store on moto, and on the simulation's stand-in, which must answer the same."""

from types import SimpleNamespace

import boto3
import pytest
from botocore.exceptions import ClientError

from forgehand.aws import Aws
from forgehand.config.limits import Limits
from forgehand.errors import Problem
from forgehand.events import COMMENT_LIMIT, Account, Comment, Event
from forgehand.runs.run import Run
from forgehand.runs.store import NoSuchRun, Runs
from forgehand.runs.timeline import Timeline
from forgehand.storage.table import FORMAT, Item, Table
from forgehand.subjects import Subject
from tests.simulation.storage import DynamoDb

KEY = ("partition", "count")


class Count(Item):
    value: int = 0


def increase(count):
    count.value += 1


@pytest.fixture(params=["moto", "stand-in"])
def client(request):
    if request.param == "stand-in":
        return DynamoDb(lambda name, apply: apply())
    request.getfixturevalue("moto")
    return boto3.client("dynamodb")


@pytest.fixture
def table(client):
    return Table(client, "table")


@pytest.fixture
def published():
    return []


@pytest.fixture
def timeline(table, published):
    return Timeline(table, SimpleNamespace(publish=lambda kind, detail: published.append(detail)))


def new_run(number=1, repository="acme/app", **fields):
    subject = Subject("main", repository, "issue", number)
    trigger = Event(key="assigned", kind="issue.assigned", subject=subject, at=0, order="0")
    given = {"workflow": "w", "actor": "smithy", "step": "first", "attempt": 1, "started_at": number}
    return Run(id=Run.id_for(subject, "w"), subject=subject, trigger=trigger, limits=Limits(), **given | fields)


def store(runs, run):
    return runs.change(run.id, lambda stored: stored.set(title="Stored"), lambda: run)


def remark(run, number, text="Hello."):
    about = {"subject": run.subject, "author": Account(id="1", username="maintainer"), "url": "", "at": 0, "order": "0"}
    return Event.of_comment(Comment(id=str(number), text=text, **about))


def before_the_next(client, monkeypatch, operation, interfere):
    call = getattr(client, operation)

    def once(**request):
        monkeypatch.setattr(client, operation, call)
        interfere(request)
        return call(**request)

    monkeypatch.setattr(client, operation, once)


@pytest.mark.parametrize("existing", [0, 1])
def test_a_change_that_loses_a_race_starts_over(table, client, monkeypatch, existing):
    for _ in range(existing):
        table.change(KEY, Count, Count, increase)
    before_the_next(client, monkeypatch, "put_item", lambda _: table.change(KEY, Count, Count, increase))
    assert table.change(KEY, Count, Count, increase) == table.get(KEY, Count) == Count(value=existing + 2)


def test_a_change_that_boto3_sends_twice_is_made_once(table, client, monkeypatch):
    before_the_next(client, monkeypatch, "put_item", lambda request: client.put_item(**request))
    assert table.change(KEY, Count, Count, increase).value == 1


def test_a_change_that_changes_nothing_writes_nothing(table):
    table.change(KEY, Count, Count, lambda count: count.set(value=0))
    assert table.get(KEY, Count) is None


def test_items_are_added_together_or_not_at_all(table):
    assert table.add_all({KEY: Count(value=1)})
    assert not table.add_all({("partition", "other"): Count(), KEY: Count(value=2)})
    assert table.query("partition", "", Count) == [Count(value=1)]


def test_a_query_keeps_to_its_prefix_start_direction_and_limit(table):
    for value, name in enumerate(["a#1", "b#1", "b#2", "b#ü", "b$", "c#1"]):
        table.put(("partition", name), Count(value=value))
    table.put(("elsewhere", "b#3"), Count(value=9))

    def values(**how):
        return [count.value for count in table.query("partition", "b#", Count, **how)]

    assert (values(), values(start="2"), values(backwards=True, limit=2)) == ([1, 2, 3], [2, 3], [3, 2])
    assert table.names("partition", "b#") == {"1", "2", "ü"}


def test_what_a_newer_version_stored_is_refused(table, client):
    keys = {"pk": {"S": KEY[0]}, "sk": {"S": KEY[1]}}
    client.put_item(TableName="table", Item=keys | {"format": {"N": str(FORMAT + 1)}, "body": {"S": "{}"}})
    with pytest.raises(Problem, match="newer Forgehand"):
        table.get(KEY, Count)


def test_runs_are_listed_newest_first_and_leave_the_open_list_once_settled(table):
    runs = Runs(table)
    first, second, third = (store(runs, new_run(n, name)) for n, name in enumerate(["acme/App", "acme/b", "acme/app"]))
    second = runs.set(second, settled=True)
    assert runs.newest() == [third, second, first]
    assert runs.newest(before=third.listed, limit=1) == [second]
    assert runs.newest("ACME/app") == runs.unsettled() == [third, first]


def test_an_earlier_attempt_changes_nothing_of_a_later_one(table):
    runs = Runs(table)
    store(runs, new_run(attempt=2))
    assert runs.set(new_run(attempt=1), settled=True).settled is False
    with pytest.raises(NoSuchRun):
        runs.set(new_run(2), settled=True)


def test_racing_events_are_numbered_without_gaps_and_a_duplicate_is_dropped(timeline, client, monkeypatch):
    run = new_run()
    before_the_next(client, monkeypatch, "transact_write_items", lambda _: timeline.receive(run, remark(run, 1)))
    timeline.receive(run, remark(run, 2))
    before_the_next(client, monkeypatch, "transact_write_items", lambda _: timeline.receive(run, remark(run, 3)))
    timeline.receive(run, remark(run, 3))
    assert [(entry.seq, entry.event.comment.id) for entry in timeline.after(run.id, 0)] == [
        (1, "1"),
        (2, "2"),
        (3, "3"),
    ]
    assert timeline.last(run.id) == 3 and len(timeline.after(run.id, 2)) == 1


def test_a_milestone_is_recorded_once_an_attempt_and_published_without_its_text(timeline, published):
    for attempt in (1, 1, 2):
        timeline.milestone(new_run(attempt=attempt), "plan.posted", "key", "What the agent wrote")
    assert [detail["seq"] for detail in published] == [1, 2] and "agent wrote" not in str(published)


def test_the_longest_comments_fit_an_item_and_come_back_from_several_pages(timeline):
    run = new_run()
    for number in range(6):
        timeline.receive(run, remark(run, number, "\U0001f528" * 2 * COMMENT_LIMIT))
    assert [entry.seq for entry in timeline.after(run.id, 0)] == [1, 2, 3, 4, 5, 6]


def test_an_error_other_than_a_lost_race_is_not_taken_for_one(moto):
    with pytest.raises(ClientError, match="ResourceNotFound"):
        Table(boto3.client("dynamodb"), "missing").add_all({KEY: Count()})


def test_the_bucket_gives_back_a_document_or_none(moto):
    bucket = Aws().bucket
    bucket.write("runs/1/plan", {"plan": "Grüße"})
    assert (bucket.read("runs/1/plan"), bucket.read("runs/1/other")) == ({"plan": "Grüße"}, None)
