"""Real git in the real sandbox, with a folder for a forge and no agent."""

import asyncio
import subprocess

import pytest

from forgehand.jobs import Checkout, Job, Result, Rules
from forgehand_cli import children, programs
from forgehand_worker.caches import Caches
from forgehand_worker.confinement.sandbox import Namespaces
from forgehand_worker.delivery import Delivery
from forgehand_worker.failures import Failed
from forgehand_worker.git.branch import Branch
from forgehand_worker.git.workspace import Workspace, write_gitconfig
from forgehand_worker.set_up import set_up


class Forge:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.sh("git init -qb main; git config receive.denyCurrentBranch ignore")
        self.sh("echo 1 > a; git add .; git commit -qm Start")
        self.sh("git checkout -qb work; echo plan > plan; git add .; git commit -qm Plan")

    def sh(self, script):
        who = {f"GIT_{role}_{part}": "person" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
        return subprocess.check_output(
            ["sh", "-ec", script], cwd=self.folder, env=children.environment(**who), text=True
        )

    def files(self):
        return set(self.sh("git ls-tree -r --name-only work").split())


class Broker:
    def __init__(self):
        self.stored, self.calls, self.refuses_to_push = {}, [], False

    async def git_authorization(self, job, checkout, write):
        self.calls.append("credential to push" if write else "credential to fetch")
        if write and self.refuses_to_push:
            raise Failed("The token has expired.")
        return "Basic none"

    async def upload(self, name, file):
        file.seek(0)
        self.stored[name] = file.read()
        self.calls.append("save" if self.stored[name] else "clear")

    async def download(self, name, file):
        file.write(self.stored.get(name, b""))
        file.seek(0)
        return bool(self.stored.get(name))


class Turn:
    """A new worker with the branch checked out."""

    def __init__(self, forge, broker, root, push=True, **rules):
        sandbox = Namespaces(root, programs.bubblewrap())
        write_gitconfig(sandbox, "smithy")
        checkout = Checkout(
            connector="c", repository="r", clone_url=str(forge.folder), base="main", ref="refs/heads/work", push=push
        )
        self.workspace, self.result = Workspace(sandbox, checkout), Result()
        caches = Caches(broker, sandbox)
        branch = Branch(broker, caches, "job", checkout, self.workspace)
        self.branch, self.delivery = branch, Delivery(branch, Rules(**rules), self.result)
        job = self.job = Job(
            id="job", checkout=checkout, rules=Rules(**rules), seconds=1, stall_seconds=1, budget_usd=1
        )

        async def prepare():
            await self.workspace.create()
            await branch.check_out()
            self.told = await set_up(caches, job, self.workspace)
            await caches.finish()

        asyncio.run(prepare())

    def sh(self, script):
        ran = asyncio.run(self.workspace.shell(f"set -e; {script}", ignore_new_files=False))
        assert ran.passed, ran.output

    def deliver(self, when_asked=None):
        async def ask(_):
            await self.workspace.shell(when_asked, ignore_new_files=False)

        asyncio.run(self.delivery.deliver(ask if when_asked else None))
        return self.result


@pytest.fixture
def forge(tmp_path):
    return Forge(tmp_path / "forge")


@pytest.fixture
def broker():
    return Broker()


@pytest.fixture
def turn(forge, broker, tmp_path_factory):
    return lambda **rules: Turn(forge, broker, tmp_path_factory.mktemp("worker"), **rules)
