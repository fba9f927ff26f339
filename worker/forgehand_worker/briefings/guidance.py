"""The repository's instructions for agents, from the base branch: a pull request cannot bring its own."""

from typing import Any

from forgehand.jobs import Job
from forgehand_worker.prompts import prompt
from forgehand_worker.worker import Worker

_LONGEST = 40_000


async def brief(worker: Worker, job: Job, options: dict[str, Any]) -> str:
    workspace = worker.workspace(job.checkout)
    texts = {name: await workspace.mirror.read(workspace.base, name) for name in options["files"]}
    # One of them is often a copy of the other, or a link to it.
    names = {text: name for name, text in texts.items() if text and text.strip().removeprefix("@") not in texts}
    return "\n\n".join(prompt("guidance", name=name, text=text[:_LONGEST]) for text, name in names.items())
