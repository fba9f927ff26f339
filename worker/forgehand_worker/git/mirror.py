"""The supervisor's own bare copy of a repository. The agent can read it and cannot write to it."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import IO

from forgehand.jobs import Checkout
from forgehand_worker.failures import Failed
from forgehand_worker.processes import Ended, execute

Authorize = Callable[[Checkout, bool], Awaitable[str]]
"""Of the checkout, and whether to write."""

_PASSED = ("PATH", "SSL_CERT_FILE", "GIT_SSL_CAINFO", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY")
_SETTINGS = {"gc.auto": "0", "maintenance.auto": "false", "core.quotePath": "false", "core.fsync": "none"}
_SETTINGS |= {"http.lowSpeedLimit": "1", "http.lowSpeedTime": "120", "http.followRedirects": "false"}
_PASSING = (
    "Failed to connect",
    "Couldn't connect",
    "Could not resolve",
    "error: 5",
    "error: 429",
    "RPC failed",
    "Empty reply",
    "reset by peer",
    "timed out",
    "too slow",
    "hung up",
)
_TRIES = 16


class Mirror:
    def __init__(self, path: Path) -> None:
        self.path = path

    async def fetch(self, checkout: Checkout, authorize: Authorize) -> tuple[str, str | None]:
        """The heads of the base and of the checkout's ref, which need not exist."""
        if not self.path.exists():
            await self.git("init", "--quiet", "--bare", "--template=", str(self.path))
        base = f"refs/heads/{checkout.base}"
        wanted = [f"+{base}:{base}", *([f"+{checkout.ref}*:{checkout.ref}*"] if checkout.ref else [])]
        ended = await self._remote(
            checkout, authorize, False, "fetch", "--quiet", "--no-tags", "--prune", checkout.clone_url, *wanted
        )
        if not ended.ok:
            raise Failed(
                f"{checkout.repository} could not be fetched. Check the actor's access. Git said: {ended.errors}"
            )
        listed = await self.git("for-each-ref", "--format=%(refname) %(objectname)", base, checkout.ref or base)
        heads = dict(line.split(" ") for line in listed.splitlines())
        return heads[base], heads.get(checkout.ref or "")

    async def push(self, checkout: Checkout, authorize: Authorize, commit: str, expected: str | None) -> bool:
        """False if the branch is no longer at `expected`."""
        lease = f"--force-with-lease={checkout.ref}:{expected or ''}"
        ended = await self._remote(
            checkout, authorize, True, "push", "--porcelain", lease, checkout.clone_url, f"{commit}:{checkout.ref}"
        )
        if ended.ok or any(
            sign in ended.output + ended.errors for sign in ("stale info", "cannot lock ref", "failed to update ref")
        ):
            return ended.ok
        raise Failed(f"The forge refused the push. Check the actor's access to the branch. Git said: {ended.errors}")

    async def take(self, bundle: Path) -> str:
        """The commit that the bundle has as its HEAD."""
        await self.git("-c", "transfer.fsckObjects=true", "fetch", "--quiet", str(bundle), "+HEAD:refs/work")
        return await self.git("rev-parse", "refs/work")

    async def bundle(self, commit: str, base: str, sink: IO[bytes]) -> None:
        await self.git("update-ref", "--no-deref", "HEAD", commit)
        await self.git("bundle", "create", "--quiet", "-", "HEAD", f"^{base}", sink=sink)

    async def read(self, commit: str, path: str) -> str | None:
        ended = await self.attempt("cat-file", "blob", f"{commit}:{path}")
        return ended.output if ended.ok else None

    async def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or (await self.attempt("merge-base", "--is-ancestor", ancestor, commit)).ok

    async def git(self, *arguments: str, source: bytes = b"", sink: IO[bytes] | None = None, **environment: str) -> str:
        ended = await self.attempt(*arguments, source=source, sink=sink, **environment)
        if not ended.ok:
            raise Failed(f"git {arguments[0]} failed in the worker: {ended.errors}")
        return ended.output.rstrip("\n")

    async def attempt(
        self, *arguments: str, source: bytes = b"", sink: IO[bytes] | None = None, **environment: str
    ) -> Ended:
        settings = [part for name, value in _SETTINGS.items() for part in ("-c", f"{name}={value}")]
        environment |= {name: os.environ[name] for name in _PASSED if name in os.environ}
        environment |= {"GIT_DIR": str(self.path), "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}
        return await execute(["git", *settings, *arguments], environment, source, sink)

    async def _remote(self, checkout: Checkout, authorize: Authorize, write: bool, *arguments: str) -> Ended:
        """The credential is fetched for each try, and is never in a file or on a command line."""
        for attempt in range(_TRIES):
            header = f"Authorization: {await authorize(checkout, write)}"
            config = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "http.extraHeader", "GIT_CONFIG_VALUE_0": header}
            ended = await self.attempt(*arguments, source=b"", sink=None, **config)
            if ended.ok or not any(sign in ended.errors for sign in _PASSING):
                break
            await asyncio.sleep(min(2**attempt / 2, 60))
        return ended
