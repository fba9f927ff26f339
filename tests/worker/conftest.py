"""Real git in the real sandbox, with a folder for a forge. `turn` has no agent, and `work` the real harness."""

import asyncio
import subprocess

import httpx
import pytest

from forgehand import jobs
from forgehand.jobs import Checkout, Job, ModelAccess, Next, Orders, Result, Rules
from forgehand_cli import children, programs
from forgehand_cli.demo.model import scripted_model
from forgehand_worker.caches import Caches
from forgehand_worker.confinement.sandbox import Namespaces, Sandbox
from forgehand_worker.delivery import Delivery
from forgehand_worker.failures import Failed
from forgehand_worker.git.branch import Branch
from forgehand_worker.git.workspace import Workspace, write_gitconfig
from forgehand_worker.model.proxy import Proxy
from forgehand_worker.reporter import Reporter
from forgehand_worker.sessions import Sessions
from forgehand_worker.set_up import set_up
from forgehand_worker.supervisor import Supervisor
from forgehand_worker.worker import Worker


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
        self.stored, self.calls, self.refuses_to_push, self.interrupts = {}, [], False, False

    def between_jobs(self):
        pass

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


@pytest.fixture
def work(forge, broker, tmp_path):
    """Has one worker do a job for each budget, and gives their results and the transcript."""

    def work(script, *budgets, push=True, seconds=40, **turn):
        checkout = Checkout(
            connector="c", repository="r", clone_url=str(forge.folder), base="main", ref="refs/heads/work", push=push
        )
        turns = [jobs.Turn(session="main", model="claude-sonnet-4-5", role="", prompt="Go on.", **turn)]
        waiting = [
            Job(id=str(number), checkout=checkout, turns=turns, seconds=seconds, stall_seconds=20, budget_usd=budget)
            for number, budget in enumerate(budgets)
        ]
        results, lines = [], []

        async def offer(_):
            broker.between_jobs()
            return Next(job=waiting.pop(0), model=access) if waiting else Next(retire=True)

        async def progress(report):
            lines.extend(report.lines)
            return Orders(left_usd=25, interrupt=broker.interrupts)

        async def finish(finished):
            await progress(finished.progress)
            broker.interrupts = False
            results.append(finished.result)

        async def serve():
            sandbox = Sandbox(tmp_path / "worker", "/usr/bin:/bin")
            async with httpx.AsyncClient(trust_env=False) as http:
                proxy = Proxy(http, *sandbox.listen("model"), None)
                parts = Reporter(broker, proxy), Sessions(sandbox, broker, "run"), Caches(broker, sandbox)
                serving = asyncio.create_task(proxy.serve())
                await Supervisor(Worker(broker, sandbox, proxy, *parts)).serve()
                serving.cancel()

        broker.next, broker.progress, broker.finish = offer, progress, finish
        with scripted_model(script) as url:
            access = ModelAccess(provider="anthropic", base_url=url, credentials={"api_key": "scripted"}, prices={})
            asyncio.run(serve())
        return results, lines

    return work
