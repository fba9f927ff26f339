"""The files of one commit, read from the mirror."""

import tempfile
from collections import Counter
from dataclasses import dataclass

from forgehand.pages import text_of
from forgehand_worker.git.mirror import Mirror

_RECENT_COMMITS = 500
# A commit that touches more is an import or a reformatting, which says nothing of where work happens.
_BULK_FILES = 100


@dataclass(frozen=True, slots=True)
class File:
    path: str
    blob: str
    size: int

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Tree:
    mirror: Mirror
    commit: str

    async def files(self) -> list[File]:
        """Without links and submodules."""
        entries = (line.partition("\t") for line in (await self._git("ls-tree", "-rlz", self.commit)).split("\0"))
        return [
            File(path, about.split()[2], int(about.split()[3])) for about, _, path in entries if about.startswith("100")
        ]

    async def read(self, files: list[File], limit: int) -> list[str]:
        return [*map(text_of, await self.read_bytes(files, limit))]

    async def read_bytes(self, files: list[File], limit: int) -> list[bytes]:
        """The first `limit` bytes of each, through one process."""
        if not files:
            return []
        with tempfile.TemporaryFile() as blobs:
            wanted = "".join(f"{file.blob}\n" for file in files).encode()
            await self.mirror.git("cat-file", "--batch=", "--buffer", source=wanted, sink=blobs)
            contents, place = [], 0
            for file in files:
                # Each blob lies between an empty header line and a line break.
                blobs.seek(place + 1)
                contents.append(blobs.read(min(file.size, limit)))
                place += file.size + 2
            return contents

    async def changes(self) -> Counter[str]:
        """How many of the recent commits touched each path."""
        options = ("--no-merges", "--no-renames", "--name-only", "-z", "--format=%x01", f"-{_RECENT_COMMITS}")
        commits = (await self._git("log", *options, self.commit, "--")).split("\x01")
        touched = (commit.strip("\0\n").split("\0") for commit in commits)
        return Counter(path for paths in touched if len(paths) <= _BULK_FILES for path in paths if path)

    async def _git(self, *arguments: str) -> str:
        """A listing may be longer than the output that the mirror keeps."""
        with tempfile.TemporaryFile() as output:
            await self.mirror.git(*arguments, sink=output)
            output.seek(0)
            return output.read().decode(errors="replace")
