"""Runs the repository's `setup` commands, once for each checkout."""

from forgehand.jobs import Job
from forgehand_worker.caches import Caches
from forgehand_worker.failures import Failed
from forgehand_worker.git.workspace import Workspace
from forgehand_worker.prompts import prompt


async def set_up(caches: Caches, job: Job, workspace: Workspace) -> str:
    """What to tell the agent. If the branch's own changes may have broken a command, that is for it to repair."""
    note = ""

    async def run() -> None:
        nonlocal note
        for command in job.rules.setup:
            if not (ran := await workspace.shell(command)).passed:
                if job.command or not await workspace.has_changes():
                    output = ran.output[-1500:].replace("```", "'''")
                    raise Failed(prompt("setup_failed", command=command, output=output))
                note = prompt("setup_broken", command=command, output=ran.output, all=" && ".join(job.rules.setup))
                break
        # A lock file that an installer has rewritten is no part of the work.
        await workspace.git("reset", "--quiet", "--hard")

    if not workspace.is_set_up:
        await caches.with_setup(job.checkout, workspace, job.rules.setup, run)
        workspace.is_set_up = not note
    return note
