"""The repository's most important files, what they define, and its hot spots."""

from typing import Any

from forgehand.config.projects import MAP_TOKENS
from forgehand.jobs import Job
from forgehand.steps.visit import Visit


def prepare(visit: Visit, job: Job) -> dict[str, Any]:
    return {"tokens": MAP_TOKENS}
