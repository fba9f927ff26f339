"""The team's knowledge: tools over the context repository's current commit, and all of it if it is small."""

import asyncio
from functools import lru_cache
from typing import Any

from forgehand.jobs import Checkout, Job
from forgehand_worker.git.mirror import Mirror
from forgehand_worker.knowledge import tools
from forgehand_worker.knowledge.index import Index
from forgehand_worker.knowledge.sources import index_of_commit
from forgehand_worker.prompts import prompt
from forgehand_worker.worker import Worker

_LONGEST_WHOLE = 24_000
_PAGES_NAMED = 100


async def brief(worker: Worker, job: Job, options: dict[str, Any]) -> str:
    return introduction(options["checkout"]["repository"], await _index(worker, options))


def servers(worker: Worker, options: dict[str, Any]) -> dict[str, Any]:
    return {tools.SERVER: tools.knowledge_server(lambda: _index(worker, options))}


def introduction(repository: str, index: Index) -> str:
    text = tools.whole(section for sections in index.pages.values() for section in sections)
    if len(text) <= _LONGEST_WHOLE:
        return prompt("knowledge_whole", repository=repository, text=text)
    named = "\n".join(tools.pages(index).split("\n")[:_PAGES_NAMED])
    return prompt("knowledge_search", repository=repository, count=len(index.pages), pages=named)


async def _index(worker: Worker, options: dict[str, Any]) -> Index:
    workspace = worker.workspace(Checkout.model_validate(options["checkout"]))
    return await asyncio.shield(_indexing(workspace.mirror, workspace.base))


@lru_cache(maxsize=1)
def _indexing(mirror: Mirror, commit: str) -> asyncio.Task[Index]:
    """Turns side by side, and later turns at the same commit, share one index."""
    return asyncio.create_task(index_of_commit(mirror, commit))
