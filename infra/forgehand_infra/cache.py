"""The user's cache folder: what is built is kept by its content, and what is fetched by its version."""

import asyncio
import fcntl
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "forgehand"


def fingerprint(*parts: Path | str) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, str):
            digest.update(part.encode())
            continue
        for path in sorted(part.rglob("*")) if part.is_dir() else [part]:
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(f"{path.relative_to(part)}\0".encode() + path.read_bytes())
    return digest.hexdigest()[:24]


def cached(kind: str, key: str, build: Callable[[Path], object]) -> Path:
    """A folder appears under its name only once it is whole."""
    folder = cache_folder() / kind / key
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            build(Path(scratch, key))
            if not folder.exists():
                Path(scratch, key).rename(folder)
    return folder


def from_conda_forge(spec: str) -> Path:
    """The package's prefix. It is bound to the folder that it was installed in, so it cannot be moved into place."""
    prefix = cache_folder() / "programs" / re.sub(r"\.\*.*", "", spec).replace(" ", "-")
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_name(f"{prefix.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "ready").exists():
            print(f"Fetching {spec.split()[0]} into {prefix}", file=sys.stderr)
            asyncio.run(_install(spec, prefix))
            (prefix / "ready").touch()
    return prefix


async def _install(spec: str, prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
