"""Programs that are not Python's, fetched once into the user's cache. `python -m` this module runs a Node tool."""

import asyncio
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from forgehand_cli.children import download_environment
from forgehand_infra.bundles import cache_folder, cached

_FROM_CONDA_FORGE = {"gitea": "gitea 1.25.*", "node": "nodejs 22.*", "bwrap": "bubblewrap"}
_FROM_NPM = {"cdk": "aws-cdk@2.1149.0", "asl-validator": "asl-validator@4.0.0"}


def program(name: str) -> Path:
    # A conda package is bound to the folder that it was installed in, so it cannot be moved into place.
    prefix = cache_folder() / "programs" / _FROM_CONDA_FORGE[name].replace(" ", "-").removesuffix(".*")
    if not (prefix / "ready").exists():
        print(f"Fetching {name} into {prefix}", file=sys.stderr)
        asyncio.run(_install(_FROM_CONDA_FORGE[name], prefix))
        (prefix / "ready").touch()
    return prefix / "bin" / name


async def _install(spec: str, prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


def node_path() -> str:
    return f"{program('node').parent}{os.pathsep}{os.environ['PATH']}"


def npm(*arguments: str | Path) -> None:
    command = [program("node").with_name("npm"), *arguments, "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(command, env=download_environment() | {"PATH": node_path()}, stdout=sys.stderr, check=True)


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
    trial = [found, "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "/bin/true"]
    return found if subprocess.run(trial, env={}, capture_output=True).returncode == 0 else None


if __name__ == "__main__":
    tool = node_tool(sys.argv[1])
    quiet = {"CDK_DISABLE_CLI_TELEMETRY": "true", "CDK_DISABLE_VERSION_CHECK": "1", "CDK_NOTICES": "false"}
    os.execve(tool, [str(tool), *sys.argv[2:]], {**os.environ, **quiet, "PATH": node_path()})
