"""The list and the timeline as history grows, and how soon a new entry is on screen."""

import os
import statistics
import time

import pytest

from forgehand.events import Event
from forgehand.runs.run import Run
from forgehand.runs.store import partition
from forgehand.runs.timeline import Entry
from forgehand.storage.table import _encode
from forgehand.subjects import Subject
from tests.support.browser import open_run

FEW, MANY = 100, 10_000


@pytest.fixture
def settings():
    """A stack of its own, since this fills the table."""
    return {"name": "crowded"}


def store(instance, items):
    puts = [{"PutRequest": {"Item": _encode(key, item)}} for key, item in items]
    for start in range(0, len(puts), 25):
        instance.aws.dynamodb.batch_write_item(RequestItems={os.environ["FORGEHAND_TABLE"]: puts[start : start + 25]})


def add_runs(instance, numbers, **fields):
    runs = []
    for number in numbers:
        subject = Subject("main", f"acme/app{number % 50}", "issue", number)
        run = Run(
            id=Run.id_for(subject, "smithy-development"),
            workflow="smithy-development",
            actor="smithy",
            subject=subject,
            trigger=Event(key="assigned", kind="issue.assigned", subject=subject, at=1, order="1"),
            step="merged",
            limits=instance.settings.limits,
        )
        runs.append(run.set(**{"attempt": 1, "status": "done", "ended_at": 1.0, "settled": True} | fields))
    store(instance, [((partition(run.id), "run"), run) for run in runs])
    return runs


def add_entries(instance, run, count):
    entries = [Entry(seq=seq, attempt=1, kind="milestone", name="noted") for seq in range(1, count + 1)]
    store(instance, [((partition(run.id), f"entry#{entry.seq:09d}"), entry) for entry in entries])


def milliseconds(stage, *paths):
    """The median for each path, asked for in turns."""

    def once(path):
        began = time.perf_counter()
        stage.api.get(path).raise_for_status()
        return 1000 * (time.perf_counter() - began)

    return [statistics.median(times) for times in zip(*([once(p) for p in paths] for _ in range(41)), strict=True)]


def bench_a_new_entry_on_screen(page, instance, figure):
    # Open for the page, and settled so that the sweeper leaves it alone.
    [run] = add_runs(instance, [0], status="waiting", ended_at=None)
    open_run(page, {"id": run.id})
    delays = []
    for number in range(10):
        page.wait_for_timeout(100 * number)
        began = time.perf_counter()
        instance.timeline.milestone(run, "noted", number, f"Entry {number}")
        page.wait_for_function("text => document.body.textContent.includes(text)", arg=f"Entry {number}")
        delays.append(time.perf_counter() - began)
    figure("A new entry is on screen, median of 10", statistics.median(delays))
    figure("A new entry is on screen, slowest of 10", max(delays), target="under 2 s")


def bench_reading_as_history_grows(stage, instance, figure):
    short, long, *_ = add_runs(instance, range(1, FEW + 1))
    add_entries(instance, short, FEW)
    [few_runs, few_entries] = milliseconds(stage, "/runs", f"/runs/{short.id}/timeline")
    add_runs(instance, range(FEW + 1, MANY + 1))
    [many_runs] = milliseconds(stage, "/runs")
    add_entries(instance, long, MANY)
    first, last = milliseconds(stage, *(f"/runs/{long.id}/timeline?next={seq}" for seq in (0, MANY - FEW)))
    figure("A page of the list at 10,000 runs, against 100", many_runs, "ms", few_runs, "at most 1.5")
    figure("A timeline's first page at 10,000 entries, against 100", first, "ms", few_entries, "at most 1.5")
    figure("A timeline's last page at 10,000 entries, against 100", last, "ms", few_entries, "at most 1.5")
