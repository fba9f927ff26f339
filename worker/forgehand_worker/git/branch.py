"""Keeps a workspace in step with its branch on the forge, and its unpushed work safe in storage."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from forgehand.jobs import Checkout
from forgehand_worker.broker import Broker
from forgehand_worker.caches import Caches
from forgehand_worker.failures import Failed
from forgehand_worker.git.workspace import Workspace


class Branch:
    def __init__(self, broker: Broker, caches: Caches, job: str, checkout: Checkout, workspace: Workspace) -> None:
        self.checkout = checkout
        self.workspace = workspace
        self._broker = broker
        self._caches = caches
        self._job = job

    async def check_out(self) -> None:
        """Shows the forge's head, or work that has yet to be pushed. Deleting the branch throws such work away."""
        workspace = self.workspace
        await (self._fetch() if workspace.exists else self._caches.with_mirror(self.checkout, workspace, self._fetch))
        head = workspace.remote or workspace.base
        # A job that only reads looks too, since a later step may make a deleted branch anew.
        is_missing = self.checkout.ref and not workspace.remote
        if (self.checkout.push or is_missing) and not workspace.is_restored:
            await self._restore()
        if is_missing and workspace.unpushed and not await workspace.mirror.contains(workspace.base, workspace.start):
            await self.forget_saved()
        if not workspace.unpushed or await workspace.mirror.contains(head, workspace.unpushed):
            workspace.start, workspace.unpushed = head, None
        await workspace.show(self.checkout, workspace.unpushed or head)

    async def save(self, head: str) -> None:
        workspace = self.workspace
        if head in (workspace.unpushed, workspace.start) or await workspace.mirror.contains(workspace.base, head):
            return
        with tempfile.TemporaryFile() as file:
            file.write(f"{workspace.start}\n".encode())
            file.flush()
            await workspace.mirror.bundle(head, workspace.base, file)
            await self._broker.upload(self._stored_as, file)
        workspace.unpushed = head

    async def push(self, head: str) -> bool:
        """False if someone else has pushed. The work is saved first, and the credential fetched only then."""
        workspace = self.workspace
        await self.save(head)
        expected = workspace.start if workspace.remote else None
        if not await workspace.mirror.push(self.checkout, self._authorize, head, expected):
            return False
        workspace.start = workspace.remote = head
        await self.forget_saved()
        return True

    async def forget_saved(self) -> None:
        if self.workspace.unpushed:
            with tempfile.TemporaryFile() as nothing:
                await self._broker.upload(self._stored_as, nothing)
            self.workspace.unpushed = None

    async def catch_up(self) -> str:
        """Begins to merge what others pushed into the work, so that an abort loses nothing. Gives the commit merged."""
        workspace = self.workspace
        await self._fetch()
        if not (theirs := workspace.remote):
            raise Failed("The branch was deleted while I worked on it. To keep my work, restore it before you retry.")
        if not await workspace.mirror.contains(theirs, workspace.start):
            theirs = await workspace.git("commit-tree", f"{theirs}^{{tree}}", "-p", workspace.start, "-m", "Rewritten")
        await workspace.merge("--message", "Merge what was pushed meanwhile", theirs)
        return theirs

    async def build_on(self, merged: str, head: str, default_message: str) -> str:
        """Concludes `catch_up`, and gives the new head. History that others rewrote stays so."""
        workspace, theirs = self.workspace, str(self.workspace.remote)
        if merged != theirs:
            own = (head, f"^{merged}", f"^{workspace.base}")
            message = await workspace.git("log", "-1", "--no-merges", "--format=%B", *own) or default_message
            if (await workspace.mirror.attempt("diff", "--quiet", theirs, head)).ok:
                head = theirs
            else:
                head = await workspace.git("commit-tree", f"{head}^{{tree}}", "-p", theirs, "-m", message)
            await workspace.show(self.checkout, head)
            head = await workspace.hand_over()
        workspace.start = theirs
        return head

    async def _fetch(self) -> None:
        self.workspace.base, self.workspace.remote = await self.workspace.mirror.fetch(self.checkout, self._authorize)

    async def _restore(self) -> None:
        with tempfile.TemporaryFile() as file, tempfile.NamedTemporaryFile() as bundle:
            if await self._broker.download(self._stored_as, file):
                self.workspace.start = file.readline().decode().strip()
                shutil.copyfileobj(file, bundle)
                bundle.flush()
                self.workspace.unpushed = await self.workspace.mirror.take(Path(bundle.name))
        self.workspace.is_restored = True

    async def _authorize(self, checkout: Checkout, write: bool) -> str:
        return await self._broker.git_authorization(self._job, checkout, write)

    @property
    def _stored_as(self) -> str:
        return "work/" + hashlib.sha256(f"{self.checkout.folder} {self.checkout.ref}".encode()).hexdigest()[:24]
