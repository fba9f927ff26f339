"""What the worker gives the agent from the checkouts.

Each is a module here with `brief(worker, job, options)`, which gives a text for the start of a session. One that also
has tools has `servers(worker, options)`, which may be called before anything is checked out.
"""

from importlib import import_module
from typing import Any

from forgehand.jobs import Job, Turn
from forgehand_worker.worker import Worker


async def texts_for(worker: Worker, job: Job, turn: Turn) -> list[str]:
    return [await _module(name).brief(worker, job, options) for name, options in turn.briefings.items()]


def servers_for(worker: Worker, turn: Turn) -> dict[str, Any]:
    """MCP servers, by name."""
    servers: dict[str, Any] = {}
    for name, options in turn.briefings.items():
        if hasattr(module := _module(name), "servers"):
            servers |= module.servers(worker, options)
    return servers


def _module(name: str) -> Any:
    return import_module(f"{__name__}.{name}")
