"""What a check found."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from botocore.exceptions import BotoCoreError, ClientError

from forgehand.errors import Problem, Transient


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    about: str
    text: str

    def __str__(self) -> str:
        return f"{self.verdict:<5} {self.about}: {self.text}"


class Note(Exception):
    """Worth knowing, though the instance works."""


def check(about: str, look: Callable[[], str]) -> Finding:
    """`look` says what is well, or raises what is wrong and how to mend it."""
    try:
        return Finding("ok", about, look())
    except Note as note:
        return Finding("note", about, str(note))
    except (Problem, Transient, BotoCoreError, ClientError) as error:
        return Finding("FAIL", about, str(error))


def until_one_fails(findings: Iterable[Finding]) -> Iterator[Finding]:
    for finding in findings:
        yield finding
        if finding.verdict == "FAIL":
            return
