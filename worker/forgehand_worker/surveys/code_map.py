"""The code map, within the option `tokens`."""

from typing import Any

from forgehand.jobs import Job
from forgehand_worker.mapping.code_map import code_map
from forgehand_worker.surveys import tree_of
from forgehand_worker.worker import Worker


async def survey(worker: Worker, job: Job) -> dict[str, Any]:
    return {"text": await code_map(tree_of(worker, job), int(job.options["tokens"]))}
