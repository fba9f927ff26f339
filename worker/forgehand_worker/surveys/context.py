"""What the team has written down about the project. None of it is required."""

import re
from typing import Any

from forgehand.jobs import Job
from forgehand_worker.surveys import tree_of
from forgehand_worker.worker import Worker

_NOTES = re.compile(r"\.(smithy|agentsmith)/(context|code[-_]?map|coding[-_]?principles)\.(ya?ml|md)", re.IGNORECASE)
_LONGEST = 40_000


async def survey(worker: Worker, job: Job) -> dict[str, Any]:
    """Where both folders have a file, that of `.smithy`, which is listed later, applies."""
    tree = tree_of(worker, job)
    found = ((_NOTES.fullmatch(file.path), file) for file in await tree.files())
    files = [*{re.sub("[-_]", "", match[2].lower()): file for match, file in found if match}.values()]
    texts = zip(files, await tree.read(files, _LONGEST), strict=True)
    return {"notes": [{"path": file.path, "text": text, "cut": file.size > _LONGEST} for file, text in texts]}
