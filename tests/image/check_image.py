"""The worker as Fargate runs it. `make test` leaves this out, since it takes root; `make test-image` runs it."""

import subprocess

import psutil
import pytest

from forgehand_cli import children, programs
from forgehand_cli.demo.model import answer, use
from forgehand_infra import bundles
from tests.image.root import built
from tests.support.agent import IMPLEMENT, PLAN, bash

LOOK_AROUND = """\
setpriv --dump | grep -E '^(uid|no_new_privs|Supplementary)'
env | grep -c FORGEHAND_
for path in /forgehand/private /proc/1/environ; do test -r $path || echo "cannot read $path"; done
for path in /opt/forgehand /forgehand/shared/mirrors; do test -w $path || echo "cannot write $path"; done
setsid sleep 4711 > /dev/null 2>&1 &
"""


@pytest.fixture(scope="module")
def root():
    return built()


def test_the_dockerfile_passes_a_linter():
    linter = programs.npm_package("dockerfile-utils@0.16.3") / ".bin/dockerfile-utils"
    command = [linter, "lint", bundles.worker_context() / "Dockerfile"]
    ended = subprocess.run(command, env=children.environment(PATH=programs.node_path()), capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "")


def test_the_image_plans_and_implements_with_the_agent_as_another_user(root, new_repository, monkeypatch):
    spawn = children.spawn

    def in_the_image(command, variables, log):
        assert command[-1] == "forgehand_worker"
        given = {name: variables[name] for name in ("PATH", "FORGEHAND_WORKER", "FORGEHAND_TICKET", "FORGEHAND_BROKER")}
        return spawn(root.wrap(*root.command), given, log)

    monkeypatch.setattr(children, "spawn", in_the_image)
    repository = new_repository(
        {"app.py": "GREETING = 'from the code'\n", ".smithy/config.yml": "verify: test -O greeting.txt\n"}
    )
    agent = repository.agent
    agent.on(PLAN, use("Read", file_path="app.py"), answer(plan="Greet."))
    agent.on(IMPLEMENT, bash(LOOK_AROUND), bash("echo hello > greeting.txt"), answer(summary="I greeted."))
    _, pull = repository.delivered()

    assert agent.was_told("from the code") and repository.read("greeting.txt", pull.branch) == "hello\n"
    assert agent.requests[-1].results[0].splitlines() == [
        *("uid: 10001", "Supplementary groups: [none]", "no_new_privs: 1", "0"),
        *("cannot read /forgehand/private", "cannot read /proc/1/environ"),
        *("cannot write /opt/forgehand", "cannot write /forgehand/shared/mirrors"),
    ]
    [worker] = repository.workers()
    left = [child for child in psutil.Process(worker.pid).children(recursive=True) if child.status() != "zombie"]
    assert [child.uids().real for child in left] == [0], "only the supervisor is left"
