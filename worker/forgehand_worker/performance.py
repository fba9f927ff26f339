"""Carries out one job."""

import asyncio
from collections.abc import Awaitable
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any

from forgehand.jobs import VERSION, Job, Result, Turn
from forgehand_worker.briefings import servers_for, texts_for
from forgehand_worker.delivery import Delivery
from forgehand_worker.failures import Failed
from forgehand_worker.git.workspace import write_gitconfig
from forgehand_worker.harness import Setting, converse
from forgehand_worker.prompts import prompt
from forgehand_worker.set_up import set_up
from forgehand_worker.worker import Worker


class Performance:
    def __init__(self, worker: Worker, job: Job) -> None:
        self.result = Result()
        self._worker = worker
        self._job = job
        self._branch = worker.branch(job, job.checkout)
        self._branches = [self._branch, *(worker.branch(job, checkout) for checkout in job.beside)]
        self._delivery = Delivery(self._branch, job.rules, self.result)
        self._sessions: set[str] = set()
        self._has_work = False
        self._of_set_up = ""

    async def perform(self) -> None:
        job = self._job
        if job.version > VERSION:
            raise Failed("The worker's image is older than the stack. Build it again from this version.")
        write_gitconfig(self._worker.sandbox, job.rules.author)
        await asyncio.gather(*(branch.workspace.create() for branch in self._branches))
        async with asyncio.TaskGroup() as group:
            ready = group.create_task(self._prepare())
            if self._may_start_early() or await ready:
                await self._work(ready)
        self._has_work = False

    async def wind_up(self) -> None:
        """Saves all that a later worker would need, however the job ended."""
        await self._worker.sandbox.tidy()
        folder = self._branch.workspace.folder
        await asyncio.gather(*(self._worker.sessions.save(name, folder) for name in self._sessions))
        if self._has_work:
            await self._delivery.save()
        await self._worker.caches.finish()

    def _may_start_early(self) -> bool:
        """Whether the harness can start beside the fetch: it is sure to be needed, and so is nothing before it."""
        job = self._job
        needs_first = job.rules.merge_base or (job.checkout.push and job.rules.setup) or job.files
        return bool(job.turns) and not needs_first and not any(turn.mcp_servers for turn in job.turns)

    async def _prepare(self) -> bool:
        """False if there turns out to be nothing to do."""
        job = self._job
        async with asyncio.TaskGroup() as group:
            for chore in (*(branch.check_out() for branch in self._branches), *map(self._fetch_file, job.files)):
                group.create_task(chore)
        self.result.start = self.result.head = self._branch.workspace.start
        if job.rules.merge_base:
            if not await self._delivery.meet_base():
                return False
            # An installer cannot read a manifest that has conflict markers in it.
            await self._delivery.drop_merge()
        if job.checkout.push or job.command:
            self._of_set_up = await set_up(self._worker.caches, job, self._branch.workspace)
        if job.rules.merge_base:
            await self._delivery.meet_base()
        self._has_work = job.checkout.push
        return True

    async def _work(self, ready: Awaitable[object]) -> None:
        job = self._job
        if job.survey:
            survey = import_module(f"{__package__}.surveys.{job.survey}").survey
            self.result.outputs = [await survey(self._worker, job)]
        elif job.command:
            await self._command(job.command)
        else:
            async with asyncio.TaskGroup() as group:
                turns = [group.create_task(self._take(turn, ready)) for turn in job.turns]
            self.result.outputs = [turn.result() for turn in turns]

    async def _fetch_file(self, name: str) -> None:
        path = self._worker.sandbox.root / "shared/files" / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            with path.open("w+b") as file:
                if not await self._worker.broker.download(f"files/{name}", file):
                    path.unlink()

    async def _command(self, command: str) -> None:
        ran = await self._branch.workspace.shell(command, ignore_new_files=False)
        self._worker.reporter.say("note", f"$ {command}\n{ran.output}")
        if ran.passed and self._job.checkout.push:
            await self._delivery.deliver(None)
        self.result.ran = [ran]

    async def _take(self, turn: Turn, ready: Awaitable[object]) -> Any:
        worker, job, folder = self._worker, self._job, self._branch.workspace.folder
        resume = await worker.sessions.restore(turn.session, folder)
        places, readable = self._surroundings()
        setting = Setting(
            folder=folder,
            also_readable=readable,
            write=job.checkout.push,
            resume=resume,
            servers=servers_for(worker, turn),
            after_commit=self._delivery.push_progress if job.checkout.push else None,
        )
        answers = []
        async with converse(worker, turn, setting) as conversation:

            async def ask(text: str) -> None:
                answers.append(await conversation.ask(text))

            await ready
            opening = [] if resume else [*await texts_for(worker, job, turn), turn.opening]
            if self._branch.workspace.submodules:
                places.append(prompt("submodules"))
            self._sessions.add(turn.session)
            await ask("\n\n".join(filter(None, [*opening, *places, self._of_set_up, turn.prompt])))
            if job.checkout.push:
                await self._delivery.deliver(ask)
        return answers[-1]

    def _surroundings(self) -> tuple[list[str], list[PurePosixPath]]:
        """What to tell the agent about the folders beside its checkout, and those folders."""
        job, files = self._job, self._worker.sandbox.inside / "shared/files"
        folders = {checkout.repository: self._worker.workspace(checkout).folder for checkout in job.beside}
        places = [prompt("beside", repository=name, folder=folder) for name, folder in folders.items()]
        if not job.files:
            return places, [*folders.values()]
        listed = prompt("files", paths=", ".join(str(files / name) for name in job.files))
        return [*places, listed], [*folders.values(), files]
