"""The repository's own instructions for agents."""

from typing import Any

from forgehand.jobs import Job
from forgehand.steps.visit import Visit


def prepare(visit: Visit, job: Job) -> dict[str, Any]:
    return {"files": ["AGENTS.md", "CLAUDE.md"]}
