"""Builds the dashboard, once for each version of its source. `python -m` this module checks its types."""

import shutil
import sys
import tempfile
from pathlib import Path

from forgehand.errors import Problem
from forgehand_infra.bundles import package
from forgehand_infra.cache import cached, fingerprint
from forgehand_infra.node import npm

CONFIG_FILE = "config.json"
"""Tells the dashboard and the command line where to sign in. It holds no secret."""

_SOURCE = package("forgehand_dashboard")
_PINS = [_SOURCE / "package.json", _SOURCE / "package-lock.json"]
_PARTS = [*_PINS, *(_SOURCE / name for name in ("index.html", "tsconfig.json", "public", "src"))]


def built() -> Path:
    return cached("dashboards", fingerprint(*_PARTS), lambda folder: _script("build", "--", "--outDir", folder))


def content_policy(sign_in: str = "") -> str:
    """Only the dashboard's own files load, and no string can become markup."""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; "
        f"frame-ancestors 'none'; require-trusted-types-for 'script'; connect-src 'self' {sign_in}"
    ).strip()


def _script(*arguments: str | Path) -> None:
    """Runs in a copy, since an installed package's folder may not be written to."""
    modules = cached("npm", fingerprint(*_PINS), _install) / "node_modules"
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(_SOURCE, Path(scratch, "source"), ignore=shutil.ignore_patterns("node_modules"))
        (copy / "node_modules").symlink_to(modules)
        npm("run", "--prefix", copy, *arguments)


def _install(folder: Path) -> None:
    folder.mkdir()
    for pins in _PINS:
        shutil.copy(pins, folder)
    npm("ci", "--ignore-scripts", "--include=dev", "--prefix", folder)


if __name__ == "__main__":
    try:
        _script("check")
    except Problem as problem:
        sys.exit(str(problem))
