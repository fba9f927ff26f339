"""What belongs to no issue's history is not lost either: a milestone for the bus, and a push or a check."""

import json
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from forgehand.forges.values import Check
from forgehand.receiving.hints import Hint
from forgehand.subjects import Subject
from forgehand.workflows.compiler import compile_workflow
from forgehand.workflows.loading import load_catalog
from tests.simulation import world as worlds
from tests.simulation.forge import MAINTAINER
from tests.simulation.stories import Developer
from tests.simulation.world import Weather, World

APP = "acme/app"
STARTS = {"pushed": "branch.pushed", "released": "branch.pushed\nmatching: release/*", "checked": "ci.changed"}


@pytest.mark.parametrize("fault", ["throttled", "crash before"])
def test_every_milestone_reaches_the_bus_though_publishing_fails(fault):
    def story(world):
        events, heard = world.instance.aws.events, []
        put = events.put_events

        def listen(Entries):
            answer = put(Entries)
            heard.extend(json.loads(each["Detail"])["seq"] for each in Entries if each["DetailType"] == "milestone")
            return answer

        events.put_events = listen
        world.functions.trap("step", "publish", fault)
        person = Developer(world)
        person.see_through(whims=0)
        world.scheduler.sleep(200)
        entries = world.instance.timeline.after(person.run.id, 0)
        assert sorted(heard) == [entry.seq for entry in entries if entry.kind == "milestone"]
        assert not world.functions.calls["sweeper", "read repository"]

    World(0, Weather()).play(story)


@cache
def own_workflows():
    with TemporaryDirectory() as folder:
        config = Path(folder, "forgehand.yml")
        config.write_text(Path(__file__).with_name("forgehand.yml").read_text() + "workflow: {folder: own}\n")
        Path(folder, "own").mkdir()
        for name, start in STARTS.items():
            steps = "steps: {read: {action: repository.read}, finish: {end: done}}"
            Path(folder, f"own/{name}.yml").write_text(f"name: {name}\nactor: smithy\nstarts_when: {start}\n{steps}\n")
        catalog = load_catalog(config)
    return catalog, {name: compile_workflow(workflow, 60) for name, workflow in catalog.workflows.items()}


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setattr(worlds, "simulated_catalog", own_workflows)
    return World(0, Weather())


def push(world, branch, repository=APP):
    world.site.push(repository, branch, MAINTAINER, {"a": str(time.time())})
    return world.site.heads[repository, branch]


def started(world, after):
    world.scheduler.sleep(after)
    return sorted((run.workflow, run.memo["commit"], run.attempt) for run in world.instance.runs.newest())


def test_a_push_or_a_check_with_no_webhook_starts_its_workflow_once_and_old_ones_start_none(world):
    def story(world):
        world.site.checks[push(world, "main")] = [Check(name="old", state="passed")]
        push(world, "release/old")
        assert not started(world, after=700)

        head, release, _ = push(world, "main"), push(world, "release/new"), push(world, "other")
        world.site.checks[head] = [Check(name="tests", state="pending")]
        pushes = [("pushed", head, 1), ("released", release, 1)]
        assert started(world, after=310) == pushes

        world.site.checks[head] = [Check(name="tests", state="failed")]
        assert started(world, after=310) == [("checked", head, 1), *pushes]

        heard = push(world, "main")
        hint = Hint("branch.pushed", Subject("main", APP), "1", time.time(), topic="branch/main")
        world.route({"detail": hint.to_detail()})
        assert started(world, after=700) == sorted([("checked", head, 1), ("pushed", heard, 1), *pushes])

    world.play(story)


def test_many_repositories_are_looked_at_in_turn(world):
    def story(world):
        names = [f"acme/{number}" for number in range(25)]
        for name in names:
            push(world, "main", name)
        assert not started(world, after=1190)
        assert world.functions.calls["sweeper", "read repository"] <= 40
        heads = sorted(push(world, "main", name) for name in names)
        assert started(world, after=950) == [("pushed", head, 1) for head in heads]

    world.play(story)
