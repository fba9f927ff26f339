"""Samples what this version stores. `python -m tests.stored.sampling` writes the folder of the current format.

A sample is never changed once its format is released: a new format gets a new folder, and the old ones must still open.
"""

import asyncio
import io
import itertools
import json
import tarfile
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import httpx

from forgehand.jobs import Line, ModelAccess, Turn
from forgehand.runs import takeover, transcript
from forgehand.storage.table import FORMAT
from forgehand_cli import programs
from forgehand_cli.demo.model import say, scripted_model
from forgehand_functions import step
from forgehand_worker.confinement.sandbox import Namespaces
from forgehand_worker.harness import Setting, converse
from forgehand_worker.model.proxy import Proxy
from forgehand_worker.sessions import Sessions
from tests.simulation.stories import Developer, Owner, Planner
from tests.simulation.world import Weather, World

FIRST_WORDS, FIRST_ANSWER = "Remember the word anvil.", "I will remember it."


def sample_runs():
    """Smithy's run on the first issue at its gate; another under a takeover; a story half delivered; an analysis."""
    calls = []

    def story(world):
        at_gate, watching, planner = Developer(world), Developer(world), Planner(world)
        for person, place in ((at_gate, "approval"), (watching, "watch"), (planner, "watch")):
            person.go_to(place)
        Owner(world).see_through(whims=0)
        watching.operate("take over", takeover.take)
        transcript.append(world.instance, at_gate.run.id, 1, 1, "1.2.0", [Line(kind="text", text="Reading.", at=0)])
        world.scheduler.sleep(5)

    handler = step.handler
    with patch.object(step, "handler", lambda call, context: (calls.append(call), handler(call, context))[1]):
        world = World(0, Weather())
    world.play(story)
    return {
        "items": [item for partition in world.dynamodb.partitions.values() for item in partition.values()],
        "objects": [[key, json.loads(content)] for key, content in world.s3.objects.items()],
        "calls": list({call["step"]: call for call in calls}.values()),
    }


class SessionStore:
    """The broker's part in saving a session, with the archive's one file kept as text."""

    def __init__(self, folder):
        self._folder = folder

    async def download(self, name, file):
        with tarfile.open(fileobj=file, mode="w:gz") as archive:
            for path in self._folder.glob("*.jsonl"):
                archive.add(path, path.name)
        file.seek(0)
        return any(self._folder.glob("*.jsonl"))

    async def upload(self, name, file):
        file.seek(0)
        with tarfile.open(fileobj=io.BytesIO(file.read())) as archive:
            [member] = archive.getmembers()
            records = [json.loads(line) for line in archive.extractfile(member)]
        # The other records hold the harness's own prompts, and facts about the machine.
        said = [record for record in records if record["type"] in ("user", "assistant")]
        for earlier, record in itertools.pairwise(said):
            record["parentUuid"] = earlier["uuid"]
        (self._folder / member.name).write_text("".join(json.dumps(record) + "\n" for record in said))


async def take_turn(folder, root, model_url, prompt, save=False):
    """A new worker's turn, with the real harness, in the session that the folder holds."""
    sandbox = Namespaces(root, programs.bubblewrap())
    async with httpx.AsyncClient(trust_env=False) as http:
        proxy, sessions = Proxy(http, *sandbox.listen("model"), None), Sessions(sandbox, SessionStore(folder), "run")
        access = ModelAccess(provider="anthropic", base_url=model_url, credentials={"api_key": "scripted"}, prices={})
        proxy.admit(SimpleNamespace(id="job", stall_seconds=20, budget_usd=1), access)
        serving = asyncio.create_task(proxy.serve())
        reporter = SimpleNamespace(say=lambda *_, **__: None)
        worker = SimpleNamespace(sandbox=sandbox, proxy=proxy, sessions=sessions, reporter=reporter)
        setting = Setting(sandbox.home, [], False, await sessions.restore("main", sandbox.home), {})
        async with converse(
            worker, Turn(session="main", model="claude-sonnet-4-5", role="", prompt=""), setting
        ) as talk:
            await talk.ask(prompt)
        if save:
            await sessions.save("main", sandbox.home)
        serving.cancel()


def write_sample(folder):
    folder.mkdir()
    for name, records in sample_runs().items():
        (folder / f"{name}.json").write_text("[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n")
    with tempfile.TemporaryDirectory() as root, scripted_model(lambda _: say(FIRST_ANSWER)) as url:
        asyncio.run(take_turn(folder, Path(root), url, FIRST_WORDS, save=True))


if __name__ == "__main__":
    write_sample(Path(__file__).with_name(f"format-{FORMAT}"))
