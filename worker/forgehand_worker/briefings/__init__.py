"""What the worker tells the agent from the checkouts. Each is a module here with `brief(worker, job, options)`."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from forgehand.jobs import Job
from forgehand_worker.worker import Worker


@dataclass(frozen=True)
class Briefing:
    text: str = ""
    """Said when the session is new."""
    servers: dict[str, Any] = field(default_factory=dict)
    """MCP servers, whose tools the agent may use in every turn."""


async def gather_briefings(worker: Worker, job: Job, wanted: dict[str, Any]) -> list[Briefing]:
    return [await import_module(f"{__name__}.{name}").brief(worker, job, options) for name, options in wanted.items()]
