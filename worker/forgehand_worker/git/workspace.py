"""The agent's checkout. Git runs here only as the agent, so nothing that the agent puts in it can reach further."""

import re
import tempfile
from pathlib import Path

from forgehand.jobs import Checkout, Ran
from forgehand_worker.confinement.sandbox import Sandbox
from forgehand_worker.failures import Failed
from forgehand_worker.git.mirror import Mirror
from forgehand_worker.processes import Ended

_OUTPUT_BYTES = 8000
_NEVER_COMMITTED = "__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\nnode_modules/\n.venv/\n"


def write_gitconfig(sandbox: Sandbox, author: str) -> None:
    shared = sandbox.root / "shared"
    (shared / "gitignore").write_text(_NEVER_COMMITTED)
    name = re.sub(r'["\\\n]', "", author)
    user = f'[user]\nname = "{name}"\nemail = "{name}@forgehand.invalid"\n'
    core = f'[core]\nexcludesFile = "{sandbox.seen(shared / "gitignore")}"\nquotePath = false\n'
    (shared / "gitconfig").write_text(
        f"{user}{core}[checkout]\nworkers = 0\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )


class Workspace:
    def __init__(self, sandbox: Sandbox, checkout: Checkout) -> None:
        self.mirror = Mirror(sandbox.root / "shared/mirrors" / checkout.folder)
        self.mirror.path.parent.mkdir(exist_ok=True)
        self.folder = sandbox.inside / "agent" / checkout.folder
        self.base = ""
        self.remote: str | None = None
        """The head of the checkout's ref on the forge, when last seen."""
        self.start = ""
        """The commit on the forge that the work builds on."""
        self.unpushed: str | None = None
        self.submodules: list[str] = []
        """Their paths, in a checkout that is pushed."""
        self.is_restored = False
        self.is_set_up = False
        self._sandbox = sandbox
        self._base_named = ""

    @property
    def exists(self) -> bool:
        return bool(self._base_named)

    async def create(self) -> None:
        """An empty repository that borrows the mirror's objects."""
        if not self.exists:
            script = 'git init --quiet "$0" && echo "$1" > "$0/.git/objects/info/alternates"'
            objects = self._sandbox.seen(self.mirror.path / "objects")
            await self._sandbox.run("/bin/sh", "-c", script, str(self.folder), str(objects))

    async def show(self, checkout: Checkout, commit: str) -> None:
        """Leaves ignored files, such as what `setup` installed."""
        if self.exists:
            await self.git("clean", "--quiet", "-fd")
        if self._base_named != self.base:
            await self.git("update-ref", f"refs/remotes/origin/{checkout.base}", self.base)
            self._base_named = self.base
        branch = (checkout.ref or checkout.base).removeprefix("refs/").removeprefix("heads/")
        await self.git("checkout", "--quiet", "--force", "-B", branch, commit)
        self.submodules = await self._submodules_of(commit) if checkout.push else []
        if self.submodules:
            await self._overlook(*self.submodules)

    async def merge(self, *arguments: str) -> Ended:
        ended = await self.attempt("merge", "--quiet", *arguments)
        # A merge takes the mark off what it moves. One at a time, as git refuses those that conflict or are gone.
        for path in self.submodules:
            await self._overlook(path)
        return ended

    async def _submodules_of(self, commit: str) -> list[str]:
        if not await self.mirror.read(commit, ".gitmodules"):
            return []
        entries = (await self.mirror.git("ls-tree", "-rdz", commit)).split("\0")
        return [entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]

    async def _overlook(self, *submodules: str) -> None:
        """Git would commit the deletion of an empty folder that is tidied away, or the old commit of a fetched one."""
        await self.attempt("update-index", "--assume-unchanged", "--", *submodules)

    async def has_changes(self) -> bool:
        """Whether the branch has work of its own, which a plan is not."""
        since_base = f"{self.base}...{self.unpushed or self.start}"
        return not (await self.mirror.attempt("diff", "--quiet", since_base, "--", ":(exclude).smithy/plans")).ok

    async def is_clean(self) -> bool:
        return not await self.git("status", "--porcelain")

    async def commit_leftovers(self, message: str) -> None:
        """Also concludes a merge."""
        await self.git("add", "--all")
        await self.attempt("commit", "--quiet", "--message", message)

    async def hand_over(self) -> str:
        """Copies the agent's commits into the mirror, and gives their head."""
        head = await self.git("rev-parse", "HEAD")
        if not re.fullmatch(r"[0-9a-f]{40,64}", head):
            raise Failed("The agent has broken its checkout. Try again.")
        if head == self.start or (await self.mirror.attempt("cat-file", "-e", head)).ok:
            return head
        with tempfile.NamedTemporaryFile(dir=self._sandbox.root / "private") as bundle:
            command = ("git", "bundle", "create", "--quiet", "-", "HEAD", f"^{self.start}", f"^{self.base}")
            await self._sandbox.run(*command, folder=self.folder, sink=bundle)
            return await self.mirror.take(Path(bundle.name))

    async def unmerged(self) -> list[str]:
        return list(filter(None, (await self.git("diff", "--name-only", "-z", "--diff-filter=U")).split("\0")))

    async def with_markers(self, paths: list[str]) -> list[str]:
        found = await self.attempt("--literal-pathspecs", "grep", "-lzE", "^(<{7}|>{7})( |$)", "--", *paths)
        return list(filter(None, found.output.split("\0")))

    async def shell(self, command: str, ignore_new_files: bool = True) -> Ran:
        """What a check or a set-up leaves lying about is no part of the work."""
        before = await self.untracked() if ignore_new_files else set()
        script = f"exec 2>&1\n{command}"
        ended = await self._sandbox.run("/bin/sh", "-c", script, folder=self.folder, network=True, keep=_OUTPUT_BYTES)
        if ignore_new_files:
            await self.ignore(await self.untracked() - before)
        return Ran(command=command, passed=ended.ok, output=ended.output + ended.errors)

    async def ignore(self, paths: set[str]) -> None:
        if patterns := "".join("/" + re.sub(r"([\\*?\[])", r"\\\1", path) + "\n" for path in paths if path):
            await self._sandbox.run("tee", "-a", ".git/info/exclude", folder=self.folder, source=patterns.encode())

    async def untracked(self) -> set[str]:
        return set((await self.git("ls-files", "-z", "--others", "--exclude-standard", "--directory")).split("\0"))

    async def git(self, *arguments: str) -> str:
        ended = await self.attempt(*arguments)
        if not ended.ok:
            raise Failed(f"git {arguments[0]} failed in the agent's checkout: {ended.errors}")
        return ended.output.rstrip("\n")

    async def attempt(self, *arguments: str) -> Ended:
        return await self._sandbox.run("git", "-c", "core.hooksPath=/dev/null", *arguments, folder=self.folder)
