"""The code map of a large and of a small repository, and roles side by side."""

import json
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from dataclasses import replace
from pathlib import Path

import pytest

from forgehand_cli import children
from tests.support.panel import finding, script

FILES = 5000
ROLES = {"one": ["architect"], "four": ["architect", "developer", "product-owner", "security"]}
# In a process of its own, for its memory. The time includes loading ast-grep.
MAP = """
import asyncio, json, resource, sys, time
from pathlib import Path
from forgehand_worker.git.mirror import Mirror
from forgehand_worker.git.tree import Tree
began = time.perf_counter()
from forgehand_worker.mapping.code_map import code_map
text = asyncio.run(code_map(Tree(Mirror(Path(sys.argv[1])), "HEAD"), 4000))
peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
print(json.dumps([time.perf_counter() - began, peak / (2**20 if sys.platform == "darwin" else 2**10), text]))
"""


def run(*command, folder=None):
    return subprocess.run(command, cwd=folder, env=children.environment(), check=True, capture_output=True).stdout


@pytest.mark.parametrize("count", [20, FILES])
def bench_code_map(count, tmp_path, figure):
    """The repository is real code: the Python sources of the packages that are installed."""
    packages, folder = Path(sysconfig.get_path("purelib")), tmp_path / "repository"
    sources = sorted(packages.rglob("*.py"))[-count:]
    for source in sources:
        (copy := folder / source.relative_to(packages)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    git = ("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0")
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Start"], ["repack", "-ad"]):
        run(*git, *arguments, folder=folder)
    began = time.perf_counter()
    run("git", "clone", str(folder), str(tmp_path / "clone"))
    cloning = time.perf_counter() - began

    # Through a shell that forks: a process that pytest starts itself inherits pytest's peak of memory.
    command = ("sh", "-c", '"$@"; exit', "sh", sys.executable, "-c", MAP, str(folder / ".git"))
    results = [json.loads(run(*command)) for _ in range(3)]

    seconds, megabytes, text = sorted(results)[1]
    assert len(sources) == count and "def " in text
    about = f"Code map of {count:,} files, {sum(source.stat().st_size for source in sources) / 1e6:.1f} MB"
    figure(f"{about}, beside a local clone", seconds, baseline=cloning, target="under 5 s")
    figure(f"{about}: peak memory, with git's", megabytes, "MB", target="under 500 MB")


@pytest.fixture
def settings():
    projects = {name: {"repository": f"acme/{name}", "autonomous": {"roles": roles}} for name, roles in ROLES.items()}
    return {"projects": projects}


def bench_roles_side_by_side(new_repository, agents, stage, instance, figure):
    """Dry runs, with a model that takes a second for each answer."""
    for name in ROLES:
        repository = new_repository({"app.py": "def main(): ...\n"}, name=name)
        script(repository.agent, {"Architect": [finding("Test main", "app.py")]})
        agents[repository.name] = lambda request, agent=repository.agent: replace(agent(request), stall_seconds=1)

    def timed(name):
        run_id = stage.api.post("/runs", json={"project": name, "dry_run": True}).json()["id"]
        run = repository.until(lambda: (found := instance.runs.get(run_id)).ended_at and found, 120)
        entered = {entry.data.get("step"): entry.at for entry in instance.timeline.after(run_id, 0)}
        assert run.step == "DryRun", run.stage
        return run.ended_at - run.started_at, entered["WriteTickets"] - entered["SkillRounds"]

    timed("one")
    times = [{name: timed(name) for name in ROLES} for _ in range(3)]
    for part, label in enumerate(("the whole run", "the rounds alone")):
        one, four = (statistics.median(each[name][part] for each in times) for name in ROLES)
        figure(f"Four roles beside one: {label}", four, baseline=one, target="under 2")
