"""Where pages come from: a commit, or a folder that a person is editing. Links are followed in neither."""

import asyncio
import os
import tempfile
from pathlib import Path

from forgehand.pages import LARGEST_PAGE, is_page
from forgehand_worker.git.mirror import Mirror
from forgehand_worker.knowledge.index import Index


async def index_of_commit(mirror: Mirror, commit: str) -> Index:
    blobs = {}
    for entry in filter(None, (await mirror.git("ls-tree", "-r", "-z", "--long", commit)).split("\0")):
        about, _, path = entry.partition("\t")
        mode, _, blob, size = about.split()
        if mode.startswith("100") and is_page(path) and int(size) <= LARGEST_PAGE:
            blobs[path] = blob, int(size)
    with tempfile.TemporaryFile() as file:
        wanted = "".join(f"{blob}\n" for blob, _ in blobs.values())
        await mirror.git("cat-file", "--batch", "--buffer", source=wanted.encode(), sink=file)
        file.seek(0)
        contents = {}
        for path, (_, length) in blobs.items():
            file.readline()
            contents[path] = file.read(length + 1)[:-1]
    return await asyncio.to_thread(Index, contents)


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._versions: dict[str, tuple[int, int]] = {}
        self._index = Index({})

    def index(self) -> Index:
        """Built again if a page has changed."""
        if (versions := self._look(self._root, "")) != self._versions:
            self._index = Index({path: (self._root / path).read_bytes() for path in versions})
            self._versions = versions
        return self._index

    def _look(self, folder: Path, prefix: str) -> dict[str, tuple[int, int]]:
        versions: dict[str, tuple[int, int]] = {}
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                versions |= self._look(folder / entry.name, f"{prefix}{entry.name}/")
            elif entry.is_file(follow_symlinks=False) and is_page(entry.name) and entry.stat().st_size <= LARGEST_PAGE:
                versions[prefix + entry.name] = entry.stat().st_mtime_ns, entry.stat().st_size
        return versions
