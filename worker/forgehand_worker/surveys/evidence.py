"""Which of the option `paths` are files or folders of the repository."""

import re
from pathlib import PurePosixPath
from typing import Any

from forgehand.jobs import Job
from forgehand_worker.surveys import tree_of
from forgehand_worker.worker import Worker

_LINES = re.compile(r"(:\d+([-:]\d+)?|#L\d+(-L?\d+)?)$")


async def survey(worker: Worker, job: Job) -> dict[str, Any]:
    """Gives each that exists as the repository spells it: an agent may cite it in full, or with a line."""
    files = {file.path for file in await tree_of(worker, job).files()}
    present = files | {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
    checkout = f"{worker.workspace(job.checkout).folder}/"
    plain = {
        cited: str(PurePosixPath(_LINES.sub("", cited.strip()).removeprefix(checkout)))
        for cited in job.options["paths"]
    }
    return {"found": {cited: path for cited, path in plain.items() if path in present}}
