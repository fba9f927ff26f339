"""Where an attempt's jobs, results, files and sessions lie in the bucket."""

import re

from forgehand.errors import Refused
from forgehand.instance import Instance
from forgehand.jobs import Job, Result
from forgehand.runs.documents import folder
from forgehand.runs.run import Run
from forgehand.storage.bucket import CACHES, EXPIRING

_CACHE = re.compile(rf"{CACHES}([^/]+)/[0-9a-f]{{32}}")
_OF_THE_ATTEMPT = re.compile(r"(sessions|work|files)/[\w+-][\w.+-]*", re.ASCII)


def write_job(instance: Instance, run: Run, job: Job) -> None:
    instance.aws.bucket.write(f"{folder(run)}/jobs/{job.id}", job.model_dump())


def read_job(instance: Instance, run: Run, job_id: str) -> Job:
    return Job.model_validate(instance.aws.bucket.read(f"{folder(run)}/jobs/{job_id}"))


def write_result(instance: Instance, run: Run, job_id: str, result: Result) -> None:
    instance.aws.bucket.write(f"{folder(run)}/results/{job_id}", result.model_dump())


def read_result(instance: Instance, run: Run, job_id: str) -> Result | None:
    stored = instance.aws.bucket.read(f"{folder(run)}/results/{job_id}")
    return None if stored is None else Result.model_validate(stored)


def write_file(instance: Instance, run: Run, name: str, content: bytes) -> None:
    instance.aws.bucket.write_bytes(f"{EXPIRING}{folder(run)}/files/{name}", content)


def link(instance: Instance, run: Run, job_ids: list[str], name: str, write: bool) -> str:
    """To what is the attempt's own, or to a cache of a repository that one of the worker's jobs checks out."""
    if _OF_THE_ATTEMPT.fullmatch(name) and not (write and name.startswith("files/")):
        # Work that an attempt could not push waits for the next, which has the same branch.
        place = f"runs/{run.id}" if name.startswith("work/") else folder(run)
        return instance.aws.bucket.link(f"{EXPIRING}{place}/{name}", write)
    if cache := _CACHE.fullmatch(name):
        jobs = (read_job(instance, run, job_id) for job_id in job_ids)
        if any(checkout.folder == cache[1] for job in jobs for checkout in (job.checkout, *job.beside)):
            return instance.aws.bucket.link(name, write)
    raise Refused(f"A worker may not use {name!r}.")
