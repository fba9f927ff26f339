"""The whole system: the synthesized stack on the emulator, a real Gitea, real git and the real harness."""

import itertools
from contextlib import ExitStack

import pytest

from forgehand.aws import Aws
from forgehand.instance import Instance
from forgehand.runs.ending import end
from forgehand.sweeping import SWEEP
from forgehand.workflows.loading import load_catalog
from forgehand_cli.demo.gitea import running_gitea
from forgehand_cli.demo.model import scripted_model
from forgehand_cli.demo.stage import SCRIPTED_KEY, running_stage, scripted
from tests.support.agent import Agents
from tests.support.repository import Repository

_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    with running_gitea(tmp_path_factory.mktemp("gitea")) as running:
        yield running


@pytest.fixture(scope="session")
def agents():
    return Agents()


@pytest.fixture(scope="session")
def model_url(agents):
    with scripted_model(agents) as url:
        yield url


@pytest.fixture
def settings():
    """What forgehand.yml has beside the connector `main` and the model. Tests with equal settings share a stack."""
    return {"worker": {"repositories": {"cold/*": {"idle_seconds": 0}}}}


@pytest.fixture
def variables():
    """More secrets, for `settings` to name."""
    return {}


class Stages:
    """Keeps one stack running at a time."""

    def __init__(self, gitea, model_url, folders):
        self._gitea, self._model, self._folders = gitea, {"model": scripted(model_url)}, folders
        self._running, self._wanted, self._stage = ExitStack(), None, None

    def get(self, settings, variables):
        if self._wanted != (settings, variables):
            self.stop()
            folder = self._folders.mktemp("stage")
            stage = running_stage(self._gitea, folder, self._model | settings, SCRIPTED_KEY | variables)
            self._stage, self._wanted = self._running.enter_context(stage), (settings, variables)
        return self._stage

    def stop(self):
        self._running.close()
        self._wanted = None


@pytest.fixture(scope="session")
def stages(gitea, model_url, tmp_path_factory):
    stages = Stages(gitea, model_url, tmp_path_factory)
    yield stages
    stages.stop()


@pytest.fixture
def stage(stages, settings, variables):
    stage = stages.get(settings, variables)
    log = stage.stack.folder / "functions.log"
    start = log.stat().st_size
    yield stage
    # pytest shows this only if the test fails.
    lines = log.read_bytes()[start:].decode().splitlines()
    print(*[line[:300] for line in lines if '"level":"INFO"' not in line][-40:], f"Logs: {log.parent}", sep="\n")


def instance_of(stack, monkeypatch):
    """The library, working on the stack's own table and bucket."""
    function = stack.emulator.client("lambda").list_functions()["Functions"][0]
    for name, value in (function["Environment"]["Variables"] | {"AWS_ENDPOINT_URL": stack.emulator.url}).items():
        monkeypatch.setenv(name, value)
    return Instance(load_catalog(stack.folder.parent / "forgehand.yml"), Aws())


@pytest.fixture
def instance(stage, monkeypatch):
    return instance_of(stage.stack, monkeypatch)


@pytest.fixture
def new_repository(stage, agents, instance):
    """Makes served repositories. Their runs are cancelled after the test."""
    made = []

    def new(files=None, owner="acme", name=None, default_branch="main"):
        name = f"{owner}/{name or f'app{next(_numbers)}'}"
        files = {"README.md": "# App\n"} if files is None else files
        made.append(Repository(stage, name, stage.serve(name, files, default_branch)))
        agents[name] = made[-1].agent
        return made[-1]

    yield new
    for repository in made:
        repository.set_webhook(active=False)
    for run in instance.runs.unsettled():
        end(instance, run, "cancelled", "The test is over.")
        instance.aws.publish(SWEEP, {"run": run.id})


@pytest.fixture
def repository(new_repository):
    return new_repository()
