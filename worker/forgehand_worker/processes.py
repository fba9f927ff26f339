"""Runs a program with exactly the environment that it is given."""

import asyncio
import os
import signal
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

_KEPT_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class Ended:
    ok: bool
    output: str
    errors: str


async def execute(
    command: Sequence[str],
    environment: Mapping[str, str],
    source: bytes | IO[bytes] = b"",
    sink: IO[bytes] | None = None,
    keep: int = _KEPT_BYTES,
) -> Ended:
    """Output goes through files, of which the last `keep` bytes are read: a program may write any amount."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = await asyncio.create_subprocess_exec(
            *command,
            env=environment,
            cwd="/",
            stdin=asyncio.subprocess.PIPE if isinstance(source, bytes) else source,
            stdout=sink or output,
            stderr=errors,
            start_new_session=True,
        )
        try:
            await process.communicate(source if isinstance(source, bytes) else None)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        return Ended(process.returncode == 0, _tail(output, keep), _tail(errors, 2000))


def _tail(file: IO[bytes], size: int) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
    return file.read().decode(errors="replace")
