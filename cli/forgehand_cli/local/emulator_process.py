"""The emulator's process: patched, and saving its state as it goes."""

import asyncio
import os
import signal

from hypercorn.asyncio import serve
from hypercorn.config import Config
from ministack import app

from forgehand_cli.local import patches

_SAVE_SECONDS = 15


def save() -> None:
    app.save_all(app._build_persistence_save_dict())


def leave() -> None:
    """The emulator's own shutdown waits for every open call, and a worker always has one."""
    save()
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
            save()
    leave()


patches.apply()
asyncio.run(main())
