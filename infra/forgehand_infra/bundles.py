"""Builds the folders that are deployed, without Docker. Each is kept in the user's cache, by its content."""

import compileall
import hashlib
import os
import py_compile
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from uv import find_uv_bin

from forgehand.aws import CATALOG_FILE

PYTHON = "3.13"
_NOT_SOURCE = shutil.ignore_patterns("__pycache__", "*.pyc")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "forgehand"


def package(name: str) -> Path:
    return Path(str(files(name)))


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


def layer(local: bool) -> Path:
    """The library. On the emulator, functions find its dependencies in the environment that Forgehand runs in."""
    library, pins = package("forgehand"), package("forgehand_infra") / "layer-requirements.txt"

    def build(folder: Path) -> None:
        shutil.copytree(library, folder / "python/forgehand", ignore=_NOT_SOURCE)
        if not local:
            target = [
                "--python-platform",
                "aarch64-manylinux_2_28",
                "--python-version",
                PYTHON,
                "--only-binary",
                ":all:",
            ]
            install = ["pip", "install", "--quiet", "--python", sys.executable, "--target", str(folder / "python")]
            subprocess.run([find_uv_bin(), *install, *target, "--requirement", str(pins)], check=True)
        # A zip resets the files' times, which would make bytecode that is checked against them useless.
        if local or sys.version.startswith(f"{PYTHON}."):
            compileall.compile_dir(folder, quiet=2, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)

    return cached("layers", fingerprint(library, pins, f"{local} {sys.version}"), build)


def functions(catalog: str) -> Path:
    handlers = package("forgehand_functions")

    def build(folder: Path) -> None:
        shutil.copytree(handlers, folder / handlers.name, ignore=_NOT_SOURCE)
        (folder / CATALOG_FILE).write_text(catalog, "utf-8")

    return cached("functions", fingerprint(handlers, catalog), build)


def worker_context() -> Path:
    """Of the library, the image holds the models of jobs and pages alone."""
    worker, models = package("forgehand_worker"), [package("forgehand") / name for name in ("jobs.py", "pages.py")]

    def build(folder: Path) -> None:
        shutil.copytree(worker, folder / worker.name, ignore=_NOT_SOURCE)
        shutil.move(folder / worker.name / "Dockerfile", folder)
        (folder / "forgehand").mkdir()
        for module in models:
            shutil.copy(module, folder / "forgehand")

    return cached("images", fingerprint(worker, *models), build)
