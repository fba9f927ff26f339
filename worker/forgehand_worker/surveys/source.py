"""The commit that was checked out."""

from typing import Any

from forgehand.jobs import Job
from forgehand_worker.surveys import tree_of
from forgehand_worker.worker import Worker


async def survey(worker: Worker, job: Job) -> dict[str, Any]:
    return {"branch": job.checkout.base, "commit": tree_of(worker, job).commit}
