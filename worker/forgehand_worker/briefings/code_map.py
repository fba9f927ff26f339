"""The code map of the base branch."""

from typing import Any

from forgehand.jobs import Job
from forgehand_worker.mapping.code_map import code_map
from forgehand_worker.surveys import tree_of
from forgehand_worker.worker import Worker

_made: dict[tuple[str, int], str] = {}


async def brief(worker: Worker, job: Job, options: dict[str, Any]) -> str:
    tree = tree_of(worker, job)
    if (key := (tree.commit, options["tokens"])) not in _made:
        _made[key] = await code_map(tree, options["tokens"])
    return _made[key]
