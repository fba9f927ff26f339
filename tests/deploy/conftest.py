import json
import subprocess
import sys
from pathlib import Path

import pytest

from forgehand_cli import children, programs
from forgehand_cli.local.emulator import running_emulator
from tests.support.templates import EXAMPLES, ROOT, Template


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """What `make synth` gives."""
    folder = tmp_path_factory.mktemp("synth")
    command = ["make", "--old-file=setup", "synth", f"ARGS=--output {folder}"]
    variables = children.download_environment() | {"AWS_EC2_METADATA_DISABLED": "true"}
    variables |= {"AWS_CONFIG_FILE": "/dev/null", "AWS_SHARED_CREDENTIALS_FILE": "/dev/null"}
    subprocess.run(command, cwd=ROOT, env=variables, check=True)
    return Template(folder)


@pytest.fixture(scope="session")
def nagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nag")
    command = [sys.executable, Path(__file__).with_name("nag.py"), folder, *EXAMPLES]
    variables = children.download_environment() | {"PATH": programs.node_path()}
    return folder, json.loads(subprocess.run(command, env=variables, check=True, stdout=subprocess.PIPE).stdout)


@pytest.fixture(scope="session")
def private(nagged):
    return Template(nagged[0] / "private")


@pytest.fixture(scope="module")
def watched():
    """Emulators that are started meanwhile run as tests/support/watched_emulator.py."""
    server = children.server

    def start(command, *rest):
        is_emulator = "forgehand_cli.local.emulator_process" in command
        return server(
            [sys.executable, "-P", ROOT / "tests/support/watched_emulator.py"] if is_emulator else command, *rest
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(children, "server", start)
        yield


@pytest.fixture(scope="module")
def emulator(watched, tmp_path_factory):
    with running_emulator(tmp_path_factory.mktemp("emulator")) as running:
        yield running
