"""Node and npm, fetched once into the user's cache."""

import os
import subprocess
from pathlib import Path

from forgehand.errors import Problem
from forgehand_infra.allowed import download_environment
from forgehand_infra.cache import from_conda_forge

NODE = "nodejs 22.*"


def node_path() -> str:
    return f"{from_conda_forge(NODE) / 'bin'}{os.pathsep}{os.environ['PATH']}"


def npm(*arguments: str | Path) -> None:
    command = [from_conda_forge(NODE) / "bin/npm", "--no-audit", "--no-fund", "--loglevel=error", *arguments]
    variables = download_environment() | {"PATH": node_path(), "npm_config_update_notifier": "false"}
    ended = subprocess.run(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if ended.returncode:
        raise Problem(f"`npm {arguments[0]}` failed:\n{ended.stdout[-3000:]}")
