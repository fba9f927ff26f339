"""Whether two sets of changes could conflict, judged by their paths alone."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any


def touched(files: Iterable[Any]) -> set[str]:
    """Of a list of changed files as GitHub and Gitea give it."""
    return {path for file in files for path in (file["filename"], file.get("previous_filename")) if path}


def collide(ours: set[str], theirs: set[str]) -> bool:
    """A file also collides with a folder of its name."""
    return bool(ours & (theirs | _folders(theirs)) or theirs & _folders(ours))


def _folders(paths: set[str]) -> set[str]:
    return {str(folder) for path in paths for folder in PurePosixPath(path).parents}
