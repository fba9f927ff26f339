"""What a run is about."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

SubjectKind = Literal["issue", "pull", "repository"]


@dataclass(frozen=True)
class Subject:
    """An issue, a pull request or a whole repository. GitLab numbers issues and merge requests apart."""

    connector: str
    repository: str
    kind: SubjectKind = "repository"
    number: int = 0

    @property
    def key(self) -> str:
        return f"{self.connector}/{self.repository.lower()}/{self.kind}/{self.number}"

    def topic(self, name: str) -> str:
        """The key of something else in the same repository, such as a branch or a commit."""
        return f"{self.connector}/{self.repository.lower()}/{name}"

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}" if self.number else self.repository


def is_listed(repository: str, patterns: Iterable[str]) -> bool:
    """Forges ignore the case of names. A `*` also crosses the slashes of nested groups."""
    return any(fnmatchcase(repository.lower(), pattern.lower()) for pattern in patterns)


def is_plain(name: str) -> bool:
    """`acme/../other/secrets` is not, though it fits the pattern `acme/*`."""
    return {"", ".", ".."}.isdisjoint(name.split("/"))
