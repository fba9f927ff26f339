"""Runs the repository's `setup` commands, once for each checkout."""

from forgehand.jobs import Job
from forgehand_worker.caches import Caches
from forgehand_worker.failures import Failed
from forgehand_worker.git.workspace import Workspace
from forgehand_worker.prompts import prompt


async def set_up(caches: Caches, job: Job, workspace: Workspace) -> None:
    async def run() -> None:
        for command in job.rules.setup:
            if not (ran := await workspace.shell(command)).passed:
                raise Failed(prompt("setup_failed", command=command, output=ran.output[-1500:].replace("```", "'''")))

    if not workspace.is_set_up:
        await caches.with_setup(job.checkout, workspace, job.rules.setup, run)
        workspace.is_set_up = True
