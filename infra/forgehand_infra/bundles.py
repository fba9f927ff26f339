"""Builds the folders that are deployed, without Docker."""

import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from uv import find_uv_bin

from forgehand.aws import CATALOG_FILE
from forgehand_infra.cache import cached, fingerprint, from_conda_forge

PYTHON = "3.13"
LAMBDA_PLATFORM = "aarch64-manylinux_2_28"
_NOT_SOURCE = shutil.ignore_patterns("__pycache__", "*.pyc")


def package(name: str) -> Path:
    return Path(str(files(name)))


def lambda_python() -> Path:
    """Lambda's version of Python, for this machine. Bytecode depends on the version, not on the processor."""
    return from_conda_forge(f"python {PYTHON}.* *_cp{PYTHON.replace('.', '')}") / "bin/python"


def layer(local: bool) -> Path:
    """The library. On the emulator, functions find its dependencies in the environment that Forgehand runs in."""
    library, beside = package("forgehand"), None if local else dependencies(LAMBDA_PLATFORM)

    def build(folder: Path) -> None:
        _copy(library, folder / "python/forgehand")
        _compile(folder, Path(sys.executable) if local else lambda_python())
        if beside:
            shutil.copytree(beside, folder, dirs_exist_ok=True)
        _let_all_read(folder)

    return cached("layers", fingerprint(library, beside.name if beside else sys.version), build)


def dependencies(platform: str) -> Path:
    pins = package("forgehand_infra") / "layer-requirements.txt"

    def build(folder: Path) -> None:
        wheels = [f"--python-platform={platform}", f"--python-version={PYTHON}", "--only-binary=:all:", "--no-deps"]
        place = [f"--python={sys.executable}", f"--target={folder / 'python'}", "--link-mode=copy"]
        subprocess.run([find_uv_bin(), "pip", "install", "--quiet", *wheels, *place, f"-r{pins}"], check=True)
        shutil.rmtree(folder / "python/bin")
        _compile(folder, lambda_python())

    return cached("dependencies", fingerprint(pins, platform, PYTHON), build)


def functions(catalog: str) -> Path:
    handlers = package("forgehand_functions")

    def build(folder: Path) -> None:
        _copy(handlers, folder / handlers.name)
        (folder / CATALOG_FILE).write_text(catalog, "utf-8")
        _let_all_read(folder)

    return cached("functions", fingerprint(handlers, catalog), build)


def worker_context() -> Path:
    """Of the library, the image holds only what the worker may import."""
    worker = package("forgehand_worker")
    models = [package("forgehand") / name for name in ("jobs.py", "keywords.py", "pages.py")]

    def build(folder: Path) -> None:
        _copy(worker, folder / worker.name)
        shutil.move(folder / worker.name / "Dockerfile", folder)
        (folder / "forgehand").mkdir()
        for module in models:
            shutil.copy(module, folder / "forgehand")
        _let_all_read(folder)

    return cached("images", fingerprint(worker, *models), build)


def _copy(source: Path, target: Path) -> None:
    shutil.copytree(source, target, ignore=_NOT_SOURCE)


def _compile(layer_folder: Path, python: Path) -> None:
    """Lambda cannot write bytecode, and a zip resets the files' times, so the bytecode must not be checked by them."""
    as_mounted = ["-s", str(layer_folder), "-p", "/opt"]
    command = [str(python), "-I", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", *as_mounted]
    subprocess.run([*command, str(layer_folder)], check=True)


def _let_all_read(folder: Path) -> None:
    """Files keep their modes when deployed, and are then read by another user, whatever the umask was here."""
    for path in folder.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
