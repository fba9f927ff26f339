"""The emulator's process: patched, and saving its state as it goes."""

import asyncio
import fcntl
import os
import signal
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from hypercorn.asyncio import serve
from hypercorn.config import Config
from ministack import app
from ministack.services import ecs

from forgehand_cli.local import paging, patches, time_zones
from forgehand_cli.local.journal import Journal

_SAVE_SECONDS = 120
_STATE = Path(os.environ["STATE_DIR"])

journal = Journal(_STATE / "table.journal", lambda: app.save_all(app._build_persistence_save_dict()))


def load(load_saved_state: Callable[[], None]) -> None:
    load_saved_state()
    journal.replay_and_record()
    # The emulator restores a task as one that has stopped and yet is meant to run, which StopTask cannot change.
    for task in ecs._tasks.all_values():
        if task["desiredStatus"] != "STOPPED":
            task.update(desiredStatus="STOPPED", stoppedReason="the local stack was restarted")


async def keep_tasks(handle: Callable[..., Awaitable[Any]], method: str, path: str, headers: Any, *more: Any) -> Any:
    """A task that a restart finds stopped is replaced at once, and one that it does not find only after minutes."""
    response = await handle(method, path, headers, *more)
    if headers.get("x-amz-target", "").endswith(".RunTask"):
        app.save_all({"ecs": ecs.get_state})
    return response


def leave() -> None:
    """The emulator's own shutdown waits for every open call, and a worker always has one."""
    journal.save()
    os.killpg(0, signal.SIGKILL)


async def main() -> None:
    config = Config()
    config.bind, config.keep_alive_timeout, config.loglevel = (
        [f"127.0.0.1:{os.environ['GATEWAY_PORT']}"],
        600,
        "WARNING",
    )
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, leave)
    serving = asyncio.create_task(serve(app.app, config, shutdown_trigger=asyncio.Event().wait))
    parent, seconds = os.getppid(), 0
    while os.getppid() == parent and not serving.done():
        await asyncio.sleep(1)
        if (seconds := seconds + 1) % _SAVE_SECONDS == 0:
            journal.save()
    leave()


patches.apply()
paging.apply()
time_zones.apply()
app._load_persisted_state = partial(load, app._load_persisted_state)
ecs.handle_request = partial(keep_tasks, ecs.handle_request)
_STATE.mkdir(exist_ok=True)
with (_STATE / "lock").open("w") as lock:
    # The emulator of a stack that was killed takes a moment to notice, and saves as it leaves.
    fcntl.flock(lock, fcntl.LOCK_EX)
    asyncio.run(main())
