"""Where the agent's programs run: as another user on Fargate, in namespaces on a laptop."""

import os
import shutil
import socket
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import IO

from forgehand_worker.processes import Ended, execute

AGENT_UID = 10001
NOBODY = 65534
_SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/passwd",
    "/etc/group",
    "/etc/hosts",
    "/etc/ssl/certs",
    "/etc/pki/tls/certs",
    "/etc/ca-certificates",
)


class Sandbox:
    """No confinement at all. The agent's own folder is `agent`; it may read `shared`, and must not see `private`."""

    def __init__(self, root: Path, path: str) -> None:
        self.root = root
        self.inside = PurePosixPath(root)
        """The root, as the agent sees it."""
        for name, mode in (("agent", 0o755), ("agent/home", 0o755), ("shared", 0o755), ("private", 0o700)):
            (root / name).mkdir(mode, parents=True, exist_ok=True)
        self._environment = {"PATH": path, "LANG": "C.UTF-8", "CI": "true"}

    @property
    def home(self) -> PurePosixPath:
        return self.inside / "agent/home"

    def seen(self, path: Path) -> PurePosixPath:
        return self.inside / path.relative_to(self.root)

    def program(self, path: Path) -> str:
        """Lets the agent run a program from the supervisor's installation."""
        return str(path)

    def listen(self, name: str) -> tuple[socket.socket, str]:
        """A socket for the supervisor to serve, and its address for the agent."""
        server = socket.create_server(("127.0.0.1", 0))
        return server, f"http://127.0.0.1:{server.getsockname()[1]}"

    def environment(self, more: Mapping[str, str] | None = None) -> dict[str, str]:
        settings = {"HOME": str(self.home), "GIT_CONFIG_SYSTEM": str(self.inside / "shared/gitconfig")}
        return self._environment | settings | dict(more or {})

    def wrap(self, command: Sequence[str], folder: PurePosixPath, network: bool) -> list[str]:
        return ["/bin/sh", "-c", 'cd "$0" && exec "$@"', str(folder), *command]

    async def run(
        self,
        *command: str,
        folder: PurePosixPath | None = None,
        network: bool = False,
        source: bytes | IO[bytes] = b"",
        sink: IO[bytes] | None = None,
        keep: int = 1024 * 1024,
    ) -> Ended:
        return await execute(self.wrap(command, folder or self.home, network), self.environment(), source, sink, keep)

    async def tidy(self) -> None:
        """Ends whatever the agent left running."""


def as_user(uid: int, command: Sequence[str]) -> list[str]:
    drop = [f"--reuid={uid}", f"--regid={uid}", "--clear-groups", "--no-new-privs"]
    return [shutil.which("setpriv") or "setpriv", *drop, *command]


class OtherUser(Sandbox):
    uid: int

    def __init__(self, root: Path, path: str, passed: Mapping[str, str]) -> None:
        super().__init__(root, path)
        self._environment |= passed
        for folder in ("agent", "agent/home"):
            os.chown(root / folder, self.uid, self.uid)

    def wrap(self, command: Sequence[str], folder: PurePosixPath, network: bool) -> list[str]:
        return as_user(self.uid, super().wrap(command, folder, network))


class OwnUser(OtherUser):
    """Fargate allows no namespaces, but each task is a machine of its own."""

    uid = AGENT_UID

    async def tidy(self) -> None:
        await self.run("/bin/sh", "-c", "kill -9 -1")


class Nobody(OtherUser):
    """For root on a shared machine with no namespaces. It keeps the agent from root's files, not from any port."""

    uid = NOBODY

    def __init__(self, root: Path, path: str) -> None:
        os.umask(0o022)
        super().__init__(root, path, {})
        root.chmod(0o711)

    def program(self, path: Path) -> str:
        """The installation may lie in root's home."""
        reachable = self.root / "shared" / path.name
        if not reachable.exists():
            shutil.copy(path, reachable)
            reachable.chmod(0o755)
        return str(reachable)


class Namespaces(Sandbox):
    """The agent sees the system's programs and its own folders, and no network but the supervisor's sockets."""

    def __init__(self, root: Path, bubblewrap: str) -> None:
        python = Path(sys.base_prefix).resolve()
        super().__init__(root, f"/usr/local/bin:/usr/bin:/bin:{python}/bin")
        self.inside = PurePosixPath("/forgehand")
        self._bubblewrap = bubblewrap
        self._readable = {path: path for path in (*_SYSTEM, str(python))}
        self._readable |= {str(root / "shared"): str(self.inside / "shared")}
        self._relay = [
            str(Path(sys.executable).resolve()),
            "-I",
            "-S",
            self.program(Path(__file__).with_name("relay.py")),
        ]
        self._ports: dict[int, PurePosixPath] = {}

    def program(self, path: Path) -> str:
        return self._readable.setdefault(str(path), str(self.inside / "bin" / path.name))

    def listen(self, name: str) -> tuple[socket.socket, str]:
        path, port = self.root / "shared" / f"{name}.socket", 3128 + len(self._ports)
        self._ports[port] = self.seen(path)
        return socket.create_server(str(path), family=socket.AF_UNIX), f"http://127.0.0.1:{port}"

    def leave_through(self, proxy: str) -> None:
        names = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1,localhost"}
        self._environment |= names | {name.upper(): value for name, value in names.items()}

    def wrap(self, command: Sequence[str], folder: PurePosixPath, network: bool) -> list[str]:
        line = [
            self._bubblewrap,
            "--unshare-all",
            "--die-with-parent",
            "--new-session",
            "--uid",
            "1000",
            "--gid",
            "1000",
        ]
        line += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        for outside, inside in self._readable.items():
            line += ["--ro-bind-try", outside, inside]
        line += ["--bind", str(self.root / "agent"), str(self.inside / "agent"), "--chdir", str(folder), "--"]
        relay = [*self._relay, *(f"{port}={path}" for port, path in self._ports.items()), "--"]
        return [*line, *(relay if network else []), *command]
