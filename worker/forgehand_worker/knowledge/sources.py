"""Where pages come from: a commit, or a folder that a person is editing. Links are followed in neither."""

import asyncio
import os
from pathlib import Path

from forgehand.pages import LARGEST_PAGE, is_page
from forgehand_worker.git.mirror import Mirror
from forgehand_worker.git.tree import Tree
from forgehand_worker.knowledge.index import Index


async def index_of_commit(mirror: Mirror, commit: str) -> Index:
    tree = Tree(mirror, commit)
    pages = [file for file in await tree.files() if is_page(file.path) and file.size <= LARGEST_PAGE]
    contents = zip((page.path for page in pages), await tree.read_bytes(pages, LARGEST_PAGE), strict=True)
    return await asyncio.to_thread(Index, dict(contents))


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
