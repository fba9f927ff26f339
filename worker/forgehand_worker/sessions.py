"""The agent's sessions, saved after each job so that any later worker can resume them."""

import tempfile
import uuid
from pathlib import PurePosixPath

from claude_agent_sdk import project_key_for_directory

from forgehand_worker.broker import Broker
from forgehand_worker.confinement.sandbox import Sandbox


class Sessions:
    def __init__(self, sandbox: Sandbox, broker: Broker, run: str) -> None:
        self._sandbox = sandbox
        self._broker = broker
        self._run = run
        self._present: dict[str, PurePosixPath] = {}

    def id_of(self, name: str) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"forgehand:{self._run}/{name}"))

    async def restore(self, name: str, checkout: PurePosixPath) -> bool:
        """False if the session is new."""
        folder = self._folder(checkout)
        if self._present.get(name) == folder:
            return True
        with tempfile.TemporaryFile(buffering=0) as archive:
            if not await self._broker.download(f"sessions/{name}", archive):
                return False
            await self._sandbox.run("mkdir", "-p", str(folder))
            return (await self._sandbox.run("tar", "-xzf", "-", folder=folder, source=archive)).ok

    async def save(self, name: str, checkout: PurePosixPath) -> None:
        folder = self._folder(checkout)
        with tempfile.TemporaryFile(buffering=0) as archive:
            if (
                await self._sandbox.run("tar", "-czf", "-", f"{self.id_of(name)}.jsonl", folder=folder, sink=archive)
            ).ok:
                await self._broker.upload(f"sessions/{name}", archive)
                self._present[name] = folder

    def _folder(self, checkout: PurePosixPath) -> PurePosixPath:
        return self._sandbox.home / ".claude/projects" / project_key_for_directory(str(checkout))
