"""What an attempt has read and written, by name: the issue, the plan, a turn's result. A revision never changes."""

from typing import Any

from forgehand.errors import Problem
from forgehand.instance import Instance
from forgehand.runs.run import Run


def folder(run: Run) -> str:
    return f"runs/{run.id}/{run.attempt}"


class Documents:
    def __init__(self, instance: Instance, run: Run) -> None:
        self._bucket = instance.aws.bucket
        self._folder = f"{folder(run)}/documents"
        self._revisions = dict(run.revisions)
        self._read: dict[str, Any] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._revisions

    def __getitem__(self, name: str) -> Any:
        """The latest revision."""
        if name not in self:
            raise Problem(f"This step needs the document `{name}`, and no earlier step made it. Check the workflow.")
        if name not in self._read:
            self._read[name] = self.revision(name, self._revisions[name])
        return self._read[name]

    def revision(self, name: str, revision: int) -> Any:
        return self._bucket.read(f"{self._folder}/{name}/{revision}")

    def write(self, name: str, revision: int, document: Any) -> None:
        """The revision counts once it is entered in the run's `revisions`."""
        self._bucket.write(f"{self._folder}/{name}/{revision}", document)
        self._revisions[name] = revision
        self._read[name] = document
