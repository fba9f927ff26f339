"""Programs that are not Python's, fetched once into the user's cache. `python -m` this module runs a Node tool."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from forgehand_infra.cache import cached, from_conda_forge
from forgehand_infra.node import NODE, npm
from forgehand_infra.node import node_path as node_path

_FROM_CONDA_FORGE = {"gitea": "gitea 1.25.*", "node": NODE, "bwrap": "bubblewrap"}
_FROM_NPM = {"cdk": "aws-cdk@2.1149.0", "asl-validator": "asl-validator@4.0.0"}
QUIET_CDK = {"CDK_DISABLE_CLI_TELEMETRY": "true", "CDK_DISABLE_VERSION_CHECK": "1", "CDK_NOTICES": "false"}


def program(name: str) -> Path:
    return from_conda_forge(_FROM_CONDA_FORGE[name]) / "bin" / name


def npm_package(spec: str) -> Path:
    """The `node_modules` folder that has it."""
    return (
        cached("npm", spec.replace("/", "+"), lambda folder: npm("install", "--prefix", folder, spec)) / "node_modules"
    )


def node_tool(name: str) -> Path:
    return npm_package(_FROM_NPM[name]) / ".bin" / name


@cache
def bubblewrap() -> str | None:
    """None where it cannot make namespaces: on macOS, in most containers, and under some AppArmor policies."""
    if sys.platform != "linux":
        return None
    found = shutil.which("bwrap") or str(program("bwrap"))
    trial = [found, "--unshare-all", "--uid", "1000", "--ro-bind", "/", "/", "--proc", "/proc", "/bin/true"]
    return found if subprocess.run(trial, env={}, capture_output=True).returncode == 0 else None


if __name__ == "__main__":
    tool = node_tool(sys.argv[1])
    os.execve(tool, [str(tool), *sys.argv[2:]], {**os.environ, **QUIET_CDK, "PATH": node_path()})
