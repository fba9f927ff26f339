"""Names the run's branch."""

import re
import unicodedata

from forgehand.actions import action
from forgehand.runs.run import Run
from forgehand.steps.visit import Visit

_LONGEST_SLUG_BYTES = 48


@action()
def name(visit: Visit) -> None:
    """An attempt that follows an unfinished one keeps the name, even if the title has changed."""
    if not visit.run.branch:
        visit.set(branch=branch_for(visit.run))


def branch_for(run: Run) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", run.title).lower())
    slug = "-".join(words).encode()[:_LONGEST_SLUG_BYTES].decode(errors="ignore")
    parts = (run.subject.number or run.id[:8], slug.rstrip("-"), run.attempt if run.attempt > 1 else "")
    return f"{run.actor}/{'-'.join(str(part) for part in parts if part)}"
