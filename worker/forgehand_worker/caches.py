"""What a repository's workers leave for each other: its mirror, and what `setup` installed. Both last for a week."""

import asyncio
import hashlib
import os
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import IO

from forgehand.jobs import Checkout
from forgehand_worker.broker import Broker
from forgehand_worker.confinement.sandbox import Sandbox
from forgehand_worker.failures import Dismissed, Failed
from forgehand_worker.git.workspace import Workspace
from forgehand_worker.processes import Ended, execute

WORTH_SECONDS = 2.0
"""What was made more quickly than this is not worth storing."""
# S3 takes 5 GB in one request.
_LARGEST = 4 * 1024**3
_WEEK = 7 * 86400


class Caches:
    def __init__(self, broker: Broker, sandbox: Sandbox) -> None:
        self._broker = broker
        self._sandbox = sandbox
        self._untouched = True
        self._uploads: list[asyncio.Task[None]] = []

    async def with_mirror(self, checkout: Checkout, workspace: Workspace, fetch: Callable[[], Awaitable[None]]) -> None:
        """Makes a new worker's first fetch a small one."""
        mirror = workspace.mirror.path
        tar, variables = ["tar", "-C", str(mirror.parent)], {"PATH": os.environ["PATH"]}
        await self._around(
            _name(checkout, "mirror"),
            lambda archive: execute([*tar, "-xf", "-"], variables, archive),
            fetch,
            lambda archive: execute([*tar, "-cf", "-", "--", mirror.name], variables, sink=archive),
        )

    async def with_setup(
        self, checkout: Checkout, workspace: Workspace, commands: list[str], run: Callable[[], Awaitable[None]]
    ) -> None:
        """The commands always run, and find most of their work done.

        It is stored only from the base branch's own files, on a worker where no agent could write yet.
        """
        untouched, self._untouched = self._untouched, False
        if not commands:
            return
        agent = self._sandbox.inside / "agent"
        trusted = untouched and not await workspace.has_changes()

        async def pack(archive: IO[bytes]) -> Ended:
            made = (await workspace.git("ls-files", "-z", "--others", "--directory")).split("\0")
            paths = ["home", *(f"{checkout.folder}/{path}" for path in made if path)]
            tar = ("tar", "--exclude=home/.claude*", "--null", "-cf", "-", "-T", "-")
            return await self._sandbox.run(*tar, folder=agent, source="\0".join(paths).encode(), sink=archive)

        async def unpack(archive: IO[bytes]) -> None:
            await self._sandbox.run("tar", "--skip-old-files", "-xf", "-", folder=agent, source=archive)
            await workspace.ignore(await workspace.untracked())

        name = _name(checkout, checkout.base, str(agent), *commands)
        await self._around(name, unpack, run, pack if trusted else None)

    async def finish(self) -> None:
        await asyncio.gather(*self._uploads)

    async def _around(
        self,
        name: str,
        unpack: Callable[[IO[bytes]], Awaitable[object]],
        make: Callable[[], Awaitable[None]],
        pack: Callable[[IO[bytes]], Awaitable[Ended]] | None,
    ) -> None:
        with tempfile.TemporaryFile(buffering=0) as archive:
            if found := await self._broker.download(name, archive):
                await unpack(archive)
        began = time.monotonic()
        await make()
        if pack and not found and time.monotonic() - began >= WORTH_SECONDS:
            # Packed before the agent starts, and sent while it works.
            packed = tempfile.TemporaryFile()  # noqa: SIM115
            whole = (await pack(packed)).ok
            self._uploads.append(asyncio.create_task(self._store(name, packed, whole)))

    async def _store(self, name: str, archive: IO[bytes], whole: bool) -> None:
        with archive, suppress(Failed, Dismissed):
            if whole and archive.seek(0, os.SEEK_END) <= _LARGEST:
                await self._broker.upload(name, archive)


def _name(checkout: Checkout, *parts: str) -> str:
    digest = hashlib.sha256(repr((checkout.clone_url, time.time() // _WEEK, *parts)).encode()).hexdigest()[:32]
    return f"caches/{checkout.folder}/{digest}"
