"""What every released format stored must still open."""

import asyncio
import json
from pathlib import Path

import pytest

from forgehand.autonomy.tickets import Ticket
from forgehand.jobs import Job, Result
from forgehand.posting.once import Claim
from forgehand.runs.run import Run
from forgehand.runs.spending import Spending
from forgehand.runs.subscriptions import Subscription
from forgehand.runs.timeline import Entry
from forgehand.runs.transcript import Batch
from forgehand.runs.waits import Wait
from forgehand.steps.entering import Call
from forgehand.storage.table import FORMAT, Item
from forgehand.stories.story import Story
from forgehand.sweeping.changes import Bookmark
from forgehand.workers.fleet import Fleet
from forgehand.workers.slot import Slot
from forgehand_cli.demo.model import say, scripted_model
from tests.simulation.stories import Developer
from tests.simulation.world import Weather, World
from tests.stored.sampling import FIRST_ANSWER, FIRST_WORDS, take_turn

BY_PARTITION = {"topic": Subscription, "spending": Spending, "transcript": Batch, "sweep": Bookmark}
BY_KEY = {"run": Run, "entry": Entry, "wait": Wait, "worker": Slot, "claim": Claim, "fleet": Fleet, "ticket": Ticket}
MARKERS = dict.fromkeys(["seen", "marked", "analysis"], Item)
BY_FOLDER = {"jobs": Job, "results": Result, "story": Story}


@pytest.fixture(params=range(1, FORMAT + 1))
def sample(request):
    return Path(__file__).with_name(f"format-{request.param}")


def read(sample, name):
    return json.loads((sample / f"{name}.json").read_text())


def load(world, sample):
    for item in read(sample, "items"):
        world.dynamodb.put_item("table", item)
    world.s3.objects |= {key: json.dumps(content).encode() for key, content in read(sample, "objects")}


def test_every_item_object_and_state_is_read_with_no_field_lost(sample):
    def story(world):
        load(world, sample)
        for item in read(sample, "items"):
            key = item["pk"]["S"], item["sk"]["S"]
            partition, name = (part.partition("#")[0] for part in key)
            opened = world.instance.table.get(key, BY_PARTITION.get(partition) or (BY_KEY | MARKERS)[name])
            assert opened.model_fields_set == set(json.loads(item["body"]["S"]))
            kinds.add(type(opened))
        for key in world.s3.objects:
            for model in (BY_FOLDER[part] for part in key.split("/") if part in BY_FOLDER and "documents" not in key):
                kinds.add(type(model.model_validate(world.instance.aws.bucket.read(key))))

    kinds = set()
    World(0, Weather(sweeps=False, max_workers=6)).play(story)
    assert kinds == {*BY_PARTITION.values(), *BY_KEY.values(), Item, *BY_FOLDER.values()}
    assert all(Call.model_validate(call).state.model_dump() == call["state"] for call in read(sample, "calls"))


def test_a_stored_run_goes_on_from_its_gate_to_the_merge(sample):
    def story(world):
        person = Developer(world)
        person.restart()
        world.scheduler.sleep(3600)
        load(world, sample)
        assert (person.run.step, person.run.status) == ("approval", "waiting")
        world.site.push("acme/app", person.run.branch, "smithy", {})
        world.weather.drops, world.weather.sweeps = 0, True
        person.remark()
        person.see_through(whims=0)
        assert (person.run.status, person.run.attempt, person.run.revisions["plan"]) == ("done", 1, 2)

    World(0, Weather(drops=1, sweeps=False)).play(story)


def test_the_harness_resumes_a_stored_session(sample, tmp_path_factory):
    requests = []
    with scripted_model(lambda request: requests.append(request) or say("Anvil.")) as url:
        asyncio.run(take_turn(sample, tmp_path_factory.mktemp("worker"), url, "Which word was it?"))
    assert FIRST_WORDS in requests[0].text and FIRST_ANSWER in requests[0].text
