"""Child processes. Each starts from an allow-list, so no key or endpoint of this shell can reach it."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import httpx

from forgehand.errors import Problem
from forgehand_infra.allowed import download_environment as download_environment
from forgehand_infra.allowed import environment as environment

T = TypeVar("T")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def spawn(command: Sequence[str | Path], variables: Mapping[str, str], log: Path) -> subprocess.Popen[bytes]:
    with log.open("ab") as output:
        return subprocess.Popen(
            command,
            env=variables,
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


def stop(process: subprocess.Popen[bytes], seconds: float = 10) -> None:
    """Ends the process, and all that it started."""
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def server(
    command: Sequence[str | Path], variables: Mapping[str, str], log: Path, health: str
) -> Iterator[subprocess.Popen[bytes]]:
    process = spawn(command, variables, log)
    try:
        with httpx.Client(trust_env=False) as http:
            wait_until(lambda: process.poll() is not None or _answers(http, health), f"a server to start; see {log}")
        if process.poll() is not None:
            raise Problem(f"A server did not start. Its log, {log}, ends:\n{log.read_text(errors='replace')[-1500:]}")
        yield process
    finally:
        stop(process)


def wait_until(look: Callable[[], T | None], what: str, seconds: float = 90, every: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > deadline:
            raise Problem(f"Gave up after {seconds:g} seconds of waiting for {what}.")
        time.sleep(every)
    return found


def _answers(http: httpx.Client, url: str) -> bool:
    with suppress(httpx.TransportError):
        return http.get(url).is_success
    return False
