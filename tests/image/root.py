"""Carries out the Dockerfile in a fresh Debian folder, with no Docker. It takes root, and debootstrap."""

import json
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from forgehand_cli import children
from forgehand_infra import bundles
from forgehand_infra.cache import cached

PATH = "/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin"
_MOUNT = 'mount --rbind /dev "$0/dev" && mount -t proc proc "$0/proc" && exec "$@"'
# How this machine finds and trusts its package servers. It is no part of the image.
_FOR_DOWNLOADS = ("/etc/resolv.conf", "/etc/hosts")


@dataclass
class Root:
    folder: Path
    workdir: str = "/"
    command: list[str] = field(default_factory=list)

    def wrap(self, *command):
        """With processes of its own, as a task has, so that the supervisor's tidying reaches no others."""
        alone = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-c", _MOUNT, self.folder]
        return [
            *alone,
            shutil.which("chroot", path=PATH),
            self.folder,
            "env",
            "-C",
            self.workdir,
            f"PATH={PATH}",
            *command,
        ]

    def inside(self, path):
        return self.folder / path.lstrip("/")


def build(folder):
    root, context = Root(folder), bundles.worker_context()
    lines = [line for line in (context / "Dockerfile").read_text().splitlines() if not line.startswith("#")]
    for line in filter(None, "\n".join(lines).replace("\\\n", "").splitlines()):
        match line.split(" ", 1):
            case "FROM", image:
                _base(root, image)
            case "RUN", script:
                variables = children.download_environment() | {"PIP_CERT": "/etc/host.pem", "PIP_FIND_LINKS": ""}
                subprocess.run(root.wrap("sh", "-c", script), env=variables | {"HOME": "/root"}, check=True)
            case "COPY", places:
                source, target = context / places.split()[0], root.inside(places.split()[1])
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copytree(source, target) if source.is_dir() else shutil.copy(source, target)
            case "WORKDIR", path:
                root.workdir = path
            case "CMD", command:
                root.command = json.loads(command)
            case _:
                raise NotImplementedError(line)
    return root


def built():
    """Kept in the user's cache, by the image's content."""

    def make(folder):
        root = build(folder)
        (folder / "image.json").write_text(json.dumps([root.workdir, root.command]))

    folder = cached("roots", bundles.worker_context().name, make)
    return Root(folder, *json.loads((folder / "image.json").read_text()))


def _base(root, image):
    """What the official image is: a minimal Debian with Python under /usr/local."""
    version, _, suite = image.removeprefix("python:").split("-")
    assert version.startswith(f"{bundles.PYTHON}.")
    subprocess.run(["debootstrap", "--variant=minbase", suite, root.folder], stdout=subprocess.DEVNULL, check=True)
    python = bundles.lambda_python().parents[1]
    shutil.copytree(python, root.inside("/opt/python"), symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    root.inside("/usr/local/bin/python").symlink_to("/opt/python/bin/python")
    pip = root.inside("/usr/local/bin/pip")
    [wheel] = python.glob(f"lib/python{bundles.PYTHON}/ensurepip/_bundled/pip-*.whl")
    pip.write_text(f'#!/bin/sh\nexec python /opt/python/{wheel.relative_to(python)}/pip "$@"\n')
    pip.chmod(0o755)
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", root.inside("/etc/host.pem"))
    for path in _FOR_DOWNLOADS:
        shutil.copy(path, root.inside(path))


if __name__ == "__main__":
    built()
